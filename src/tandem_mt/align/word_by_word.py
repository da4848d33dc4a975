"""Translating word by word, with a language model to choose among the words and to mend the result a little."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from scipy import sparse

from tandem_mt.align.language_model import TrigramModel
from tandem_mt.align.spacing import Spacing
from tandem_mt.align.spelling import known_parts
from tandem_mt.align.words import WordCorpus, split_words
from tandem_mt.corpus.casing import Casing

BATCH = 500
CHOICES = 4
FLUENCY_WEIGHT = 0.4
TEMPERATURE = 0.5
MAX_MOVE = 3
DROPPABLE = 20
"""Only this many of the commonest words may be dropped or inserted, as they carry grammar more than meaning."""
INSERTABLE = 12
# What an edit must gain in log-probability. Dropping any word gains some, and inserting one loses some.
MOVE_COST = 3.5
DROP_COST = 5.5
INSERT_COST = 0.5
_BOUNDARY = -1
_GAP = -2


class WordByWord:
    """`table` (source words × target words) is a `Lexicon`'s, or its transpose for the other direction."""

    def __init__(self, source: WordCorpus, target: WordCorpus, table: sparse.csr_matrix) -> None:
        self._source, self._target = source, target
        self._choices, self._log_chances = _best_choices(source, target, table)
        known = np.flatnonzero(np.isfinite(self._log_chances[:, 0]))
        self._known = {source.words[i]: int(source.counts[i]) for i in known}
        self._model = TrigramModel(target)
        self._spacing = Spacing(target.sentences)
        self._casing = Casing.learn(target.sentences)

    def translate(self, sentences: Sequence[str], rng: np.random.Generator | None = None) -> list[str]:
        """The best guess for each sentence, or with `rng` a varied sample."""
        batches = (sentences[start : start + BATCH] for start in range(0, len(sentences), BATCH))
        return [translation for batch in batches for translation in self._translate_batch(batch, rng)]

    def _translate_batch(self, sentences: Sequence[str], rng: np.random.Generator | None) -> list[str]:
        """The batch is one array of word ids, with two boundaries round each sentence."""
        choices, log_chances, copied = self._look_up(sentences)
        if rng is not None:
            log_chances += TEMPERATURE * rng.gumbel(size=log_chances.shape)
        text = self._choose(choices, log_chances)
        for mend in self._drop, self._move, self._insert, self._move, self._drop:
            text = mend(text)
        words = self._target.words
        spelt = [words[i] if i < len(words) else copied[i - len(words)] for i in text[text != _BOUNDARY].tolist()]
        boundaries = np.flatnonzero(text == _BOUNDARY)
        starts = (boundaries - np.arange(len(boundaries)))[::2]
        return [self._casing.restore(self._spacing.join(spelt[start:end])) for start, end in pairwise(starts)]

    def _look_up(self, sentences: Sequence[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """Each word's choices with their log-chances, and the words to copy, whose ids follow the target's own."""
        copied: list[str] = []

        @cache
        def rows_of(word: str) -> list[int]:
            if parts := known_parts(word, self._known):
                return [self._source.index[part] for part in parts]
            copied.append(word)
            return [len(self._source.words) + len(copied) - 1]

        flat = [_BOUNDARY, _BOUNDARY]
        for sentence in sentences:
            flat += [row for word in split_words(sentence) for row in rows_of(word)] + [_BOUNDARY, _BOUNDARY]
        rows = np.array(flat)
        listed = (rows != _BOUNDARY) & (rows < len(self._source.words))
        choices = np.full((len(rows), CHOICES), _BOUNDARY)
        log_chances = np.full(choices.shape, -np.inf)
        log_chances[:, 0] = 0
        choices[listed], log_chances[listed] = self._choices[rows[listed]], self._log_chances[rows[listed]]
        unlisted = rows >= len(self._source.words)
        choices[unlisted, 0] = rows[unlisted] - len(self._source.words) + len(self._target.words)
        return choices, log_chances, copied

    def _choose(self, choices: np.ndarray, log_chances: np.ndarray) -> np.ndarray:
        """Start from the likeliest words, then let each in turn change to suit its neighbours."""
        text = np.take_along_axis(choices, log_chances.argmax(axis=1)[:, None], axis=1).ravel()
        open_places = np.flatnonzero(np.isfinite(log_chances[:, 1]))
        # Words three apart share no trigram, and so can change at once.
        turn = _places_in_sentence(text)[open_places] % 3
        for step in (0, 1, 2, 0, 1, 2):
            places = open_places[turn == step]
            words = choices[places]
            fit = self._fluency(text, places, 1, words[..., None]) - self._model.unigrams[self._for_model(words)]
            text[places] = choices[places, (log_chances[places] + FLUENCY_WEIGHT * fit).argmax(axis=1)]
        return text

    def _move(self, text: np.ndarray) -> np.ndarray:
        """Move single words past a few of their neighbours."""
        for width in range(2, MAX_MOVE + 2):
            spans = _spans(text, np.arange(len(text)), width)
            places = np.flatnonzero((spans != _BOUNDARY).all(axis=1))
            orders = sorted({tuple(np.roll(range(width), shift)) for shift in (1, -1)})
            text = self._edit(text, places, width, spans[places][:, orders], MOVE_COST)
        return text

    def _drop(self, text: np.ndarray) -> np.ndarray:
        places = np.flatnonzero((text != _BOUNDARY) & (text < min(DROPPABLE, self._model.rare)))
        return self._edit(text, places, 1, np.zeros((len(places), 1, 0), np.int64), DROP_COST)

    def _insert(self, text: np.ndarray) -> np.ndarray:
        places = np.flatnonzero(text != _BOUNDARY)
        words = np.arange(min(INSERTABLE, self._model.rare))
        return self._edit(text, places, 0, np.tile(words[:, None], (len(places), 1, 1)), INSERT_COST)

    def _edit(self, text: np.ndarray, places: np.ndarray, width: int, offers: np.ndarray, cost: float) -> np.ndarray:
        """Replace the `width` words at each place by the best of its `offers` (places × offers × words), if it pays."""
        if not offers.shape[1]:
            return text
        fluency = self._fluency(text, places, width, offers)
        as_it_is = self._fluency(text, places, width, _spans(text, places, width)[:, None])[:, 0]
        gains = np.zeros(len(text))
        gains[places] = fluency.max(axis=1) - as_it_is - cost
        # Edits that overlap were each judged without the other, so only the best of them is made.
        made = gains[places] > 0
        for distance in range(1, max(width, 1) + 1):
            made &= gains[places] > gains[places - distance]
            made &= gains[places] >= gains.take(places + distance, mode="clip")
        places, best = places[made], offers[made, fluency[made].argmax(axis=1)]
        text = text.copy()
        text[places[:, None] + np.arange(width)] = _GAP
        text = np.insert(text, np.repeat(places, best.shape[1]), best.ravel())
        return text[text != _GAP]

    def _fluency(self, text: np.ndarray, places: np.ndarray, width: int, offers: np.ndarray) -> np.ndarray:
        """The score (places × offers) of each offer among the words round the span that it would replace."""
        before, after = (
            np.broadcast_to(_spans(text, start, 2)[:, None], (*offers.shape[:2], 2))
            for start in (places - 2, places + width)
        )
        return self._model.score(self._for_model(np.concatenate([before, offers, after], axis=2)))

    def _for_model(self, words: np.ndarray) -> np.ndarray:
        return np.where(words == _BOUNDARY, self._model.boundary, np.minimum(words, self._model.rare))


def _spans(text: np.ndarray, starts: np.ndarray, width: int) -> np.ndarray:
    return text.take(starts[:, None] + np.arange(width), mode="clip")


def _places_in_sentence(text: np.ndarray) -> np.ndarray:
    places = np.arange(len(text))
    return places - np.maximum.accumulate(np.where(text == _BOUNDARY, places, 0))


def _best_choices(source: WordCorpus, target: WordCorpus, table: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """Each source word's likeliest translations, and the log of how often it is linked to each."""
    links = sparse.coo_matrix(table)
    counts = links.data * np.sqrt(source.counts[links.row] * target.counts[links.col])
    order = np.lexsort((links.col, -counts, links.row))
    rows, columns, counts = links.row[order], links.col[order], counts[order]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kept = (ranks < CHOICES) & (counts > 0)
    choices = np.zeros((len(source.words), CHOICES), np.int64)
    log_chances = np.full(choices.shape, -np.inf)
    choices[rows[kept], ranks[kept]], log_chances[rows[kept], ranks[kept]] = columns[kept], np.log(counts[kept])
    return choices, log_chances
