"""The Transformer, pre-norm or post-norm. With post-norm and biases it is Marian, CycleGN's network (5.1)."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from tandem_mt.networks.dropout import Dropout
from tandem_mt.networks.generator import Generator, OutputLanguage, State, padding_bias
from tandem_mt.networks.settings import TransformerSettings

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu_,
    "gelu": functional.gelu,
    "swish": functional.silu,
}


def sinusoids(positions: int, width: int) -> Tensor:
    """A sine half, then a cosine half, as in Marian."""
    angles = torch.arange(positions)[:, None] / 10_000 ** (torch.arange(0, width, 2, dtype=torch.float64) / width)
    return torch.cat([angles.sin(), angles.cos()], 1).float()


def split_heads(projected: Tensor, parts: int, heads: int) -> tuple[Tensor, ...]:
    """(rows, length, parts × width) to `parts` tensors of (rows, heads, length, head width)."""
    split = projected.unflatten(2, (parts, heads, -1)).permute(2, 0, 3, 1, 4)
    if not split.is_cuda:  # A CPU multiplies such small matrices fastest in float32.
        split = split.to(torch.float32, memory_format=torch.contiguous_format, copy=True)
    return split.unbind()


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None, dtype: torch.dtype) -> Tensor:
    """Scaled dot-product attention, with the heads joined again: (rows, length, width)."""
    if queries.is_cuda:
        mask = None if bias is None else bias.to(dtype)
        mixed = functional.scaled_dot_product_attention(queries, keys, values, mask)
    else:  # On sentences, the fused CPU kernel takes several times longer than this.
        scores, scale = queries @ keys.mT, queries.shape[-1] ** -0.5
        mixed = (scores * scale if bias is None else torch.add(bias, scores, alpha=scale)).softmax(-1) @ values
    return mixed.transpose(1, 2).to(dtype, memory_format=torch.contiguous_format).flatten(2)


class Sublayer(nn.Module):
    """Normalisation, dropout and the residual connection around one block, whose last step is `output`."""

    def __init__(self, settings: TransformerSettings, inner_width: int) -> None:
        super().__init__()
        self.heads = settings.heads
        self.pre_norm = settings.norm == "pre"
        self.norm = nn.LayerNorm(settings.width)
        self.output = nn.Linear(inner_width, settings.width, bias=settings.biases)
        self.dropout = Dropout(settings.dropout)

    def enter(self, states: Tensor) -> Tensor:
        return self.norm(states) if self.pre_norm else states

    def leave(self, states: Tensor, inner: Tensor) -> Tensor:
        states = self.dropout(self.output(inner), add_to=states)
        return states if self.pre_norm else self.norm(states)


class SelfAttention(Sublayer):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__(settings, settings.width)
        self.query_key_value = nn.Linear(settings.width, 3 * settings.width, bias=settings.biases)

    def forward(self, states: Tensor, bias: Tensor | None, past: Sequence[Tensor] = ()) -> tuple[Tensor, ...]:
        """The new states, and the keys and values so far."""
        queries, keys, values = split_heads(self.query_key_value(self.enter(states)), 3, self.heads)
        if past:
            keys, values = torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)
        return self.leave(states, attend(queries, keys, values, bias, states.dtype)), keys, values


class SourceAttention(Sublayer):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__(settings, settings.width)
        self.query = nn.Linear(settings.width, settings.width, bias=settings.biases)
        self.key_value = nn.Linear(settings.width, 2 * settings.width, bias=settings.biases)

    def remember(self, encoded: Tensor) -> tuple[Tensor, ...]:
        return split_heads(self.key_value(encoded), 2, self.heads)

    def forward(self, states: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
        (queries,) = split_heads(self.query(self.enter(states)), 1, self.heads)
        return self.leave(states, attend(queries, keys, values, bias, states.dtype))


class FeedForward(Sublayer):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__(settings, settings.feed_forward)
        self.expand = nn.Linear(settings.width, settings.feed_forward, bias=settings.biases)
        self.activation = _ACTIVATIONS[settings.activation]

    def forward(self, states: Tensor) -> Tensor:
        return self.leave(states, self.activation(self.expand(self.enter(states))))


class EncoderLayer(nn.Module):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        self.self_attention = SelfAttention(settings)
        self.feed_forward = FeedForward(settings)


class DecoderLayer(EncoderLayer):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__(settings)
        self.source_attention = SourceAttention(settings)


class Transformer(Generator):
    sinusoids: Tensor

    def __init__(self, settings: TransformerSettings, languages: Sequence[OutputLanguage]) -> None:
        super().__init__(settings, languages)
        self.scale = settings.width**0.5 if settings.scale_embeddings else 1.0
        self.register_buffer("sinusoids", sinusoids(settings.positions, settings.width), persistent=False)
        self.output_bias = nn.Parameter(torch.zeros(len(self.embedding.weight))) if settings.output_bias else None
        self.dropout = Dropout(settings.dropout)
        encoder = [EncoderLayer(settings) for _ in range(settings.encoder_layers)]
        decoder = [DecoderLayer(settings) for _ in range(settings.decoder_layers)]
        self.encoder: Sequence[EncoderLayer] = nn.ModuleList(encoder)  # type: ignore[assignment]
        self.decoder: Sequence[DecoderLayer] = nn.ModuleList(decoder)  # type: ignore[assignment]
        last_norm = nn.LayerNorm if settings.norm == "pre" else nn.Identity
        self.encoder_norm, self.decoder_norm = last_norm(settings.width), last_norm(settings.width)
        if settings.initial_deviation:
            for name, weight in self.named_parameters():
                if weight.ndim == 2:
                    nn.init.normal_(weight, std=settings.initial_deviation)
                elif name.endswith("bias"):
                    nn.init.zeros_(weight)
        elif isinstance(self.decoder_norm, nn.LayerNorm):
            # With one table for input and output, a new network would predict its own input with great confidence.
            self.decoder_norm.weight.data[::2] = -1

    def output_table(self, to: int) -> Tensor:
        """A bias is one more column, which meets a constant at the end of each state."""
        table = super().output_table(to)
        return (
            table
            if self.output_bias is None
            else torch.cat([table, self.output_bias[self.languages[to].pieces, None]], 1)
        )

    def _embed(self, tokens: Tensor, position: int) -> Tensor:
        places = self.sinusoids[position : position + tokens.shape[1]]
        return self.dropout(torch.add(places, self.embedding(tokens), alpha=self.scale))

    def encode(self, source: Tensor) -> State:
        states, bias = self._embed(source, 0), padding_bias(source)[:, None, None]
        for layer in self.encoder:
            states = layer.feed_forward(layer.self_attention(states, bias)[0])
        states = self.encoder_norm(states)
        memory = {"bias": bias}
        for i, reader in enumerate(self.decoder):
            memory[f"keys{i}"], memory[f"values{i}"] = reader.source_attention.remember(states)
        return State(memory)

    def decode(self, state: State, inputs: Tensor) -> tuple[Tensor, State]:
        length, end = inputs.shape[1], state.position + inputs.shape[1]
        future = (
            torch.full((length, end), -torch.inf, device=self.device).triu(end - length + 1) if length > 1 else None
        )
        states, past = self._embed(inputs, state.position), {}
        for i, layer in enumerate(self.decoder):
            keys, values = f"keys{i}", f"values{i}"
            earlier = (state.past[keys], state.past[values]) if state.past else ()
            states, past[keys], past[values] = layer.self_attention(states, future, earlier)
            states = layer.source_attention(states, state.source[keys], state.source[values], state.source["bias"])
            states = layer.feed_forward(states)
        states = self.decoder_norm(states)
        if self.output_bias is not None:
            states = functional.pad(states, (0, 1), value=1.0)
        return states, State(state.source, past, end)
