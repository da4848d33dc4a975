"""One direction of a model, as the engine that the pipeline hands its sentences to."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from tandem_mt.corpus.casing import Casing
from tandem_mt.model.folder import Blueprint
from tandem_mt.translation.batching import batches_by_length
from tandem_mt.translation.engine import Hypothesis
from tandem_mt.translation.search import Output, Search
from tandem_mt.vocab.reserved import EOS

_WIDENINGS = 1, 4, 16
_WIDEST = 400


class Direction:
    def __init__(self, blueprint: Blueprint, to: int, search: Search, beam: int) -> None:
        self._blueprint, self._to, self._search, self._beam = blueprint, to, search, beam
        self._length_penalty = blueprint.description.decoding.length_penalty
        self._source, target = blueprint.profile.languages[1 - to], blueprint.profile.languages[to]
        self.source_language = blueprint.description.languages[1 - to]
        self.target_language = blueprint.description.languages[to]
        self.known_characters = frozenset(self._source.characters)
        self.plain_entities = frozenset(self._source.entities)
        self.max_pieces = min(self._source.long_sentence, (blueprint.description.network.positions - 1) // 2)
        self.length_ratio = target.mean_characters / self._source.mean_characters

    @cached_property
    def casing(self) -> Casing:
        return Casing.from_json(self._source.casing)

    def count_pieces(self, sentence: str) -> int:
        return len(self._blueprint.vocabulary.encode([sentence], 1 - self._to)[0])

    def translate(self, sentences: Sequence[str], nbest: int) -> list[list[Hypothesis]]:
        """Several hypotheses may spell one text in different pieces, so the beam widens until enough texts differ."""
        sources = self._blueprint.vocabulary.encode(sentences, 1 - self._to)
        translations: list[list[Hypothesis]] = [[] for _ in sentences]
        for widening in _WIDENINGS:
            lacking = [place for place, found in enumerate(translations) if len(found) < nbest]
            for i, outputs in self._outputs([sources[place] for place in lacking], min(_WIDEST, nbest * widening)):
                distinct: dict[str, Hypothesis] = {}
                for hypothesis in map(self._hypothesis, outputs):
                    distinct.setdefault(hypothesis.text, hypothesis)
                translations[lacking[i]] = list(distinct.values())[:nbest]
        return translations

    def _outputs(self, sources: list[list[int]], count: int) -> Iterable[tuple[int, list[Output]]]:
        if not sources:
            return ()
        beam = max(self._beam, count)
        batches = list(batches_by_length(sources, self._blueprint, self._to, self._search.batch_pieces // beam))
        places = [place for batch in batches for place in batch.places]
        return zip(places, self._search(batches, beam, count, self._length_penalty), strict=True)

    def _hypothesis(self, output: Output) -> Hypothesis:
        finished = output.ids[-1:] == [EOS]
        text = self._blueprint.vocabulary.decode(output.ids[:-1] if finished else output.ids)
        mean_score = output.score * max(1, len(output.ids)) ** (self._length_penalty - 1)
        return Hypothesis(" ".join(text.split()), mean_score, finished)
