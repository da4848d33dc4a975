"""Matching the languages that a file states to the two that the user asked for."""

from functools import lru_cache
from pathlib import Path

from tandem_mt.corpus.languages import find_both, find_language
from tandem_mt.errors import UserError


@lru_cache(maxsize=1024)  # Every record of a file asks much the same question.
def locate(languages: tuple[str, str], stated: tuple[str, ...], path: Path) -> tuple[int, int] | None:
    try:
        return find_both(languages, stated)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


@lru_cache(maxsize=1024)
def is_reversed(languages: tuple[str, str], stated: tuple[str, str], path: Path) -> bool | None:
    """Whether the file's source is the user's target, or None for other languages. An unstated language is ''."""
    if all(stated):
        found = locate(languages, stated, path)
        return None if found is None else found == (1, 0)
    for side, code in enumerate(stated):
        if code:
            index = find_language(code, languages)
            return None if index is None else index != side
    return False


def no_pairs_error(path: Path, languages: tuple[str, str], stated: set[str]) -> UserError:
    found = f" Its languages are {', '.join(sorted(stated - {''})[:20])}." if any(stated) else ""
    return UserError(
        f"{path} holds no finished translations between {languages[0]} and {languages[1]}.{found} "
        "Check the language codes, and that its entries are translated and not marked for review."
    )
