"""A model folder, opened for translating."""

import logging
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

from tandem_mt.corpus.lines import Pair
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike
from tandem_mt.model.cache import ctranslate2_copy
from tandem_mt.model.opening import open_model
from tandem_mt.translation.direction import Direction
from tandem_mt.translation.glossary import Glossary
from tandem_mt.translation.pipeline import Translation, translate_lines
from tandem_mt.translation.search import Search

log = logging.getLogger(__name__)

ENGINES = "int8", "float32", "pytorch"
MAX_BEAM = 100
_WINDOW = 5_000  # Lines sorted by length together

Terms = PathLike | Mapping[str, str] | Iterable[Pair] | Glossary


class Translator:
    """Translates with the model in a folder. It may stand wherever that folder's path is wanted.

    `engine` is `int8` or `float32` for CTranslate2, or `pytorch`. An LSTM always runs on PyTorch.
    """

    def __init__(self, model: PathLike, *, engine: str = "int8") -> None:
        if engine not in ENGINES:
            raise UserError(f"There is no engine {engine!r}. Choose one of: {', '.join(ENGINES)}.")
        self.folder = open_model(model)
        self._engine = engine if self.folder.blueprint.description.network.kind == "transformer" else "pytorch"
        self._searches: dict[int, Search] = {}
        self._directions: dict[tuple[int, int], Direction] = {}
        if fault := self.folder.standing.fault:
            log.warning(f"In validation, the model in {self.folder.path} {fault}. Do not trust its translations.")

    @classmethod
    def of(cls, model: PathLike) -> "Translator":
        return model if isinstance(model, cls) else cls(model)

    def __fspath__(self) -> str:
        return str(self.folder.path)

    def __repr__(self) -> str:
        return f"Translator({str(self.folder.path)!r})"

    def languages(self, to: str | None = None) -> tuple[str, str]:
        """The codes of the source and target languages, when translating `to` one."""
        codes, target = self.folder.blueprint.description.languages, self.folder.target(to)
        return codes[1 - target], codes[target]

    def translate(
        self,
        lines: Iterable[str],
        *,
        to: str | None = None,
        beam: int | None = None,
        glossary: Terms | None = None,
    ) -> list[str]:
        """One translation for each line, in order."""
        return [
            translation.text for translation in self.translate_in_detail(lines, to=to, beam=beam, glossary=glossary)
        ]

    def translate_in_detail(
        self,
        lines: Iterable[str],
        *,
        to: str | None = None,
        beam: int | None = None,
        glossary: Terms | None = None,
        nbest: int = 1,
    ) -> list[Translation]:
        """Each line's `text`, `score`, `flags` and up to `nbest - 1` `alternatives`."""
        if isinstance(lines, str):
            raise UserError("Give a list of lines, as in translate([text]), and not one string.")
        beam = self.folder.blueprint.description.decoding.beam if beam is None else beam
        if not (1 <= beam <= MAX_BEAM and 1 <= nbest <= MAX_BEAM):
            raise UserError(f"The beam and the number of best translations must be from 1 to {MAX_BEAM}.")
        direction, terms = self._direction(self.folder.target(to), beam), self.glossary(glossary, to)
        translations, unread = [], iter(lines)
        while window := list(islice(unread, _WINDOW)):
            translations += translate_lines(window, direction, glossary=terms, nbest=nbest)
        return translations

    def glossary(self, terms: Terms | None, to: str | None = None) -> Glossary | None:
        """A file, a dictionary or pairs of terms, made ready for use in many calls."""
        if terms is None or isinstance(terms, Glossary):
            return terms
        if isinstance(terms, Mapping):
            return Glossary(list(terms.items()))
        if isinstance(terms, Iterable) and not isinstance(terms, str):
            return Glossary(list(terms))
        from tandem_mt.corpus.wordlist import read_word_list

        return Glossary(read_word_list(Path(terms), self.languages(to)))

    def _direction(self, to: int, beam: int) -> Direction:
        if to not in self._searches:
            self._searches[to] = self._open_search(to)
        if (to, beam) not in self._directions:
            self._directions[to, beam] = Direction(self.folder.blueprint, to, self._searches[to], beam)
        return self._directions[to, beam]

    def _open_search(self, to: int) -> Search:
        # Each engine is imported only when it is used: PyTorch alone takes longer than a whole cold start.
        if self._engine == "pytorch":
            from tandem_mt.model.weights import load_generator
            from tandem_mt.translation.torch_search import TorchSearch

            return TorchSearch(load_generator(self.folder, to), to)
        from tandem_mt.translation.ctranslate2_search import CTranslate2Search

        with ctranslate2_copy(self.folder, to, self._engine) as converted:
            return CTranslate2Search(converted, self.folder.blueprint.vocabulary.pieces)
