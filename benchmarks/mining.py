"""How many hidden translations mining finds, and at what cost.

python benchmarks/mining.py DATA multi30k:permuted multi30k:one-in-ten news-zh-en:non-intersecting
"""

import argparse
import random
import resource
import time
from pathlib import Path

from tandem_mt.align.lexicon import induce_lexicon
from tandem_mt.align.mining import mine
from tandem_mt.align.words import WordCorpus
from tandem_mt.corpus.lines import Pair, stream_pairs
from tandem_mt.corpus.unpairing import non_intersecting, permuted


def one_in_ten(pairs: list[Pair], seed: int) -> tuple[list[str], list[str]]:
    """Non-intersecting text, with enough whole pairs mixed in that a tenth of each side has a partner."""
    rng = random.Random(seed)
    shuffled = rng.sample(pairs, len(pairs))
    shared, rest = shuffled[: len(pairs) // 19], shuffled[len(pairs) // 19 :]
    first, second = non_intersecting(rest, seed)
    first, second = first + [pair[0] for pair in shared], second + [pair[1] for pair in shared]
    return rng.sample(first, len(first)), rng.sample(second, len(second))


CONDITIONS = {"permuted": permuted, "one-in-ten": one_in_ten, "non-intersecting": non_intersecting}


def read_pairs(folder: Path) -> list[Pair]:
    return list(stream_pairs(*sorted(folder.glob("train.??.gz"))))


def measure(data: Path, case: str, limit: int | None) -> str:
    corpus, condition = case.split(":")
    pairs = read_pairs(data / corpus)[:limit]
    first, second = CONDITIONS[condition](pairs, 1)
    started = time.process_time()
    corpora = WordCorpus(first), WordCorpus(second)
    table = induce_lexicon(*corpora).table
    induced = time.process_time()
    mined = mine(*corpora, table)
    finished = time.process_time()

    first_texts, second_texts = set(first), set(second)
    hidden = {pair for pair in pairs if pair[0] in first_texts and pair[1] in second_texts}
    partnered = {text for text, _ in hidden}
    findable = sum(text in partnered for text in first)
    right = sum((first[i], second[j]) in hidden for i, j, _ in mined.pairs)
    return (
        f"{case}: recall {right / max(findable, 1):.1%}, precision {right / max(len(mined.pairs), 1):.1%}, "
        f"F1 {2 * right / max(findable + len(mined.pairs), 1):.3f}, {len(mined.pairs) / len(first):.1%} of "
        f"{len(first):,} lines paired, estimated share {mined.paired_share:.1%}; CPU seconds: lexicon "
        f"{induced - started:.0f}, mining {finished - induced:.0f}; "
        f"peak memory so far {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of corpora, each with two train.LANG.gz files")
    parser.add_argument("cases", nargs="+", metavar="CORPUS:CONDITION", help=f"conditions: {', '.join(CONDITIONS)}")
    parser.add_argument("--limit", type=int, help="use only this many pairs of each corpus")
    arguments = parser.parse_args()
    for case in arguments.cases:
        print(measure(arguments.data, case, arguments.limit), flush=True)


if __name__ == "__main__":
    main()
