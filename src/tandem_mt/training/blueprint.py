"""From a corpus and a recipe, all of a model but its weights."""

import sys
from collections.abc import Sequence

import numpy as np

from tandem_mt.corpus.casing import Casing
from tandem_mt.corpus.language_id import LanguageGuesser, even_sample
from tandem_mt.corpus.lines import Pair
from tandem_mt.corpus.stored import blocks
from tandem_mt.errors import UserError
from tandem_mt.model.folder import Blueprint, Description
from tandem_mt.model.profile import LanguageProfile, TextProfile
from tandem_mt.training.data import TrainingData
from tandem_mt.training.recipe import Recipe
from tandem_mt.translation.spans import common_entities

_SAMPLE = 100_000
_SHORTEST_LONG_SENTENCE = 32


def draw_blueprint(
    languages: tuple[str, str],
    both: bool,
    recipe: Recipe,
    data: TrainingData,
    parent: Blueprint | None,
) -> Blueprint:
    texts = data.corpus.sentences
    first, second = (_profile(texts[i], data, i) for i in (0, 1))
    if parent:
        first, second = parent.profile.languages[0].widened(first), parent.profile.languages[1].widened(second)
    guesser = parent.profile.guesser if parent else LanguageGuesser.learn(texts).to_json()
    _refuse_swapped(LanguageGuesser.from_json(guesser), texts, data.corpus.valid_pairs, languages)
    description = Description(
        languages=languages,
        targets=[0, 1] if both else [1],
        vocabulary=recipe.vocabulary,
        network=recipe.network,
        decoding=recipe.decoding,
    )
    return Blueprint(description, data.vocabulary, TextProfile(languages=(first, second), guesser=guesser))


def _refuse_swapped(
    guesser: LanguageGuesser, texts: Sequence[Sequence[str]], valid: list[Pair], languages: tuple[str, str]
) -> None:
    if guesser.seem_swapped(*texts):
        raise UserError(f"To the --init model, the training text's sides seem swapped. Give {languages[0]} first.")
    if guesser.seem_swapped([first for first, _ in valid], [second for _, second in valid]):
        raise UserError(f"The validation pairs and the other text have their sides swapped. Give {languages[0]} first.")


def _profile(sentences: Sequence[str], data: TrainingData, language: int) -> LanguageProfile:
    encoded = data.pairs[language], data.texts[language]
    lengths = np.concatenate([part.lengths for part in encoded])
    seen = np.zeros(data.vocabulary.size, bool)
    for part in encoded:
        seen[part.ids] = True
    sample = even_sample(sentences, _SAMPLE)
    return LanguageProfile(
        characters=_characters(sentences),
        entities=sorted(common_entities(sample)),
        casing=Casing.learn(sample).to_json(),
        mean_characters=sum(map(len, sample)) / len(sample),
        mean_pieces=float(lengths.mean()) if len(lengths) else 1.0,
        long_sentence=max(_SHORTEST_LONG_SENTENCE, int(np.quantile(lengths, 0.999) * 1.2) if len(lengths) else 0),
        outputs=data.vocabulary.output_pieces(language, np.flatnonzero(seen).tolist()),
    )


def _characters(sentences: Sequence[str]) -> str:
    seen = np.zeros(sys.maxunicode + 1, bool)
    for block in blocks(sentences):
        seen[np.frombuffer("".join(block).encode("utf-32-le"), "<u4")] = True
    return "".join(map(chr, np.flatnonzero(seen)))
