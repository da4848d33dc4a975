"""Examples that teach a network to carry placeholders across, even if its text has no tags or fields of its own."""

import random
from collections.abc import Sequence

from tandem_mt.align.bad_pairs import Review
from tandem_mt.align.words import WORD
from tandem_mt.corpus.lines import Pair
from tandem_mt.translation.spans import Range, common_entities, find_spans
from tandem_mt.vocab.placeholders import PLACEHOLDERS

Link = tuple[Range, Range]

_FEWEST_EXAMPLES = 800  # A small corpus needs more than its share.
_MOST_EXAMPLES = 50_000
_WRAPPED_SHARE = 0.25
_COUNT_WEIGHTS = 16, 8, 4, 2, 1, 1, 1, 1


def _how_many(available: int, share: float) -> int:
    return min(_MOST_EXAMPLES, max(int(available * share), min(_FEWEST_EXAMPLES, available // 4))) if share else 0


def pairs_with_placeholders(
    pairs: Sequence[Pair], review: Review, share: float, corpus_size: int, rng: random.Random
) -> list[tuple[Pair, Pair]]:
    """Some pairs, each beside a variant in which aligned words are replaced or wrapped as a tag would wrap them."""
    count = _how_many(corpus_size, share) * len(pairs) // corpus_size
    candidates = rng.sample(range(len(pairs)), min(len(pairs), 10 * count))
    entities = common_entities(side for i in candidates for side in pairs[i])
    # Real spans first: the network should meet them as translation will present them.
    real = [(i, links) for i in candidates if (links := _shared_spans(pairs[i], entities))][: count // 2]
    variants = [(pairs[i], _marked(pairs[i], links, [False] * len(links))) for i, links in real]
    for i in candidates[: count - len(real)]:
        words = [link for link in review.links(i) if _is_content(pairs[i][0][slice(*link[0])])]
        if links := _some(words, rng):
            variants.append((pairs[i], _marked(pairs[i], links, [rng.random() < _WRAPPED_SHARE for _ in links])))
    return variants


def text_with_placeholders(sentences: Sequence[str], share: float, rng: random.Random) -> list[str]:
    """The same for unpaired text. Word-by-word translation copies a placeholder, and the cycle must keep it."""
    variants = []
    for sentence in rng.sample(sentences, _how_many(len(sentences), share)):
        words = [(word.span(), word.span()) for word in WORD.finditer(sentence) if _is_content(word[0])]
        if links := _some(words, rng):
            variants.append(_marked((sentence, sentence), links, [rng.random() < _WRAPPED_SHARE for _ in links])[0])
    return variants


def _is_content(word: str) -> bool:
    """Long enough, in any script, to be likelier a noun or a name than an article."""
    return len(word.encode()) > 3 - (len(word) == 1) and word[0].isalnum()


def _some(links: list[Link], rng: random.Random) -> list[Link]:
    (count,) = rng.choices(range(1, len(_COUNT_WEIGHTS) + 1), _COUNT_WEIGHTS)
    return sorted(rng.sample(links, min(count, len(links))))


def _shared_spans(pair: Pair, entities: frozenset[str]) -> list[Link]:
    source_spans = find_spans(pair[0], entities)
    unused = find_spans(pair[1], entities) if source_spans else []
    links = []
    for span in source_spans:
        if partner := next((other for other in unused if pair[1][slice(*other)] == pair[0][slice(*span)]), None):
            unused.remove(partner)
            links.append((span, partner))
    return links


def _marked(pair: Pair, links: list[Link], wrapped: list[bool]) -> Pair:
    """Placeholders are numbered along the first side, as far as they last."""
    edits: list[list[tuple[Range, str]]] = [[], []]
    unused = PLACEHOLDERS
    for link, wraps in zip(links, wrapped, strict=True):
        if len(unused) <= wraps:
            break
        for side, span in enumerate(link):
            edits[side].append((span, f"{unused[0]} {pair[side][slice(*span)]}{unused[1]}" if wraps else unused[0]))
        unused = unused[1 + wraps :]
    sides = list(pair)
    for side in (0, 1):
        for (start, end), replacement in sorted(edits[side], reverse=True):
            sides[side] = sides[side][:start] + replacement + sides[side][end:]
    return sides[0], sides[1]
