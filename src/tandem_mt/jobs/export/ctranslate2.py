"""A folder for CTranslate2."""

from pathlib import Path

import ctranslate2
from sentencepiece import SentencePieceProcessor

from tandem_mt.model.ctranslate2_layout import write_ctranslate2
from tandem_mt.model.folder import ModelFolder

SUBWORDS = "sentencepiece.model"
USAGE = """
```python
import ctranslate2, sentencepiece

pieces = sentencepiece.SentencePieceProcessor("sentencepiece.model")
translator = ctranslate2.Translator(".")
(result,) = translator.translate_batch(
    [pieces.encode("One sentence.", out_type=str)], beam_size={beam}, length_penalty={length_penalty}
)
print(pieces.decode(result.hypotheses[0]).replace("▁", " ").strip())
```
"""


def write(folder: ModelFolder, to: int, out: Path, precision: str, card: str, model_in: str = ".") -> None:
    (out / model_in).mkdir(parents=True)
    write_ctranslate2(folder, to, out / model_in, precision)
    (out / SUBWORDS).write_bytes(folder.blueprint.vocabulary.sentencepiece_model(1 - to))
    (out / "README.md").write_text(card, encoding="utf-8")


def log_probabilities(exported: Path, sources: list[str], outputs: list[list[str]], model_in: str = ".") -> list[float]:
    pieces = SentencePieceProcessor(str(exported / SUBWORDS)).encode(sources, out_type=str)
    scored = ctranslate2.Translator(str(exported / model_in)).score_batch(pieces, outputs)
    return [value for sentence in scored for value in sentence.log_probs]
