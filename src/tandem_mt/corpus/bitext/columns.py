"""Which two of a record's fields hold the texts, from the fields' names."""

import locale
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tandem_mt.corpus.bitext.direction import is_reversed, locate
from tandem_mt.corpus.lines import Pair
from tandem_mt.errors import UserError

_SOURCE = "source|src|original|term|word"
_TARGET = "target|tgt|trg|translation|reference|ref"
_TEXT = "text|string|sentence|segment|term"
_TEXT_ROLES = [re.compile(rf"(?:{role})[ _-]?(?:{_TEXT})?") for role in (_SOURCE, _TARGET)]
_LANGUAGE_ROLES = [re.compile(rf"(?:{role})[ _-]?(?:lang|language|locale)") for role in (_SOURCE, _TARGET)]
_AFFIX = f"(?:{_SOURCE}|{_TARGET}|{_TEXT})"
_AROUND_LANGUAGE = re.compile(rf"^{_AFFIX}[ _.:(\[-]+|[ _.-]{_AFFIX}$|[)\]]$")


@dataclass(frozen=True)
class Columns:
    source: int
    target: int
    languages_at: tuple[int, int] | None = None  # Where each record states the languages of those two.

    def pair(self, fields: Sequence[str], languages: tuple[str, str], path: Path) -> Pair | None:
        """None for a record that states other languages. A missing field is an empty side."""
        source, target = _field(fields, self.source), _field(fields, self.target)
        if not self.languages_at:
            return source, target
        stated = _field(fields, self.languages_at[0]), _field(fields, self.languages_at[1])
        reverse = is_reversed(languages, stated, path)
        return None if reverse is None else (target, source) if reverse else (source, target)


def named_columns(names: Sequence[str], languages: tuple[str, str], path: Path, reverse: bool) -> Columns | None:
    """The columns named after the two languages, or else those with names like `source` and `target`."""
    names = [name.strip().lower() for name in names]
    codes = tuple(language_in(name) for name in names)
    if found := locate(languages, tuple(names), path) or locate(languages, codes, path):
        return Columns(*found)
    if texts := _find_roles(_TEXT_ROLES, names):
        stated = _find_roles(_LANGUAGE_ROLES, names)
        return Columns(*texts, stated) if stated else unlabelled_columns(*texts, path, reverse)
    return None


def unlabelled_columns(first: int, second: int, path: Path, reverse: bool) -> Columns:
    if not reverse:
        return Columns(first, second)
    logging.getLogger(__name__).warning(
        "%s: reading the columns in the order of the languages in its name. Name the columns to overrule that.", path
    )
    return Columns(second, first)


def language_in(name: str) -> str:
    """The code in a column name such as `text_de`, `Source (de-DE)` or `German`."""
    name = _AROUND_LANGUAGE.sub("", name.strip().lower())
    name = name.partition("(")[0].strip()
    is_a_word = len(name) > 3 and name.isalpha()
    return locale.locale_alias.get(name, name).partition("_")[0] if is_a_word else name


def order_in_name(path: Path, languages: tuple[str, str]) -> tuple[int, int] | None:
    """(0, 1) or (1, 0) for a file whose name holds the two codes side by side."""
    words = re.split(r"[^a-z]+", path.name.lower())
    source, target = (re.split("[-_]", language.lower())[0] for language in languages)
    neighbours = set(pairwise(words))
    return (0, 1) if (source, target) in neighbours else (1, 0) if (target, source) in neighbours else None


def unnamed_columns_error(where: str, found: Sequence[str], languages: tuple[str, str], mend: str) -> UserError:
    shown = ", ".join(repr(field[:30]) for field in found[:8])
    return UserError(f"{where}: cannot tell which fields hold {languages[0]} and {languages[1]} among {shown}. {mend}")


def _find_roles(roles: Sequence[re.Pattern[str]], names: Sequence[str]) -> tuple[int, int] | None:
    sources, targets = ([index for index, name in enumerate(names) if role.fullmatch(name)] for role in roles)
    return (sources[0], targets[0]) if len(sources) == len(targets) == 1 else None


def _field(fields: Sequence[str], index: int) -> str:
    return fields[index] if index < len(fields) else ""
