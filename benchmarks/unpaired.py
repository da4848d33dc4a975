"""Trains each named case on unpaired text, with no validation pairs, and scores it on its test set."""

from argparse import Namespace
from pathlib import Path

from cases import Case, lines_of, main, part, unpair, unpaired
from harness import split, write_lines

from tandem_mt.align.lexicon import clear_links
from tandem_mt.corpus.lines import read_lines, stream_pairs

ZH_EN, LOWER = ("zh", "en"), "--lowercase"
NON_INTERSECTING, PERMUTED = unpaired("non-intersecting"), unpaired("permuted")


def all_pairs(given: Namespace, case: Case) -> list[object]:
    return ["--parallel", *part(given, case, "train"), "--both"]


def few_pairs(given: Namespace, case: Case) -> list[object]:
    return ["--parallel", *lines_of(given, case, slice(0, 2000))]


def few_pairs_and_text(given: Namespace, case: Case) -> list[object]:
    return few_pairs(given, case) + unpair(given, case, "non-intersecting", lines_of(given, case, slice(2000, None)))


def independent_captions(given: Namespace, case: Case) -> list[object]:
    files = [split(given.data, "multi30k-task2", f"train.{number}") for number in range(1, 6)]
    return [argument for two in files for argument in ("--mono", "de", two[0], "--mono", "en", two[1])]


def with_200_words(given: Namespace, case: Case) -> list[object]:
    """A stand-in for a user's list: the commonest words that are clearly aligned in the true pairs."""
    links = clear_links(list(stream_pairs(*part(given, case, "train"))))
    rows = ["\t".join(link) for link in links if link[0].isalpha()]
    return [*NON_INTERSECTING(given, case), "--dictionary", write_lines(given.runs / "words.tsv", rows[:200])]


def news_and_tatoeba(given: Namespace, case: Case) -> list[object]:
    corpora = case.corpus, case.corpus.replace("news", "tatoeba")
    return unpair(given, case, "permuted", *(split(given.data, name, "train", case.languages) for name in corpora))


def wmt24(given: Namespace, case: Case) -> list[Path]:
    """Without its first line, which is no sentence."""
    files = split(given.data, "wmt24-cyclel", f"test.en-{case.languages[0]}", case.languages)
    return [write_lines(given.runs / file.stem, read_lines(file)[1:]) for file in files]


CASES = {
    "non-intersecting": Case("--time 20m", NON_INTERSECTING, scoring=LOWER),
    "permuted": Case("--time 8m", PERMUTED, scoring=LOWER),
    "parallel": Case("--time 400s", all_pairs, scoring=LOWER),
    "tatoeba-non-intersecting": Case("--time 12m; --time 20m", NON_INTERSECTING, "tatoeba-de-en", scoring=LOWER),
    "iwslt14-non-intersecting": Case(
        "--time 12m; --time 27m", NON_INTERSECTING, "iwslt14", scoring=f"{LOWER} --tokenised"
    ),
    "2000-pairs": Case("--time 5m", few_pairs, scoring=LOWER),
    "2000-pairs-and-text": Case("--time 10m", few_pairs_and_text, scoring=LOWER),
    "wmt24-de": Case("--time 22m; --time 35m", news_and_tatoeba, "news-de-en", test=wmt24),
    "wmt24-zh": Case("--time 15m", news_and_tatoeba, "news-zh-en", ZH_EN, test=wmt24),
    "task2": Case("--time 5m", independent_captions, scoring=LOWER),
    "zh-non-intersecting": Case("--time 5m", NON_INTERSECTING, "tatoeba-zh-en", ZH_EN, LOWER),
    "zh-200-words": Case("--time 5m", with_200_words, "tatoeba-zh-en", ZH_EN, LOWER),
}

if __name__ == "__main__":
    main(__doc__, CASES)
