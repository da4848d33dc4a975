"""CycleGN's two ways of turning pairs into unpaired text (its section 3)."""

import random
from collections.abc import Sequence

from tandem_mt.corpus.lines import Pair


def permuted(pairs: Sequence[Pair], seed: int) -> tuple[list[str], list[str]]:
    """Section 3.1: every sentence's translation is in the other side, at an unknown line."""
    rng = random.Random(seed)
    sources, targets = [source for source, _ in pairs], [target for _, target in pairs]
    rng.shuffle(sources)
    rng.shuffle(targets)
    return sources, targets


def non_intersecting(pairs: Sequence[Pair], seed: int) -> tuple[list[str], list[str]]:
    """Section 3.2: no sentence's translation is in the other side.

    A sentence can have several translations, so all pairs that share a sentence on either side go to one half.
    """
    groups = _groups_sharing_a_sentence(pairs)
    random.Random(seed).shuffle(groups)
    sources: dict[str, None] = {}
    targets: dict[str, None] = {}
    for group in groups:
        if len(sources) <= len(targets):
            sources.update(dict.fromkeys(source for source, _ in group))
        else:
            targets.update(dict.fromkeys(target for _, target in group))
    return list(sources), list(targets)


def _groups_sharing_a_sentence(pairs: Sequence[Pair]) -> list[list[Pair]]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    nodes: dict[str, int] = {}
    ends = [[nodes.setdefault(pair[side].casefold(), len(nodes)) for pair in pairs] for side in (0, 1)]
    _, component = connected_components(coo_array(([1] * len(pairs), ends), shape=(len(nodes), len(nodes))))
    groups: dict[int, list[Pair]] = {}
    for pair, node in zip(pairs, ends[0], strict=True):
        groups.setdefault(component[node], []).append(pair)
    return list(groups.values())
