"""The shapes of the two generators. Free of PyTorch, so that a model folder opens without it."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from tandem_mt.settings import Rate, Settings

Layers = Annotated[int, Field(ge=1, le=100)]


class GeneratorSettings(Settings):
    width: int = Field(256, ge=2, le=16384, multiple_of=2, description="Of the embeddings")
    encoder_layers: Layers = 2
    decoder_layers: Layers = 2
    dropout: Rate = 0.1
    positions: int = Field(256, ge=16, le=4096, description="The most pieces in a sentence, its end token included")


class TransformerSettings(GeneratorSettings):
    kind: Literal["transformer"] = "transformer"
    heads: PositiveInt = 4
    feed_forward: PositiveInt = 768
    norm: Literal["pre", "post"] = "pre"
    activation: Literal["relu", "gelu", "swish"] = "relu"
    biases: bool = False
    output_bias: bool = False
    scale_embeddings: bool = True
    initial_deviation: PositiveFloat | None = Field(None, description="Draw all matrices from N(0, this²)")

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads})")
        return self


class LstmSettings(GeneratorSettings):
    kind: Literal["lstm"] = "lstm"
    hidden: int = Field(256, ge=2, le=16384, multiple_of=2)
    attention: Literal["dot", "additive"] = "dot"
    bidirectional: bool = True
    initial_range: PositiveFloat | None = Field(None, description="Draw all weights from U(−this, this)")


NetworkSettings = Annotated[TransformerSettings | LstmSettings, Field(discriminator="kind")]
