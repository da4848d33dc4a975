"""`tandem train`: from the user's files to a finished model folder."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import monotonic
from typing import Any

from tandem_mt.corpus.inputs import FilePair, Inputs, Mono, Parallel, read_inputs
from tandem_mt.corpus.languages import find_language
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike
from tandem_mt.model.cache import ctranslate2_copy
from tandem_mt.model.folder import WEIGHTS, ModelFolder
from tandem_mt.training.budget import Budget, Clock
from tandem_mt.training.recipe import Recipe, checked, read_recipe, shaped_like
from tandem_mt.training.run import Request, run_training
from tandem_mt.training.run_folder import RunFolder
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
    started: float | None = None,
) -> Translator:
    """Trains a model in the folder `out`, or resumes the run that is there, and opens it.

    The arguments are those of `tandem train`; `settings` is its `--set`. `time` counts from this call, or from
    `started`, a reading of `time.monotonic`.
    """
    clock = Clock(monotonic() if started is None else started)
    languages = source_language, target_language
    if not 0 <= seed < 2**32:
        raise UserError(f"The seed must be from 0 to {2**32 - 1}.")
    budget = Budget.asked(time, steps)
    recipe_name = recipe or ("cyclegn" if mono else "mle")
    asked = read_recipe(recipe_name, settings or {})
    unfilled = checked(asked)
    inputs = read_inputs(languages, parallel=parallel, bitext=bitext, mono=mono, valid=valid, dictionary=dictionary)
    _check_data_suits(unfilled, str(recipe_name), inputs)
    parent = _open_parent(init, languages) if init else None
    if parent:
        asked = shaped_like(parent, asked)
    both = both or bool(mono)
    identity = {
        "languages": list(languages),
        "directions": 1 + both,
        "recipe or settings": json.loads(json.dumps(asked, default=str)),
        "seed": seed,
        "starting model": parent and hashlib.sha256((parent.path / WEIGHTS).read_bytes()).hexdigest(),
        "data": inputs.digest(),
    }
    run = RunFolder(Path(out))
    with run.claimed():
        run_training(Request(inputs, asked, budget, seed, both, parent, identity), run, clock)
        translator = Translator(out)
        description = translator.folder.blueprint.description
        for to in description.targets if description.network.kind == "transformer" else ():
            with ctranslate2_copy(translator.folder, to, "int8"):
                pass  # Made now, so that the first translation starts without PyTorch.
    return translator


def _open_parent(init: PathLike, languages: tuple[str, str]) -> ModelFolder:
    parent = ModelFolder(init)
    theirs = parent.blueprint.description.languages
    if [find_language(code, theirs) for code in languages] != [0, 1]:
        raise UserError(
            f"{parent.path} was trained as `{' '.join(theirs)}`. Give --init the same languages, in that order."
        )
    return parent


def _check_data_suits(recipe: Recipe, name: str, inputs: Inputs) -> None:
    has_pairs, with_text = bool(inputs.pair_files), [text for text in inputs.texts if text]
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
