"""A raw line to the segments that a network can translate, and the gaps between them."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tandem_mt.corpus.lines import tidy
from tandem_mt.corpus.sentences import is_plainly_one_sentence, split_sentences
from tandem_mt.translation.engine import SentenceEngine
from tandem_mt.translation.glossary import Glossary
from tandem_mt.translation.markup import is_only_tags, unmatched_tags
from tandem_mt.translation.masking import MARK, Masked
from tandem_mt.translation.restoring import Numbered
from tandem_mt.translation.spans import find_numbers, find_unseen, find_verbatim, may_start_a_span, without_entities
from tandem_mt.vocab.placeholders import PLACEHOLDERS

_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_LETTER = re.compile(r"[^\W\d_]")
_CUTTING_PLACES = (re.compile(r"[,;:.!?)–—] |[，；：、。]"), re.compile(" "))  # The better first.
_STRAIGHT_QUOTES = dict.fromkeys("‘’‚", "'") | dict.fromkeys("“”„«»", '"')


class Segment(NamedTuple):
    """A sentence or a piece of one."""

    source: Numbered
    in_capitals: bool
    is_piece: bool


class Untranslated(NamedTuple):
    """A sentence with no word for the network, such as `7.` or a glossary term alone."""

    text: str


Part = Segment | Untranslated | str  # A string is a gap: spaces and tags.


class Segmenter:
    def __init__(self, engine: SentenceEngine, glossary: Glossary | None) -> None:
        self._engine = engine
        self._glossary = glossary
        self._plain_entities = engine.plain_entities
        self._alphabet = _alphabet(engine.known_characters)
        # Counting pieces costs more than all the rest, and pieces average well over two bytes.
        self._uncounted_bytes = 2 * engine.max_pieces - 1

    def is_plain(self, line: str) -> bool:
        """Whether the line can go to the network just as it is, as most do."""
        return (
            self._alphabet.plain.issuperset(without_entities(line, self._plain_entities))
            and is_plainly_one_sentence(line)
            and _LETTER.search(line) is not None
            and line.strip() == line
            and "  " not in line
            and not line.isupper()
            and self._fits(line)
            and not (self._glossary and any(self._glossary.find(line)))
        )

    def parts(self, line: str) -> Iterator[Part]:
        line = _LINE_BREAK.sub(" ", line)
        masked = Masked.of(line, find_verbatim(line, self._plain_entities))
        if self._glossary:
            terms = list(self._glossary.find(masked.text))
            masked = masked.hide([(term.start, term.end) for term in terms], [term.translation for term in terms])
        for index, part in enumerate(masked.cut(self._sentence_bounds(masked.text))):
            if index % 2 == 0:
                yield part.text
            elif not _LETTER.search(part.text):
                yield from self._segments(part, in_capitals=False, is_piece=False)
            else:
                yield from self._segments(*self._familiar(part), is_piece=False)

    def _sentence_bounds(self, text: str) -> Iterator[int]:
        """The start and end of each sentence. A tab ends one too, so that columns stay columns."""
        end = 0
        for column in text.split("\t"):
            for sentence in split_sentences(column, self._engine.source_language):
                start = text.index(sentence, end)
                end = start + len(sentence)
                yield from (start, end)

    def _familiar(self, sentence: Masked) -> tuple[Masked, bool]:
        """The sentence made to look like the training text, and whether it was in capitals."""
        sentence = Masked(tidy(sentence.text), sentence.spans)
        sentence = sentence.hide(find_numbers(sentence.text))
        in_capitals = _is_in_capitals(sentence.text)
        if in_capitals or (self._alphabet.is_lower_case and not sentence.text.islower()):
            recased = self._recased(sentence)
            in_capitals, sentence = in_capitals and recased.text != sentence.text, recased
        if not self._alphabet.known.issuperset(sentence.text):
            sentence = Masked(sentence.text.translate(self._alphabet.quotes), sentence.spans)
            sentence = sentence.hide(find_unseen(sentence.text, set(sentence.text) - self._alphabet.known))
        return sentence, in_capitals

    def _recased(self, sentence: Masked) -> Masked:
        """A word that is foreign in either case is hidden first, so that it keeps its capitals."""
        known = self._alphabet.known
        foreign = {letter for letter in set(sentence.text) - known if letter.isalpha() and letter.lower() not in known}
        text, spans = sentence.hide(find_unseen(sentence.text, foreign))
        return Masked(text.lower() if self._alphabet.is_lower_case else self._engine.casing.restore(text), spans)

    def _segments(self, sentence: Masked, in_capitals: bool, is_piece: bool) -> Iterator[Part]:
        before, body, after = _peeled(sentence)
        yield before
        if not _LETTER.search(body.text):
            yield Untranslated(body.revealed()) if body.text else ""
        elif len(body.spans) <= len(PLACEHOLDERS) and self._fits(body.text):
            yield Segment(Numbered(body), in_capitals, is_piece)
        else:
            for half in body.cut([_middle(body.text)]):
                yield from self._segments(half, in_capitals, is_piece=True)
        yield after

    def _fits(self, text: str) -> bool:
        if len(text) == 1 or len(text.encode()) <= self._uncounted_bytes:
            return True
        return self._engine.count_pieces(text) <= self._engine.max_pieces


class _Alphabet(NamedTuple):
    known: frozenset[str]
    plain: frozenset[str]  # Those that call for no attention at all.
    is_lower_case: bool
    quotes: dict[int, str]  # Known stand-ins for unseen quotation marks.


@lru_cache(maxsize=16)
def _alphabet(seen: frozenset[str]) -> _Alphabet:
    special = {c for c in seen if c.isspace() or unicodedata.combining(c) or may_start_a_span(c)}
    quotes = {ord(curly): plain for curly, plain in _STRAIGHT_QUOTES.items() if curly not in seen and plain in seen}
    return _Alphabet(seen | {" ", MARK}, (seen - special) | {" "}, not any(map(str.isupper, seen)), quotes)


def _is_in_capitals(text: str) -> bool:
    """`我在IBM工作` is not, though `str.isupper` says so; nor is `I`."""
    if not text.replace("ß", "").isupper():
        return False
    letters = _LETTER.findall(text)
    return len(letters) > 1 and all(letter.isupper() or letter == "ß" for letter in letters)


def _peeled(sentence: Masked) -> tuple[str, Masked, str]:
    """The sentence between the spaces and tags at its edges, which the network need not see."""
    bounds = _body_bounds(sentence)
    if bounds == (0, len(sentence.text)):
        return "", sentence.merged(), ""
    before, body, after = sentence.cut(bounds)
    return before.revealed(), body.merged(), after.revealed()


def _body_bounds(sentence: Masked) -> tuple[int, int]:
    text, spans = sentence
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    start, end, leading, trailing = first, last, 0, len(spans)
    while start < end and (text[start].isspace() or (text[start] == MARK and is_only_tags(spans[leading]))):
        leading += text[start] == MARK
        start += 1
    while start < end and (text[end - 1].isspace() or (text[end - 1] == MARK and is_only_tags(spans[trailing - 1]))):
        trailing -= text[end - 1] == MARK
        end -= 1
    # In `<b>Red</b> wine` the first tag must be free to move with its partner.
    if len(spans) <= len(PLACEHOLDERS) and (start, end) != (first, last) and unmatched_tags(spans[leading:trailing]):
        if not unmatched_tags(spans[:trailing]):
            return first, end
        if not unmatched_tags(spans[leading:]):
            return start, last
    return start, max(start, end)


def _middle(text: str) -> int:
    """A place to cut near the middle: after a clause if there is one, or else between words."""
    middle = len(text) // 2
    reach = (middle // 2, min(middle + middle // 2 + 1, len(text) - 1))
    for pattern in _CUTTING_PLACES:
        places = [match.end() for match in pattern.finditer(text, *reach)]
        if places:
            return min(places, key=lambda place: abs(place - middle))
    return middle
