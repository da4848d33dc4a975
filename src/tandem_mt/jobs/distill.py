"""`tandem distill`: a smaller, faster student of a model."""

from collections.abc import Mapping, Sequence
from time import monotonic
from typing import Any

from tandem_mt.corpus.inputs import FilePair, Mono, Parallel, read_inputs
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike
from tandem_mt.jobs.train import carry_out
from tandem_mt.training.budget import Budget, Clock
from tandem_mt.training.preparation import Request
from tandem_mt.training.recipe import checked, read_recipe
from tandem_mt.training.teacher import Teacher
from tandem_mt.translation.translator import Translator

_STUDENT = {"decoding.beam": 1}  # The teacher's search is in what it learns from, so a beam adds little.


def distill(
    teacher: PathLike,
    *,
    out: PathLike,
    parallel: Parallel = (),
    bitext: PathLike | Sequence[PathLike] = (),
    mono: Mono = (),
    valid: FilePair | None = None,
    to: str | None = None,
    time: str | float | None = None,
    steps: int | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 1,
    tensorboard: bool = False,
    started: float | None = None,
) -> Translator:
    """Trains on the teacher's translations of the text in its source language. The rest is as for `train`."""
    clock = Clock(monotonic() if started is None else started)
    budget, asked = Budget.asked(time, steps), read_recipe("mle", _STUDENT | dict(settings or {}))
    checked(asked)
    translator = Translator(teacher)
    languages = translator.languages(to)
    inputs = read_inputs(languages, parallel=parallel, bitext=bitext, mono=mono, valid=valid)
    if inputs.texts[1] or not (inputs.texts[0] or inputs.paired.pairs):
        raise UserError(
            f"Give text in {languages[0]} for the teacher to translate: --mono {languages[0]} FILE, or pairs, of which "
            f"that side is used. Unpaired {languages[1]} text is of no use here."
        )
    request = Request(inputs, asked, budget, seed, teacher=Teacher(translator, languages[1]))
    return carry_out(request, out, clock, tensorboard)
