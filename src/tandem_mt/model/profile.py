"""What a model knows of its training text, beyond the weights. Translation uses it to make input look familiar."""

from typing import Any

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from tandem_mt.settings import Settings


class LanguageProfile(Settings):
    characters: str
    entities: list[str]  # Such as `&apos;`, where they are ordinary text
    casing: str  # A `Casing`, parsed only when needed
    mean_characters: PositiveFloat
    mean_pieces: PositiveFloat
    long_sentence: PositiveInt  # In pieces. Longer input is cut before it is translated.
    outputs: list[NonNegativeInt]  # The pieces that may be written

    def widened(self, other: "LanguageProfile") -> "LanguageProfile":
        """This profile after further training on the text of `other`."""
        return self.model_copy(
            update={
                "characters": "".join(sorted({*self.characters, *other.characters})),
                "entities": sorted({*self.entities, *other.entities}),
                "long_sentence": max(self.long_sentence, other.long_sentence),
                "outputs": sorted({*self.outputs, *other.outputs}),
            }
        )


class TextProfile(Settings):
    languages: tuple[LanguageProfile, LanguageProfile]
    guesser: dict[str, Any]  # A `LanguageGuesser`
