"""A lexicon from two unpaired corpora, by counting alone.

Frequent words are matched by their contexts, first in families and then one by one, and decipherment says how often
each stands for which. Rare words have too little context, and go by their family or their spelling.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tandem_mt.align.contexts import Contexts
from tandem_mt.align.decipherment import decipher
from tandem_mt.align.families import FamilyCorpus
from tandem_mt.align.spelling import cognates
from tandem_mt.align.word_alignment import Lines, WordAligner
from tandem_mt.align.word_matching import Matching, match_again, match_words
from tandem_mt.align.words import WordCorpus, split_words
from tandem_mt.corpus.lines import Pair

MIN_FOOTHOLD = 0.45
"""Texts on unrelated subjects reach about 0.3 by chance, and texts that give a usable lexicon 0.65 or more."""
MIN_SHARE = 0.02
MAX_SEED_WORDS = 3
CLEAR_LINK = 0.3


@dataclass(frozen=True)
class Lexicon:
    table: sparse.csr_matrix
    """First words × second words: the geometric mean of each word's chance of standing for the other."""
    foothold: float
    """The share of frequent matches that contexts alone bear out. It needs no reference: see `MIN_FOOTHOLD`."""


def induce_lexicon(first: WordCorpus, second: WordCorpus, seeds: Sequence[Pair] = ()) -> Lexicon:
    """`seeds` are known translations. They guide the search, and are in the table whatever it finds."""
    shape = len(first.words), len(second.words)
    if not all(shape):
        return Lexicon(sparse.csr_matrix(shape, dtype=np.float32), 0.0)
    given = _seed_links(first, second, seeds)
    contexts = Contexts(first), Contexts(second)
    matching, family_table = _match_families(first, second, given, (contexts[0].size, contexts[1].size))
    scores = match_again(*contexts, given, matching)
    scores += matching.scores  # In place, since these are the largest arrays.
    scores /= 2
    table = (_weights(decipher(*contexts, scores), shape) + family_table) / 2
    table = table.maximum(_links_by_spelling(first, second, table, matching.respelling))
    return Lexicon(_overrule(table, given).astype(np.float32), matching.foothold)


def clear_links(pairs: Sequence[Pair]) -> list[Pair]:
    """The words that true pairs show to be translations, the commonest first. They serve as seeds."""
    first, second = (WordCorpus([pair[side] for pair in pairs]) for side in (0, 1))
    if not first.words or not second.words:
        return []
    rows, columns = (WordAligner.learn(Lines.of(first), Lines.of(second)).table > CLEAR_LINK).nonzero()
    return [(first.words[row], second.words[column]) for row, column in zip(rows, columns, strict=True)]


def _match_families(
    first: WordCorpus, second: WordCorpus, seeds: np.ndarray, shape: tuple[int, int]
) -> tuple[Matching, sparse.csr_matrix]:
    """What each word inherits from its family: scores for the first `shape` words, and a table for all."""
    left, right = FamilyCorpus(first), FamilyCorpus(second)
    contexts = Contexts(left), Contexts(right)
    matching = match_words(*contexts, np.column_stack([left.of_word[seeds[:, 0]], right.of_word[seeds[:, 1]]]))
    table = _weights(decipher(*contexts, matching.scores), (len(left.words), len(right.words)))
    scores = np.pad(matching.scores, (0, 1), constant_values=matching.scores.min())  # For a family too rare to match
    rows, columns = (np.minimum(side.of_word[: shape[i]], contexts[i].size) for i, side in enumerate((left, right)))
    return replace(matching, scores=scores[np.ix_(rows, columns)]), left.members @ table @ right.members.T


def _seed_links(first: WordCorpus, second: WordCorpus, seeds: Sequence[Pair]) -> np.ndarray:
    """The ids (n × 2) of the seeds that both corpora hold."""
    links = {(_key_word(term, first), _key_word(translation, second)) for term, translation in seeds}
    return np.array(sorted(link for link in links if min(link) >= 0), np.int64).reshape(-1, 2)


def _key_word(term: str, corpus: WordCorpus) -> int:
    """The id of a short term's rarest word, which bears its meaning, as in `to run`; or -1."""
    ids = [corpus.index.get(word, -1) for word in split_words(term)]
    return max(ids) if 0 < len(ids) <= MAX_SEED_WORDS and min(ids) >= 0 else -1


def _weights(joint: sparse.coo_matrix, shape: tuple[int, int]) -> sparse.csr_matrix:
    forward, backward = (joint.data / np.bincount(words, joint.data)[words] for words in (joint.row, joint.col))
    kept = np.maximum(forward, backward) >= MIN_SHARE
    return sparse.csr_matrix((np.sqrt(forward * backward)[kept], (joint.row[kept], joint.col[kept])), shape)


def _links_by_spelling(
    first: WordCorpus, second: WordCorpus, table: sparse.csr_matrix, respelling: dict[int, str]
) -> sparse.csr_matrix:
    """Names, numbers and loan words, where either word has no translation yet."""
    same = np.array([(i, second.index[word]) for i, word in enumerate(first.words) if word in second.index], np.int64)
    alike = cognates([word.translate(respelling) for word in first.words], second.words)
    alike = alike.maximum(_ones(same.reshape(-1, 2), table.shape)).tocoo()
    wanted = (table.getnnz(axis=1)[alike.row] == 0) | (table.getnnz(axis=0)[alike.col] == 0)
    rows, columns = alike.row[wanted], alike.col[wanted]
    # The rarer word can account for only so many occurrences of the other.
    ratios = first.counts[rows] / second.counts[columns]
    weights = np.minimum(alike.data[wanted], 1) * np.sqrt(np.minimum(ratios, 1 / ratios))
    return sparse.csr_matrix((weights, (rows, columns)), table.shape)


def _overrule(table: sparse.csr_matrix, seeds: np.ndarray) -> sparse.csr_matrix:
    """Seeds get full weight, and the other links of their words half of what they had."""
    given = _ones(seeds, table.shape)
    rows, columns = (sparse.diags(np.where(given.getnnz(axis=axis), 0.5, 1)) for axis in (1, 0))
    return (rows @ table @ columns).tocsr().maximum(given).sorted_indices()


def _ones(links: np.ndarray, shape: tuple[int, int]) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(links)), links.T), shape)
