"""`tandem train`: from the user's files to a finished model folder."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from time import monotonic
from typing import Any

from tandem_mt.corpus.inputs import FilePair, Inputs, Mono, Parallel, read_inputs
from tandem_mt.corpus.languages import find_language
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike
from tandem_mt.jobs.report import report
from tandem_mt.model.cache import ctranslate2_copy
from tandem_mt.model.folder import ModelFolder
from tandem_mt.model.opening import open_model
from tandem_mt.training.budget import Budget, Clock
from tandem_mt.training.preparation import Request
from tandem_mt.training.recipe import Recipe, checked, read_recipe, shaped_like
from tandem_mt.training.run import run_training
from tandem_mt.training.run_folder import RunFolder
from tandem_mt.training.team import Team
from tandem_mt.training.tensorboard import writer_class
from tandem_mt.translation.translator import Translator


def train(
    source_language: str,
    target_language: str,
    *,
    out: PathLike,
    parallel: Parallel = (),
    bitext: PathLike | Sequence[PathLike] = (),
    mono: Mono = (),
    valid: FilePair | None = None,
    dictionary: PathLike | None = None,
    time: str | float | None = None,
    steps: int | None = None,
    recipe: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 1,
    both: bool = False,
    init: PathLike | None = None,
    tensorboard: bool = False,
    started: float | None = None,
) -> Translator:
    """Trains a model in the folder `out`, or resumes the run that is there, and opens it.

    The arguments are those of `tandem train`; `settings` is its `--set`. `time` counts from this call, or from
    `started`, a reading of `time.monotonic`.
    """
    clock = Clock(monotonic() if started is None else started)
    languages = source_language, target_language
    budget = Budget.asked(time, steps)
    recipe_name = recipe or ("cyclegn" if mono else "mle")
    asked = read_recipe(recipe_name, settings or {})
    unfilled = checked(asked)
    parent = _open_parent(init, languages) if init else None
    if parent:
        asked = shaped_like(parent, asked, settings or {})
    inputs = read_inputs(languages, parallel=parallel, bitext=bitext, mono=mono, valid=valid, dictionary=dictionary)
    _check_data_suits(unfilled, str(recipe_name), inputs)
    return carry_out(Request(inputs, asked, budget, seed, both or bool(mono), parent), out, clock, tensorboard)


def carry_out(request: Request, out: PathLike, clock: Clock, tensorboard: bool) -> Translator:
    if not 0 <= request.seed < 2**32:
        raise UserError(f"The seed must be from 0 to {2**32 - 1}.")
    if tensorboard:
        writer_class()  # If it is missing, that is said before any work.
    run = RunFolder(Path(out))
    with Team.joined() as team, run.claimed() if team.leads else nullcontext():
        run_training(request, run, clock, team, tensorboard)
        if team.leads:
            _finish_folder(run)
        team.wait()
    return Translator(out)


def _finish_folder(run: RunFolder) -> None:
    folder = ModelFolder(run.path)
    description = folder.blueprint.description
    for to in description.targets if description.network.kind == "transformer" else ():
        with ctranslate2_copy(folder, to, "int8"):
            pass  # Made now, so that the first translation starts without PyTorch.
    if not run.report.exists() and run.journal.exists():
        report(run.path)


def _open_parent(init: PathLike, languages: tuple[str, str]) -> ModelFolder:
    parent = open_model(init)
    theirs = parent.blueprint.description.languages
    if [find_language(code, theirs) for code in languages] != [0, 1]:
        raise UserError(
            f"{parent.path} was trained as `{' '.join(theirs)}`. Give --init the same languages, in that order."
        )
    return parent


def _check_data_suits(recipe: Recipe, name: str, inputs: Inputs) -> None:
    has_pairs, with_text = bool(inputs.paired.names), [text for text in inputs.texts if text]
    if not has_pairs and len(with_text) < 2:
        raise UserError("Give pairs (--parallel or --bitext), or unpaired text in each of the two languages (--mono).")
    wanted = [set(stage.data) for stage in recipe.stages.values() if stage.trains_generator]
    if not has_pairs and {"pairs"} in wanted:
        raise UserError(f"The recipe {name} trains on pairs. Give --parallel or --bitext, or use the recipe cyclegn.")
    if len(with_text) < 2 and {"text"} in wanted:
        raise UserError(f"The recipe {name} trains on unpaired text. Give --mono for each language.")
    if has_pairs and not any("pairs" in kinds for kinds in wanted):
        raise UserError(f"The recipe {name} would ignore your pairs. Leave them out, or use the recipe cyclegn.")
    if with_text and all(kinds == {"pairs"} for kinds in wanted):
        raise UserError(f"The recipe {name} would ignore your unpaired text. Leave it out, or use the recipe cyclegn.")
