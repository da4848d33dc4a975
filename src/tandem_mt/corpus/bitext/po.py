"""Gettext catalogues. Unlike the other formats, a catalogue is read whole."""

import gettext
import re
from collections.abc import Iterator
from pathlib import Path

import polib

from tandem_mt.corpus.bitext.direction import is_reversed, no_pairs_error
from tandem_mt.corpus.languages import same_language
from tandem_mt.corpus.lines import Pair, stream_lines
from tandem_mt.errors import UserError


def read_po(path: Path, languages: tuple[str, str]) -> Iterator[Pair]:
    catalogue = _parse(path)
    source, target = (catalogue.metadata.get(key, "").partition("@")[0] for key in ("X-Source-Language", "Language"))
    if not source and not target and any(same_language(language, "en") for language in languages):
        source = "en"  # Gettext's convention for message ids.
    reverse = is_reversed(languages, (source, target), path)
    pairs = [pair for pair in _messages(catalogue, path) if all(pair)]
    if reverse is None or not pairs:
        raise no_pairs_error(path, languages, {source, target})
    for pair in pairs:
        yield (pair[1], pair[0]) if reverse else pair


def _parse(path: Path) -> polib.POFile:
    # polib would end a line at U+2028 and its like.
    text = "".join(" ".join(line.splitlines()) + "\n" for line in stream_lines(path))
    try:
        return polib.pofile(text, encoding="utf-8")
    except (OSError, ValueError) as error:
        raise UserError(f"{path} is not a valid PO file: {error}. Mend that line; msgfmt --check helps.") from error


def _messages(catalogue: polib.POFile, path: Path) -> Iterator[Pair]:
    singular, plural = _forms_for_one_and_two(catalogue, path)
    for entry in catalogue:
        if entry.obsolete or entry.fuzzy:
            continue
        if entry.msgid_plural:
            yield entry.msgid, entry.msgstr_plural.get(singular, "")
            yield entry.msgid_plural, entry.msgstr_plural.get(plural, "")
        else:
            yield entry.msgid, entry.msgstr


def _forms_for_one_and_two(catalogue: polib.POFile, path: Path) -> tuple[int, int]:
    """A language may have one plural form or six, and its first need not be the singular."""
    rule = re.search(r"\bplural\s*=\s*([^;]+)", catalogue.metadata.get("Plural-Forms", ""))
    if rule is None or rule[1] == "EXPRESSION":  # A template's header, never filled in.
        return 0, 1
    try:
        form = gettext.c2py(rule[1])
        return form(1), form(2)
    except (ValueError, ZeroDivisionError) as error:
        raise UserError(f"{path} has a Plural-Forms header that cannot be read ({error}). Mend its rule.") from error
