"""`tandem export`: one direction of a model, for use without Tandem.

Each format is a file here with `write`, `log_probabilities` (by the consumer, from what was written) and `USAGE`.
"""

import logging
import random
from importlib import import_module
from pathlib import Path

import torch
from torch import Tensor

from tandem_mt.corpus.lines import tidy
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike, drafted
from tandem_mt.jobs.export.card import model_card
from tandem_mt.model.folder import ModelFolder
from tandem_mt.model.opening import open_model
from tandem_mt.model.weights import load_generator
from tandem_mt.networks.generator import padded, unpadded
from tandem_mt.networks.roll_out import greedy, roll_out
from tandem_mt.vocab.reserved import PAD, SPACE

log = logging.getLogger(__name__)

FORMATS = "ctranslate2", "transformers", "argos"
_TOLERANCES = {"float32": 1e-3, "int8": 0.25}  # Of a piece's log-probability, on average
_PROBES = 16


def export(
    model: PathLike, *, out: PathLike, format: str = "ctranslate2", to: str | None = None, precision: str = "float32"
) -> Path:
    """Writes `out` only if its consumer scores as the model does. Gives the folder, or the Argos package."""
    folder, out = open_model(model), Path(out)
    target = folder.target(to)
    _refuse_impossible(folder, format, precision)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} already holds something. Give a new name as --out.")
    consumer = import_module(f"{__name__}.{format}")
    if format == "argos" and (out.suffix != consumer.SUFFIX or out.is_dir()):
        codes = folder.blueprint.description.languages
        out /= f"{codes[1 - target]}_{codes[target]}{consumer.SUFFIX}"

    with drafted(out) as draft:
        consumer.write(folder, target, draft, precision, model_card(folder, target, precision, consumer.USAGE))
        sources, outputs, ours = _probes(folder, target)
        error = float((ours - torch.tensor(consumer.log_probabilities(draft, sources, outputs))).abs().mean())
        if not error <= _TOLERANCES[precision]:
            raise UserError(f"The export's log-probabilities are {error:.3g} from the model's, so it was not kept.")
    log.info(f"Wrote {out}. Its log-probabilities are within {error:.1g} of the model's, on average.")
    return out


def _refuse_impossible(folder: ModelFolder, format: str, precision: str) -> None:
    if format not in FORMATS or precision not in _TOLERANCES:
        raise UserError(f"The format must be {' or '.join(FORMATS)}, and the precision {' or '.join(_TOLERANCES)}.")
    if format == "transformers" and precision != "float32":
        raise UserError("An export for transformers is in float32. Leave --precision out.")
    network, vocabulary = folder.blueprint.description.network.kind, folder.blueprint.description.vocabulary.kind
    if network != "transformer" or vocabulary not in ("joint", "marian"):
        raise UserError(
            f"{folder.path} has network.kind = {network} and vocabulary.kind = {vocabulary}. Only a transformer with "
            "a joint vocabulary, the default, can be exported. `tandem distill` makes one from this model."
        )


@torch.no_grad()
def _probes(folder: ModelFolder, to: int) -> tuple[list[str], list[list[str]], Tensor]:
    """Texts of random pieces, the model's translations as pieces, and the log-probability of each and of the end."""
    generator, vocabulary, rng = load_generator(folder, to), folder.blueprint.vocabulary, random.Random(0)
    written = folder.blueprint.profile.languages[1 - to].outputs
    words = [i for i in written if vocabulary.pieces[i].lstrip(SPACE).isalpha()]
    texts = [tidy(vocabulary.decode(rng.choices(words, k=rng.randint(2, 7)))) for _ in range(_PROBES)]
    texts = [text for text in texts if len(vocabulary.encode([text], 1 - to)[0]) < generator.positions]
    state = generator.encode(padded(vocabulary.encode(texts, 1 - to)))
    rows = padded(outputs := unpadded(roll_out(generator, state, to, greedy, limit=14)))
    losses = generator.token_losses(generator.read(state, rows, to), rows, to)
    return texts, [[vocabulary.pieces[i] for i in ids] for ids in outputs], -losses[rows != PAD]
