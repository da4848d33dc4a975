"""The subwords of an imported OPUS-MT model: a SentencePiece model for each language, over one list of pieces."""

import base64
import json
import re
from collections.abc import Sequence
from typing import Self

from sentencepiece import SentencePieceProcessor

from tandem_mt.vocab.placeholders import PLACEHOLDERS
from tandem_mt.vocab.reserved import RESERVED, RESERVED_PIECES, SPACE, UNK

# Such a model has never seen a placeholder, so it reads a code, X1 to X8. Real codes are protected, and never reach it.
_PLACEHOLDER = re.compile(rf"(?:(?<=(\w)))?([{PLACEHOLDERS}])(?=(\w)?)")
_CODE = re.compile(rf"(?<![A-Za-z0-9])X([1-{len(PLACEHOLDERS)}])(?!\d)")


class MarianSubwords:
    suffix = "json"

    def __init__(self, content: bytes) -> None:
        self.content, stored = content, json.loads(content)
        self.sentencepiece_model = base64.b64decode(stored["model"])
        self._processor = SentencePieceProcessor(model_proto=self.sentencepiece_model)
        self.pieces: list[str] = [*RESERVED_PIECES, *stored["pieces"]]
        self._ids = {piece: i for i, piece in enumerate(self.pieces) if i >= RESERVED}

    @property
    def own_ids(self) -> list[int]:
        """Of this language's pieces, the commonest first."""
        own = self._processor.id_to_piece(list(range(len(self._processor))))
        return [self._ids[piece] for piece in own if piece in self._ids]

    @classmethod
    def of(cls, sentencepiece_model: bytes, pieces: Sequence[str]) -> Self:
        return cls(json.dumps({"model": base64.b64encode(sentencepiece_model).decode(), "pieces": pieces}).encode())

    def encode(self, sentences: list[str]) -> list[list[int]]:
        spelt = [_PLACEHOLDER.sub(_code, sentence) for sentence in sentences]
        return [[self._ids.get(piece, UNK) for piece in cut] for cut in self._processor.encode(spelt, out_type=str)]

    def decode(self, ids: Sequence[int]) -> str:
        text = "".join(self.pieces[i] for i in ids if i >= RESERVED).replace(SPACE, " ").removeprefix(" ")
        return _CODE.sub(lambda code: PLACEHOLDERS[int(code[1]) - 1], text)

    def copying_pieces(self) -> list[int]:
        return []  # An imported model may write every piece.

    def halves(self) -> dict[int, tuple[int, int]]:
        return {}


def _code(match: re.Match[str]) -> str:
    before, placeholder, after = match.groups()
    return f"{' ' if before else ''}X{PLACEHOLDERS.index(placeholder) + 1}{' ' if after else ''}"
