"""Text with its protected spans taken out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tandem_mt.translation.spans import Range
from tandem_mt.vocab.placeholders import PLACEHOLDERS

MARK = PLACEHOLDERS[0]
_MARK_RUN = re.compile(f"{MARK}{{2,}}")


class Masked(NamedTuple):
    """The nth `MARK` in `text` stands for `spans[n]`."""

    text: str
    spans: Sequence[str] = ()

    @classmethod
    def of(cls, raw: str, ranges: Sequence[Range]) -> "Masked":
        """The ranges must cover any `MARK` that the raw text holds."""
        if not ranges:
            return cls(raw)
        kept = zip([0, *(end for _, end in ranges)], [*(start for start, _ in ranges), len(raw)], strict=True)
        return cls(MARK.join(raw[start:end] for start, end in kept), [raw[start:end] for start, end in ranges])

    def revealed(self) -> str:
        first, *rest = self.text.split(MARK)
        return first + "".join(span + text for span, text in zip(self.spans, rest, strict=True))

    def cut(self, offsets: Iterable[int]) -> Iterator["Masked"]:
        """The parts before, between and after the offsets."""
        start = spans_used = 0
        for end in [*offsets, len(self.text)]:
            text = self.text[start:end]
            count = text.count(MARK)
            yield Masked(text, self.spans[spans_used : spans_used + count])
            start, spans_used = end, spans_used + count

    def hide(self, ranges: Iterable[Range], replacements: Sequence[str] = ()) -> "Masked":
        """Each range becomes one span, which comes back as it is or as its replacement."""
        offsets = [offset for bounds in ranges for offset in bounds]
        if not offsets:
            return self
        parts = list(self.cut(offsets))
        hidden = replacements or [part.revealed() for part in parts[1::2]]
        spans = list(parts[0].spans)
        for span, following in zip(hidden, parts[2::2], strict=True):
            spans += [span, *following.spans]
        return Masked(MARK.join(part.text for part in parts[::2]), spans)

    def merged(self) -> "Masked":
        """Spans that touch become one, since each is a chance for the network to slip."""
        return self.hide(run.span() for run in _MARK_RUN.finditer(self.text)) if 2 * MARK in self.text else self
