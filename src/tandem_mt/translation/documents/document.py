"""A document's text, and the checks that its formats share."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tandem_mt.errors import UserError

TranslateLine = Callable[[str], str]


class Document(NamedTuple):
    text: str
    name: str
    target_language: str = ""
    is_file: bool = True

    @property
    def newline(self) -> str:
        first = re.search(r"\r\n?|\n", self.text)
        return first[0] if first else "\n"

    def mistake(self, offset: int, cause_and_mend: str) -> UserError:
        line = self.text.count("\n", 0, offset) + 1
        return UserError(f"{self.name}, line {line} {cause_and_mend}")

    def check_encoding(self, declared: str | None, offset: int) -> None:
        """Other programs believe the declaration, and would garble the UTF-8 that we add."""
        if self.is_file and declared and declared.lower() not in ("utf-8", "utf8"):
            raise self.mistake(offset, f"declares the encoding {declared}. Save the file as UTF-8, and declare that.")

    def wrong_language(self, declared: str, offset: int) -> UserError:
        return self.mistake(
            offset,
            f"asks for translations into {declared}, but these would be in {self.target_language}. "
            "Choose another model or --to, or correct the file.",
        )
