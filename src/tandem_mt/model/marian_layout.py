"""A Transformer under the names of transformers' Marian (post-norm) and Pegasus (pre-norm), in both directions."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from tandem_mt.networks.settings import TransformerSettings
from tandem_mt.networks.transformer import Transformer

_PARTS = {
    "self_attention.query_key_value": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "self_attention.output": ["self_attn.out_proj"],
    "self_attention.norm": ["self_attn_layer_norm"],
    "source_attention.query": ["encoder_attn.q_proj"],
    "source_attention.key_value": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
    "source_attention.output": ["encoder_attn.out_proj"],
    "source_attention.norm": ["encoder_attn_layer_norm"],
    "feed_forward.expand": ["fc1"],
    "feed_forward.output": ["fc2"],
    "feed_forward.norm": ["final_layer_norm"],
}
_SETTINGS = {
    "width": ["d_model"],
    "encoder_layers": ["encoder_layers"],
    "decoder_layers": ["decoder_layers"],
    "heads": ["encoder_attention_heads", "decoder_attention_heads"],
    "feed_forward": ["encoder_ffn_dim", "decoder_ffn_dim"],
    "positions": ["max_position_embeddings"],
    "activation": ["activation_function"],
    "scale_embeddings": ["scale_embedding"],
}
TABLE, OUTPUT_BIAS = "model.shared.weight", "final_logits_bias"


def their_config(settings: TransformerSettings) -> dict[str, Any]:
    return {theirs: getattr(settings, ours) for ours, names in _SETTINGS.items() for theirs in names}


def our_settings(config: Mapping[str, Any]) -> TransformerSettings:
    """Of a Marian model."""
    for first, *others in _SETTINGS.values():
        if any(config[other] != config[first] for other in others):
            raise ValueError(f"{first} differs from {others[0]}")
    values = {ours: config[names[0]] for ours, names in _SETTINGS.items()}
    values["activation"] = values["activation"].replace("silu", "swish")
    return TransformerSettings(**values, norm="post", biases=True, output_bias=True)


def their_weights(generator: Transformer) -> dict[str, Tensor]:
    """They have biases everywhere, so any that we lack are zeros."""
    weights = {TABLE: generator.embedding.weight.detach()}
    for name, tensor in _layer_weights(generator).items():
        names = _their_names(name)
        for theirs, part in zip(names, tensor.chunk(len(names)), strict=True):
            weights[theirs] = part.clone()
            weights.setdefault(theirs.replace(".weight", ".bias"), torch.zeros(len(part)))
    return weights


def our_layer_weights(generator: Transformer, theirs: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """All that `generator` needs but the table and the output bias, whose rows follow the vocabulary."""
    return {name: torch.cat([theirs[part] for part in _their_names(name)]) for name in _layer_weights(generator)}


def _layer_weights(generator: Transformer) -> dict[str, Tensor]:
    return {name: tensor for name, tensor in generator.state_dict().items() if name.startswith(("encoder", "decoder"))}


def _their_names(ours: str) -> list[str]:
    side, *within, kind = ours.split(".")
    if not within:
        return [f"model.{side.removesuffix('_norm')}.layer_norm.{kind}"]
    layer, block, part = within
    return [f"model.{side}.layers.{layer}.{name}.{kind}" for name in _PARTS[f"{block}.{part}"]]
