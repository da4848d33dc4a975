"""The models that a server holds, as directions between languages."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tandem_mt.corpus.language_id import LanguageGuesser
from tandem_mt.corpus.languages import find_language, language_name
from tandem_mt.errors import UserError
from tandem_mt.server.batching import Batcher
from tandem_mt.translation.translator import Translator

_ODDS_SCALE = 8  # Each byte is in four grams, and a pair's odds count for one language and against the other.


class Detection(NamedTuple):
    language: str
    confidence: float  # From 0 to 100


class Models:
    def __init__(self, translators: Sequence[Translator], beam: int | None) -> None:
        self._beam = beam
        self._translators: dict[tuple[str, str], Translator] = {}
        self._guessers = []
        self._batchers: dict[tuple[str, str, int], Batcher] = {}
        for translator in translators:
            description, profile = translator.folder.blueprint.description, translator.folder.blueprint.profile
            self._guessers.append((description.languages, LanguageGuesser.from_json(profile.guesser)))
            for to in reversed(description.targets):  # The direction that `train` was given comes first.
                source, target = direction = translator.languages(description.languages[to])
                if (other := self._translators.setdefault(direction, translator)) is not translator:
                    raise UserError(
                        f"{other.folder.path} and {translator.folder.path} both translate {source} to {target}. "
                        "Serve one of them, or each on its own --port."
                    )
                translator.translate([], to=target, beam=beam)  # Loads it now, and not in the first request.
        self.codes = list(dict.fromkeys(code for direction in self._translators for code in direction))

    def languages(self) -> list[dict[str, Any]]:
        return [
            {
                "code": code,
                "name": language_name(code),
                "targets": [to for source, to in self._translators if source == code],
            }
            for code in self.codes
        ]

    def code(self, wanted: str) -> str:
        if (place := find_language(wanted, self.codes)) is None:
            raise UserError(f"{wanted} is not supported. The languages are {', '.join(self.codes)}.")
        return self.codes[place]

    def detect(self, text: str, target: str | None = None) -> list[Detection]:
        """The likeliest first. With `target`, only it and the languages that can be translated into it."""
        odds: dict[str, float] = {}
        for languages, guesser in self._guessers:
            if target is None or target in languages:
                second = float(guesser.log_odds([text])[0])
                for code, own in zip(languages, (-second, second), strict=True):
                    odds[code] = min(own, odds.get(code, np.inf))
        chances = np.exp((np.array(list(odds.values())) - max(odds.values())) / _ODDS_SCALE)
        found = map(Detection, odds, np.round(100 * chances / chances.sum(), 1).tolist())
        return sorted(found, key=lambda detection: (-detection.confidence, detection.language == target))

    def batcher(self, source: str, target: str, nbest: int) -> Batcher:
        if (source, target) not in self._translators:
            raise UserError(f"{target} is not available as a target language from {source}.")
        if (source, target, nbest) not in self._batchers:
            translate = self._translators[source, target].translate_in_detail
            self._batchers[source, target, nbest] = Batcher(partial(translate, to=target, beam=self._beam, nbest=nbest))
        return self._batchers[source, target, nbest]
