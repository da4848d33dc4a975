"""Dictionaries and glossaries."""

from pathlib import Path

from tandem_mt.corpus.bitext import read_bitext
from tandem_mt.corpus.lines import Pair, tidy
from tandem_mt.errors import UserError


def read_word_list(path: Path, languages: tuple[str, str]) -> list[Pair]:
    """Each term with its translation, once and in order. The source language is first unless a header says not."""
    tidied = ((tidy(term), tidy(translation)) for term, translation in read_bitext(path, languages, trust_name=False))
    entries = [entry for entry in dict.fromkeys(tidied) if all(entry)]
    if not entries:
        raise UserError(f"{path} holds no terms. Give two columns: a term in {languages[0]}, then its translation.")
    return entries
