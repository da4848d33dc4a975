"""`tandem export`: one direction of a model, for use without Tandem."""

import logging
import random
import tempfile
from pathlib import Path

import ctranslate2
import torch

from tandem_mt.errors import UserError
from tandem_mt.files import PathLike
from tandem_mt.model.ctranslate2_layout import write_ctranslate2
from tandem_mt.model.folder import ModelFolder
from tandem_mt.model.weights import load_generator
from tandem_mt.networks.generator import padded, unpadded
from tandem_mt.networks.roll_out import greedy, roll_out
from tandem_mt.vocab.reserved import EOS, PAD

log = logging.getLogger(__name__)

FORMATS = ("ctranslate2",)
_TOLERANCES = {"float32": 1e-3, "int8": 0.25}  # Of a piece's log-probability, on average
_PROBES = 16

_CARD = """# {source} to {target}, for CTranslate2

Trained with Tandem. The weights are {precision}.

```python
import ctranslate2, sentencepiece

pieces = sentencepiece.SentencePieceProcessor("sentencepiece.model")
translator = ctranslate2.Translator(".")
(result,) = translator.translate_batch(
    [pieces.encode("One sentence.", out_type=str)], beam_size={beam}, length_penalty={length_penalty}
)
print(pieces.decode(result.hypotheses[0]))
```

Give it one sentence at a time, of at most {longest} pieces. Sentence splitting, protected spans and glossaries belong
to Tandem, and are not in this model.
"""


def export(
    model: PathLike, *, out: PathLike, format: str = "ctranslate2", to: str | None = None, precision: str = "float32"
) -> Path:
    """Writes the new folder `out`, and only if what is in it scores as the model does."""
    folder, out = ModelFolder(model), Path(out)
    target, description = folder.target(to), folder.blueprint.description
    if format not in FORMATS or precision not in _TOLERANCES:
        raise UserError(f"The format must be {' or '.join(FORMATS)}, and the precision {' or '.join(_TOLERANCES)}.")
    if description.network.kind != "transformer" or description.vocabulary.kind != "joint":
        raise UserError(
            f"{folder.path} has network.kind = {description.network.kind} and vocabulary.kind = "
            f"{description.vocabulary.kind}. Only a transformer with a joint vocabulary, the default, can be exported."
        )
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} already holds something. Give a new folder as --out.")

    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        (draft := Path(scratch) / "draft").mkdir()
        write_ctranslate2(folder, target, draft, precision)
        for name, content in folder.blueprint.vocabulary.to_files().items():
            (draft / name).write_bytes(content)
        card = _CARD.format(
            source=description.languages[1 - target],
            target=description.languages[target],
            precision=precision,
            longest=description.network.positions - 1,
            **description.decoding.model_dump(),
        )
        (draft / "README.md").write_text(card, encoding="utf-8")
        if not (error := disagreement(folder, target, draft)) <= _TOLERANCES[precision]:
            raise UserError(f"The export's log-probabilities are {error:.3g} from the model's, so it was not kept.")
        draft.replace(out)
    log.info(f"Wrote {out}. Its log-probabilities are within {error:.1g} of the model's, on average.")
    return out


@torch.no_grad()
def disagreement(folder: ModelFolder, to: int, exported: Path) -> float:
    """How differently the two engines score the model's own translations of some random pieces."""
    generator, pieces, rng = load_generator(folder, to), folder.blueprint.vocabulary.pieces, random.Random(0)
    choices = [i for i in folder.blueprint.profile.languages[1 - to].outputs if i != EOS]
    sources = [rng.choices(choices, k=rng.randint(2, 14)) for _ in range(_PROBES)]
    state = generator.encode(padded(sources))
    targets = unpadded(roll_out(generator, state, to, greedy, limit=14))
    rows = padded(targets)
    ours = -generator.token_losses(generator.read(state, rows, to), rows, to)[rows != PAD]

    named = [[[pieces[i] for i in ids] for ids in side] for side in (sources, targets)]
    theirs = [
        value for scored in ctranslate2.Translator(str(exported)).score_batch(*named) for value in scored.log_probs
    ]
    return float((ours - torch.tensor(theirs)).abs().mean())
