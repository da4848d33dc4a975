"""Setting a run up, whether it is new, resumed or given a larger budget, and seeing it through."""

import logging
from dataclasses import dataclass
from typing import Any

import torch
from safetensors import SafetensorError

from tandem_mt.corpus.inputs import Inputs
from tandem_mt.errors import UserError
from tandem_mt.model.folder import WEIGHTS, Blueprint, ModelFolder
from tandem_mt.model.seen import save_seen
from tandem_mt.model.weights import load_generators, new_generator
from tandem_mt.training.blueprint import draw_blueprint
from tandem_mt.training.budget import Budget, Clock, format_duration
from tandem_mt.training.corpus import Corpus, prepare_corpus
from tandem_mt.training.data import TrainingData
from tandem_mt.training.device import choose_device, tune_process
from tandem_mt.training.dial import Dial
from tandem_mt.training.journal import Journal
from tandem_mt.training.keeper import Keeper
from tandem_mt.training.loop import Loop
from tandem_mt.training.recipe import Recipe, Stage, Table, checked, laid_over
from tandem_mt.training.run_folder import Finished, RunFolder, RunRecord
from tandem_mt.training.schedule import Schedule
from tandem_mt.training.state import Position, TrainingState, read_position
from tandem_mt.training.validation import Validation
from tandem_mt.vocab.vocabulary import Vocabulary

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    inputs: Inputs
    asked: Table  # The recipe, the user's settings and any parent's shape, before the dial fills in the rest
    budget: Budget | None
    seed: int
    both: bool
    parent: ModelFolder | None  # --init
    identity: dict[str, Any]


def run_training(request: Request, run: RunFolder, clock: Clock) -> None:
    record = run.earlier_record(request.identity)
    finished = record.finished if record else None
    if finished and not _is_larger(request.budget, finished.budget):
        log.info(f"The run in {run.path} has finished its {finished.budget}. A larger budget would continue it.")
        return

    tune_process()
    asked = checked(request.asked)
    device = choose_device(asked.precision)
    corpus = prepare_corpus(request.inputs, asked.data, request.seed)
    dial = Dial.read(corpus, 1 + request.both, device, asked)
    budget = request.budget or dial.default_budget()
    recipe = record.recipe if record else checked(laid_over(dial.choose(budget), request.asked))
    has_weights = record is not None and (run.path / WEIGHTS).exists()
    data, blueprint = _encode(request, corpus, recipe, ModelFolder(run.path) if has_weights else None)
    run.write_record(record or RunRecord(identity=request.identity, recipe=recipe))
    if not has_weights:
        blueprint.write(run.path)
        run.write_dropped(corpus.dropped)
        save_seen(run.path, corpus.sentences(0) + corpus.sentences(1), request.parent)

    position = _starting_position(run, finished)
    clock.earlier = position.seconds
    start = ModelFolder(run.path) if finished else request.parent
    first_step = finished.step if finished else 0
    torch.manual_seed(request.seed + first_step)
    state = TrainingState(
        load_generators(start, blueprint) if start else [new_generator(blueprint)], blueprint, recipe, device
    )
    stages = _stages(recipe, from_trained=start is not None, fine_tuning=request.parent is not None)
    log.info(f"Budget: {budget} on {device}. Stages: {', '.join(stages)}")
    _announce(recipe, blueprint, state)

    plan = dial.plan_validation(recipe, budget)
    journal = Journal(run.journal, clock, position.journal_bytes)
    keeper = Keeper(run, blueprint, state, Validation(blueprint, corpus, plan.sentences), journal, clock)
    if start and not position.update:  # So that the result is never worse than the start
        keeper.best = None
        keeper.validate("start", position.step)
    schedule = Schedule(stages, budget, first_step, plan.times, clock)
    Loop(run, data, state, position, schedule, keeper, journal, seed=[request.seed, first_step]).train()

    finished = Finished(budget=budget, step=position.step, seconds=clock(), journal_bytes=journal.size)
    run.write_record(run.record.model_copy(update={"finished": finished}))
    run.clear_resume_state()
    assert keeper.best
    if position.skipped:
        log.warning(f"Skipped {position.skipped:,} updates that were not finite.")
    log.info(
        f"Trained {finished.step:,} steps in {format_duration(clock())}. {run.path} has step {keeper.best.step:,}."
    )


def _is_larger(budget: Budget | None, finished: Budget) -> bool:
    if budget and budget.unit != finished.unit:
        raise UserError(
            f"This run has finished a budget of {finished}. To continue it, give a larger one in the same unit."
        )
    return budget is not None and budget.amount > finished.amount


def _encode(
    request: Request, corpus: Corpus, recipe: Recipe, own: ModelFolder | None
) -> tuple[TrainingData, Blueprint]:
    """A folder that already has weights keeps its blueprint."""
    if known := own or request.parent:
        vocabulary = known.blueprint.vocabulary
    else:
        vocabulary = Vocabulary.learn(recipe.vocabulary, [corpus.sentences(0), corpus.sentences(1)])
    data = TrainingData(corpus, vocabulary, recipe.fitting_batches.max_length, recipe.data.placeholders, request.seed)
    if own:
        return data, own.blueprint
    parent = request.parent.blueprint if request.parent else None
    return data, draw_blueprint(request.inputs.languages, [0, 1] if request.both else [1], recipe, data, parent)


def _starting_position(run: RunFolder, finished: Finished | None) -> Position:
    if run.checkpoint.exists():
        try:
            position = read_position(run.checkpoint)
        except (SafetensorError, ValueError) as error:
            raise UserError(f"{run.checkpoint} is damaged. Delete it to train from the start.") from error
        if not finished or position.step > finished.step:
            log.info(f"Resuming at step {position.step:,}, with {format_duration(position.seconds)} spent")
            return position
    return Position(**finished.model_dump(exclude={"budget"})) if finished else Position()


def _stages(recipe: Recipe, from_trained: bool, fine_tuning: bool) -> dict[str, Stage]:
    stages = {name: stage for name, stage in recipe.stages.items() if not (from_trained and stage.pretraining)}
    if not any(stage.trains_generator for stage in stages.values()):
        stages = recipe.stages
    return {
        name: stage.model_copy(update={"fine_tuning": True}) if fine_tuning else stage for name, stage in stages.items()
    }


def _announce(recipe: Recipe, blueprint: Blueprint, state: TrainingState) -> None:
    network, batches = recipe.network, recipe.batches
    parameters = sum(weight.numel() for weight in state.generators[0].weights.values())
    batch = f"{batches.sentences} sentences" if batches.sentences else f"{batches.tokens:,} tokens"
    log.info(
        f"Network: {network.kind} of width {network.width}, {network.encoder_layers}+{network.decoder_layers} layers, "
        f"{blueprint.vocabulary.size:,} pieces, {parameters:,} parameters, dropout {network.dropout:g}. "
        f"Batches of {batch}, learning rate {recipe.optimizer.learning_rate:g}"
    )
