"""The ids that mean the same in every vocabulary."""

from tandem_mt.vocab.placeholders import PLACEHOLDERS

PAD, EOS, UNK, MASK = range(4)
STARTS = (4, 5)  # The decoder's first input names the language to write.
CONTROL_PIECES = ["<pad>", "</s>", "<unk>", "<mask>", "<to-first>", "<to-second>"]
RESERVED_PIECES = [*CONTROL_PIECES, *PLACEHOLDERS]
RESERVED = len(RESERVED_PIECES)

SPACE = "▁"
_ESCAPE = "\uffff"


def escape(text: str) -> str:
    """Pieces write a space as ▁, so a ▁ in the text needs another spelling."""
    return text.replace(_ESCAPE, _ESCAPE + "0").replace(SPACE, _ESCAPE + "1")


def unescape(text: str) -> str:
    return text.replace(_ESCAPE + "1", SPACE).replace(_ESCAPE + "0", _ESCAPE)
