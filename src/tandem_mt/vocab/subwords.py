"""Subwords, by SentencePiece. Characters without a piece are spelt in bytes."""

import io
from collections import Counter
from collections.abc import Sequence
from typing import Self

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from tandem_mt.vocab.placeholders import PLACEHOLDERS
from tandem_mt.vocab.reserved import CONTROL_PIECES, EOS, MASK, PAD, RESERVED, SPACE, UNK

_BYTES = 256
_FEW_SENTENCES = 64  # Below this, starting threads costs more than it saves.


class Subwords:
    suffix = "model"

    def __init__(self, content: bytes) -> None:
        self.content = self.sentencepiece_model = content
        self._processor = SentencePieceProcessor(model_proto=content)
        self.pieces: list[str] = self._processor.id_to_piece(list(range(len(self._processor))))

    @classmethod
    def learn(cls, sentences: Sequence[str], size: int, algorithm: str) -> Self:
        """`size` is a ceiling: a small corpus gets fewer pieces."""
        content = io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=iter(_without_rare_characters(sentences, (size - RESERVED - _BYTES) * 3 // 4)),
            model_writer=content,
            model_type=algorithm,
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=1.0,
            byte_fallback=True,
            normalization_rule_name="identity",
            remove_extra_whitespaces=False,
            max_sentence_length=1 << 20,
            pad_id=PAD,
            eos_id=EOS,
            unk_id=UNK,
            bos_id=-1,
            control_symbols=CONTROL_PIECES[MASK:],
            user_defined_symbols=list(PLACEHOLDERS),
            minloglevel=2,
        )
        return cls(content.getvalue())

    def encode(self, sentences: list[str]) -> list[list[int]]:
        if len(sentences) < _FEW_SENTENCES:
            return [self._processor.encode(sentence) for sentence in sentences]
        return self._processor.encode(sentences)

    def decode(self, ids: Sequence[int]) -> str:
        return self._processor.decode(ids)

    def copying_pieces(self) -> list[int]:
        """What spells any name or number: ASCII characters and bytes, less the control codes."""
        printable_bytes = range(RESERVED + ord(" "), RESERVED + _BYTES)
        characters = [
            i for i, piece in enumerate(self.pieces) if piece == SPACE or (len(piece) == 1 and " " < piece < "\x7f")
        ]
        return [*printable_bytes, *characters]

    def halves(self) -> dict[int, tuple[int, int]]:
        """For each piece that is two others joined, those two: the pair that was learnt first."""
        learnt = {piece: i for i, piece in enumerate(self.pieces) if i >= RESERVED + _BYTES}

        def rank(piece: str) -> int:
            return learnt[piece] if len(piece) > 1 else 0

        halves = {}
        for piece, i in learnt.items():
            cuts = [(piece[:cut], piece[cut:]) for cut in range(1, len(piece))]
            if cuts := [(left, right) for left, right in cuts if left in learnt and right in learnt]:
                left, right = min(cuts, key=lambda cut: max(map(rank, cut)))
                halves[i] = learnt[left], learnt[right]
        return halves


def _without_rare_characters(sentences: Sequence[str], most: int) -> Sequence[str]:
    """SentencePiece gives every character a piece, and fails if they outnumber the vocabulary."""
    text = "\n".join(sentences)
    if len(set(text)) <= most:
        return sentences
    rare = [character for character, _ in Counter(text).most_common()[most:] if character != "\n"]
    return text.translate(dict.fromkeys(map(ord, rare), " ")).split("\n")
