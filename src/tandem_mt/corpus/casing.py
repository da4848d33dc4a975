"""How a corpus uses capitals, so that text in capitals or in lower case can be made to look like it."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Casing:
    capitalises_first_word: bool
    capitalises_rare_words: bool  # True of German, where most rare words are nouns.
    exceptions: dict[str, str]  # The usual form of each word that the rule for rare words gets wrong, by its casefold.

    @classmethod
    def learn(cls, sentences: Iterable[str]) -> Self:
        first_words: list[str] = []
        forms: Counter[str] = Counter()
        for sentence in sentences:
            if not sentence.isupper():
                words = _WORD.findall(sentence)
                first_words += words[:1]
                forms.update(words[1:])  # A first word's capital says nothing about the word.
        rare_capitals = _mostly_capitalised([form for form, count in forms.items() if count == 1])
        usual: dict[str, str] = {}
        for form in sorted(forms, key=lambda form: (-forms[form], form)):
            usual.setdefault(form.casefold(), form)
        exceptions = {key: form for key, form in usual.items() if form != _by_rule(form.upper(), rare_capitals)}
        return cls(_mostly_capitalised(first_words), rare_capitals, exceptions)

    def restore(self, text: str) -> str:
        """One sentence, in the case that the corpus would have given it."""
        text = _WORD.sub(lambda word: self._usual_form(word[0]), text)
        if self.capitalises_first_word:
            text = _WORD.sub(lambda word: word[0][0].title() + word[0][1:], text, count=1)
        return text

    def _usual_form(self, word: str) -> str:
        return self.exceptions.get(word.casefold()) or _by_rule(word, self.capitalises_rare_words)

    def to_json(self) -> str:
        fields = {
            "capitalises_first_word": self.capitalises_first_word,
            "capitalises_rare_words": self.capitalises_rare_words,
            "exceptions": " ".join(sorted(self.exceptions.values())),
        }
        return json.dumps(fields, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        fields = json.loads(text)
        exceptions = {form.casefold(): form for form in fields.pop("exceptions").split()}
        return cls(**fields, exceptions=exceptions)


def _by_rule(word: str, capitalise: bool) -> str:
    return word.capitalize() if capitalise else word.lower()


def _mostly_capitalised(words: list[str]) -> bool:
    return 2 * sum(word[0].isupper() for word in words) > len(words)
