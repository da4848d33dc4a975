"""One direction of a model, as the engine that the pipeline hands its sentences to."""

from collections.abc import Sequence
from functools import cached_property

from tandem_mt.corpus.casing import Casing
from tandem_mt.model.folder import Blueprint
from tandem_mt.translation.batching import batches_by_length
from tandem_mt.translation.engine import Hypothesis
from tandem_mt.translation.search import Output, Search
from tandem_mt.vocab.reserved import EOS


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
        beam = max(self._beam, nbest)
        sources = self._blueprint.vocabulary.encode(sentences, 1 - self._to)
        batches = list(batches_by_length(sources, self._blueprint, self._to, self._search.batch_pieces // beam))
        places = [place for batch in batches for place in batch.places]
        translations: list[list[Hypothesis]] = [[] for _ in sentences]
        for place, outputs in zip(places, self._search(batches, beam, nbest, self._length_penalty), strict=True):
            translations[place] = [self._hypothesis(output) for output in outputs]
        return translations

    def _hypothesis(self, output: Output) -> Hypothesis:
        finished = output.ids[-1:] == [EOS]
        text = self._blueprint.vocabulary.decode(output.ids[:-1] if finished else output.ids)
        mean_score = output.score * max(1, len(output.ids)) ** (self._length_penalty - 1)
        return Hypothesis(" ".join(text.split()), mean_score, finished)
