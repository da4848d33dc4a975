"""Language codes, matched as people write them: `DE`, `de-DE`, `de_DE`, `zh-Hans`."""

import re
from collections.abc import Sequence

from tandem_mt.errors import UserError

# Looser than BCP 47, since the user's language may have no registered code.
_CODE = re.compile(r"[a-z]{2,8}([-_][a-z0-9]{1,8})*", re.ASCII | re.IGNORECASE)


def is_language_code(text: str) -> bool:
    return _CODE.fullmatch(text) is not None


def check_languages(source: str, target: str) -> None:
    for code in (source, target):
        if not is_language_code(code):
            raise UserError(f"{code!r} is not a language code. Give the two languages first, as in: de en")
    if _subtags(source) == _subtags(target):
        raise UserError(f"{source} and {target} are one language. Give two different codes, such as pt-BR and pt-PT.")


def language_name(code: str) -> str:
    """In English. A code that is not registered is its own name."""
    from babel import Locale

    language, *rest = _subtags(code)
    name = Locale("en").languages.get(language)
    return code if name is None else f"{name} ({code})" if rest else name


def same_language(first: str, second: str) -> bool:
    """Whether the codes agree once case, script and region are set aside."""
    return _subtags(first)[0] == _subtags(second)[0]


def find_language(wanted: str, offered: Sequence[str]) -> int | None:
    """The index of the offered code nearest to `wanted`, or None if none is of that language."""
    nearness = {index: _nearness(wanted, code) for index, code in enumerate(offered) if same_language(wanted, code)}
    nearest = [index for index in nearness if nearness[index] == max(nearness.values())]
    if len(nearest) > 1:
        choices = " or ".join(offered[index] for index in nearest)
        raise UserError(f"The language {wanted} could mean {choices}. Give the full code of one.")
    return nearest[0] if nearest else None


def find_both(languages: tuple[str, str], offered: Sequence[str]) -> tuple[int, int] | None:
    """The indices of both languages, if they are offered as two different entries."""
    source, target = (find_language(language, offered) for language in languages)
    return None if source is None or target is None or source == target else (source, target)


def _nearness(first: str, second: str) -> tuple[int, int]:
    """More subtags in common is nearer, and then fewer that differ."""
    ours, theirs = set(_subtags(first)[1:]), set(_subtags(second)[1:])
    return len(ours & theirs), -len(ours ^ theirs)


def _subtags(code: str) -> list[str]:
    return code.strip().lower().replace("_", "-").split("-")
