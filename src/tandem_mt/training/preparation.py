"""From a request to encoded data, a recipe with nothing left open, and a model folder that lacks only weights."""

import json
import math
import time
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from tandem_mt.align.sifting import dropped_pairs
from tandem_mt.corpus.inputs import Inputs
from tandem_mt.model.folder import DESCRIPTION, Blueprint, ModelFolder
from tandem_mt.model.seen import save_seen
from tandem_mt.training.blueprint import draw_blueprint
from tandem_mt.training.budget import Budget
from tandem_mt.training.corpus import prepare_corpus
from tandem_mt.training.data import TrainingData
from tandem_mt.training.device import Device
from tandem_mt.training.dial import Dial
from tandem_mt.training.recipe import Recipe, Table, checked, laid_over
from tandem_mt.training.run_folder import RunFolder, RunRecord
from tandem_mt.training.teacher import Teacher
from tandem_mt.vocab.vocabulary import Vocabulary

_TIME_SHARE = 0.25  # Of a budget in time: the most that a teacher may take, and the most that cleaning may


@dataclass(frozen=True)
class Request:
    inputs: Inputs
    asked: Table  # The recipe, the user's settings and any parent's shape, before the dial fills in the rest
    budget: Budget | None
    seed: int
    both: bool = False
    parent: ModelFolder | None = None  # --init
    teacher: Teacher | None = None  # For `distill`

    def identity(self) -> dict[str, Any]:
        return {
            "languages": list(self.inputs.languages),
            "directions": 1 + self.both,
            "recipe or settings": json.loads(json.dumps(self.asked, default=str)),
            "seed": self.seed,
            "starting model": self.parent and self.parent.digest(),
            "teacher": self.teacher and self.teacher.translator.folder.digest(),
            "data": self.inputs.digest(),
        }


@dataclass(frozen=True)
class Prepared:
    data: TrainingData
    blueprint: Blueprint
    recipe: Recipe
    dial: Dial
    budget: Budget


def prepare(request: Request, run: RunFolder, device: Device) -> Prepared:
    """Nothing is written until all has succeeded, and nothing that an earlier sitting wrote is worked out again."""
    asked, inputs, parent = checked(request.asked), request.inputs, request.parent
    if request.teacher:
        inputs = request.teacher.lessons(inputs, _deadline(request.budget), run.memo)
    corpus = prepare_corpus(inputs, asked.data, request.seed, run.memo, _deadline(request.budget))
    dial = Dial.read(corpus, 1 + request.both, device, asked)
    if request.teacher:
        dial = replace(dial, teacher=request.teacher.translator.folder.blueprint.description.network)
    budget = request.budget or dial.default_budget()
    if budget.unit == "seconds":  # With a budget in steps, no choice may depend on the clock.
        dial = replace(dial, device=device.measured())
    recipe = run.record.recipe if run.record else checked(laid_over(dial.choose(budget), request.asked))

    own = ModelFolder(run.path) if run.record and (run.path / DESCRIPTION).exists() else None
    known = own or parent
    vocabulary = known.blueprint.vocabulary if known else Vocabulary.learn(recipe.vocabulary, corpus.sentences)
    longest = recipe.fitting_batches.max_length
    data = TrainingData(corpus, vocabulary, longest, recipe.data.placeholders, request.seed, run.memo)
    if own:
        blueprint = own.blueprint
    else:
        blueprint = draw_blueprint(inputs.languages, request.both, recipe, data, parent.blueprint if parent else None)
        run.write_record(RunRecord(identity=run.identity, recipe=recipe, data=corpus.summary()))
        run.write_dropped(dropped_pairs(inputs.paired, corpus.reasons))
        save_seen(run.path, chain(*corpus.sentences), parent)
        blueprint.write(run.path)
    run.memo.save()
    return Prepared(data, blueprint, recipe, dial, budget)


def _deadline(budget: Budget | None) -> float:
    return time.monotonic() + _TIME_SHARE * budget.amount if budget and budget.unit == "seconds" else math.inf
