"""Raw lines to translated lines: as many out as in, in order, and nothing lost without a flag."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tandem_mt.translation.engine import Hypothesis, SentenceEngine
from tandem_mt.translation.glossary import Glossary
from tandem_mt.translation.guards import Flag, guard
from tandem_mt.translation.masking import Masked
from tandem_mt.translation.restoring import PLACEHOLDER, Numbered
from tandem_mt.translation.scripts import space_belongs_between
from tandem_mt.translation.segments import Part, Segment, Segmenter, Untranslated
from tandem_mt.translation.spans import ENTITY

_CLOSING_TAGS = re.compile(r"(?:</[^<>]*>)*")
_ENTITY = re.compile(ENTITY)


class Translation(NamedTuple):
    text: str
    score: float  # The mean of its sentences' scores; 0 for a line that was passed through.
    flags: tuple[Flag, ...] = ()
    alternatives: tuple["Translation", ...] = ()  # Up to `nbest - 1` more, each with another text, best first.


def translate_lines(
    lines: Sequence[str], engine: SentenceEngine, *, glossary: Glossary | None = None, nbest: int = 1
) -> list[Translation]:
    """A glossary's terms are forced only where they are missing: a network does better with every word in sight."""
    translations = _translate(lines, engine, None, nbest)
    if glossary:
        straying = [
            place
            for place, best in enumerate(translations)
            if not all(glossary.is_followed(lines[place], option.text) for option in (best, *best.alternatives))
        ]
        forced = _translate([lines[place] for place in straying], engine, glossary, nbest)
        for place, translation in zip(straying, forced, strict=True):
            translations[place] = translation
    return translations


def _translate(
    lines: Sequence[str], engine: SentenceEngine, glossary: Glossary | None, nbest: int
) -> list[Translation]:
    segmenter = Segmenter(engine, glossary)
    plans = [None if segmenter.is_plain(line) else list(segmenter.parts(line)) for line in lines]
    sentences: list[str] = []
    for line, parts in zip(lines, plans, strict=True):
        if parts is None:
            sentences.append(line)
        else:
            sentences += [part.source.text for part in parts if isinstance(part, Segment)]
    answers = iter(engine.translate(sentences, nbest) if sentences else [])

    length_ratio = engine.length_ratio
    translations = []
    for line, parts in zip(lines, plans, strict=True):
        if parts is None:
            candidates = [_finish_plain(line, hypothesis, length_ratio) for hypothesis in next(answers)]
        else:
            candidates = _candidates(parts, answers, length_ratio)
        translations.append(candidates[0] if nbest == 1 else _with_alternatives(candidates))
    return translations


def joined(lines: Sequence[Translation], gaps: Sequence[str]) -> Translation:
    """Several lines' translations as one, with `gaps` between them."""
    candidates = [
        _merged(chosen, "".join(line.text + gap for line, gap in zip(chosen, [*gaps, ""], strict=True)))
        for chosen in _by_rank([[line, *line.alternatives] for line in lines])
    ]
    return _with_alternatives(candidates)


def _by_rank(choices: Sequence[Sequence[Translation]]) -> Iterator[list[Translation]]:
    """Each part's best choice, then each one's second best, and so on."""
    for rank in range(max(map(len, choices), default=1)):
        yield [options[min(rank, len(options) - 1)] for options in choices]


def _merged(parts: Sequence[Translation], text: str) -> Translation:
    score = sum(part.score for part in parts) / max(1, len(parts))
    return Translation(text, score, tuple(dict.fromkeys(flag for part in parts for flag in part.flags)))


def _finish_plain(line: str, hypothesis: Hypothesis, length_ratio: float) -> Translation:
    if "<" in hypothesis.text or PLACEHOLDER.search(hypothesis.text):
        return _finish(Segment(Numbered(Masked(line)), in_capitals=False, is_piece=False), hypothesis, length_ratio)
    text, flags = guard(line, hypothesis, length_ratio)
    return Translation(text, hypothesis.score, flags)


def _finish(segment: Segment, hypothesis: Hypothesis, length_ratio: float) -> Translation:
    text, flags = guard(segment.source.text, hypothesis, length_ratio)
    if segment.in_capitals:
        text = _ENTITY.sub(lambda entity: entity[0].lower(), text.upper())
    text, repaired = segment.source.restore(text)
    if repaired:
        flags = (*flags, Flag.REPAIRED)
    if segment.is_piece:
        flags = (*flags, Flag.SPLIT)
    return Translation(text, hypothesis.score, flags)


def _candidates(parts: list[Part], answers: Iterator[list[Hypothesis]], length_ratio: float) -> list[Translation]:
    choices = [
        [_finish(part, hypothesis, length_ratio) for hypothesis in next(answers)]
        for part in parts
        if isinstance(part, Segment)
    ]
    return [_merged(chosen, _rejoin(parts, (sentence.text for sentence in chosen))) for chosen in _by_rank(choices)]


def _rejoin(parts: list[Part], translated: Iterator[str]) -> str:
    """The gaps stay as they were, except where the two languages differ on a space between sentences."""
    output: list[str] = []
    gaps: list[str] = []
    previous_source = ""
    for part in parts:
        if isinstance(part, str):
            gaps.append(part)
            continue
        if isinstance(part, Untranslated):
            source = text = part.text
        else:
            source, text = part.source.masked.revealed(), next(translated)
        gap = "".join(gaps)
        if output:
            gap = _respaced(
                gap, space_belongs_between(previous_source, source), space_belongs_between(output[-1], text)
            )
        output += [gap, text]
        gaps, previous_source = [], source
    return "".join(output + gaps)


def _respaced(gap: str, source_has_space: bool, target_has_space: bool) -> str:
    if source_has_space and not target_has_space:
        return gap.strip(" ")
    if target_has_space and not source_has_space and not any(map(str.isspace, gap)):
        return _CLOSING_TAGS.sub(r"\g<0> ", gap, count=1)
    return gap


def _with_alternatives(candidates: list[Translation]) -> Translation:
    distinct: dict[str, Translation] = {}
    for candidate in candidates:
        distinct.setdefault(candidate.text, candidate)
    best, *others = distinct.values()
    return best._replace(alternatives=tuple(others))
