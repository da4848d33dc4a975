"""Sentence pairs in two made-up languages with no spelling in common, whose true word list is known."""

import random
from itertools import product

_RANDOM = random.Random(0)
SOURCE_WORDS = _RANDOM.sample(["".join(letters) for letters in product("bdgklm", "aeiou", "bdgklm", "aeiou")], 300)
TARGET_WORDS = _RANDOM.sample(["".join(letters) for letters in product("бдгклм", "аеиоу", "бдгклм", "аеиоу")], 300)
TRANSLATION = dict(zip(SOURCE_WORDS, TARGET_WORDS, strict=True))


def toy_pairs(count, seed=0, lengths=(5, 18)):
    """Word-for-word translations, with Zipf's frequencies and the first two words changing places."""
    rng = random.Random(seed)
    weights = [1 / (rank + 5) for rank in range(len(SOURCE_WORDS))]
    pairs = []
    for _ in range(count):
        source = rng.choices(SOURCE_WORDS, weights, k=rng.randint(*lengths))
        target = [TRANSLATION[word] for word in [source[1], source[0], *source[2:]]]
        pairs.append((" ".join(source), " ".join(target)))
    return pairs
