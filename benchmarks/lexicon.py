"""Induce a lexicon from unpaired text, and score word-by-word translation with it on a validation or test set.

    python benchmarks/lexicon.py DATA multi30k tatoeba iwslt14

A case such as `multi30k+iwslt14` takes its two sides from different corpora, and should find no foothold.
"""

import argparse
import time
from pathlib import Path
from typing import NamedTuple

from tandem_mt.align.lexicon import induce_lexicon
from tandem_mt.align.word_by_word import WordByWord
from tandem_mt.align.words import WordCorpus
from tandem_mt.corpus.lines import read_lines
from tandem_mt.corpus.unpairing import non_intersecting
from tandem_mt.metrics.scores import Scorer


class Case(NamedTuple):
    language: str  # The other one is English.
    train: str
    valid: str
    test: str


CASES = {
    "multi30k": Case("de", "multi30k/train", "multi30k/val", "multi30k/test_2016_flickr"),
    "tatoeba": Case("de", "tatoeba-de-en/train", "tatoeba-de-en/valid", "tatoeba-de-en/test"),
    "iwslt14": Case("de", "iwslt14/train", "iwslt14/valid", "iwslt14/test"),
    "tatoeba-zh": Case("zh", "tatoeba-zh-en/train", "tatoeba-zh-en/valid", "tatoeba-zh-en/test"),
}


def read_sides(data: Path, stem: str, language: str) -> tuple[list[str], list[str]]:
    return read_lines(data / f"{stem}.{language}.gz"), read_lines(data / f"{stem}.en.gz")


def unpaired(data: Path, case: Case) -> tuple[list[str], list[str]]:
    return non_intersecting(list(zip(*read_sides(data, case.train, case.language), strict=True)), 1)


def bleu(translations: list[str], references: list[str], tokenised: bool) -> float:
    return Scorer([references], lowercase=True, tokenised=tokenised).score(translations)["bleu"]


def measure(data: Path, name: str, on_test: bool) -> str:
    cases = [CASES[part] for part in name.split("+")]
    first, second = WordCorpus(unpaired(data, cases[0])[0]), WordCorpus(unpaired(data, cases[-1])[1])
    started = time.process_time()
    lexicon = induce_lexicon(first, second)
    seconds = time.process_time() - started
    language = cases[0].language
    foreign, english = read_sides(data, cases[0].test if on_test else cases[0].valid, language)
    forward = bleu(WordByWord(first, second, lexicon.table).translate(foreign), english, name == "iwslt14")
    backward = bleu(WordByWord(second, first, lexicon.table.T).translate(english), foreign, name == "iwslt14")
    return (
        f"{name}: {language}→en {forward:.1f}, en→{language} {backward:.1f}, "
        f"foothold {lexicon.foothold:.2f}, {seconds:.0f} s of CPU time"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("cases", nargs="+", help=", ".join(CASES))
    parser.add_argument("--test", action="store_true", help="to report, never to tune")
    arguments = parser.parse_args()
    for name in arguments.cases:
        print(measure(arguments.data, name, arguments.test), flush=True)
