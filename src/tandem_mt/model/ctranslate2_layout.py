"""One direction of a Transformer, written as a CTranslate2 model."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from ctranslate2.specs import Activation, TransformerSpec
from ctranslate2.specs.model_spec import visit_spec
from torch import Tensor, nn

from tandem_mt.model.folder import ModelFolder
from tandem_mt.model.weights import load_generator
from tandem_mt.networks.settings import TransformerSettings
from tandem_mt.networks.transformer import EncoderLayer, Transformer
from tandem_mt.vocab.reserved import EOS, UNK

_NEVER = -1e9
_LARGEST_INT8 = 63  # With the full 127, sums of products overflow on CPUs without VNNI.


@torch.no_grad()
def write_ctranslate2(folder: ModelFolder, to: int, out: Path, precision: str) -> None:
    generator, settings = load_generator(folder, to), folder.blueprint.description.network
    assert isinstance(generator, Transformer) and isinstance(settings, TransformerSettings)
    spec = TransformerSpec.from_config(
        (settings.encoder_layers, settings.decoder_layers),
        settings.heads,
        pre_norm=settings.norm == "pre",
        activation={"relu": Activation.RELU, "gelu": Activation.GELU, "swish": Activation.SWISH}[settings.activation],
    )
    _fill_layers(spec, generator)

    # The target vocabulary is the language's output pieces, and two that CTranslate2 must know but never write.
    language, pieces = generator.languages[to], folder.blueprint.vocabulary.pieces
    unwritten = [i for i in (language.start, UNK) if language.columns[i] < 0]
    targets = language.pieces.tolist() + unwritten
    table = generator.embedding.weight
    spec.encoder.embeddings[0].weight = _array(table)
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = _array(table[targets])
    bias = torch.zeros(len(targets)) if generator.output_bias is None else generator.output_bias[targets]
    bias[len(language.pieces) :] = _NEVER
    spec.decoder.projection.bias = _array(bias)
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary([pieces[i] for i in targets])

    spec.config.add_source_eos = True
    spec.config.bos_token = spec.config.decoder_start_token = pieces[language.start]
    spec.config.eos_token, spec.config.unk_token = pieces[EOS], pieces[UNK]
    spec.config.layer_norm_epsilon = generator.encoder[0].feed_forward.norm.eps
    if precision == "int8":
        visit_spec(spec, _quantise)
    spec.validate()
    spec.optimize()
    spec.save(str(out))


def _quantise(spec: Any, path: str, weight: Any) -> None:
    if path.endswith("/weight"):
        spec.weight_scale = _LARGEST_INT8 / np.abs(weight).max(axis=1).clip(min=1e-8)
        spec.weight = np.rint(weight * spec.weight_scale[:, None]).astype(np.int8)


def _fill_layers(spec: Any, generator: Transformer) -> None:
    for side, last_norm in ((spec.encoder, generator.encoder_norm), (spec.decoder, generator.decoder_norm)):
        side.scale_embeddings = generator.scale != 1
        side.position_encodings.encodings = _array(generator.sinusoids)  # Its own sinusoids differ from Marian's.
        if isinstance(last_norm, nn.LayerNorm):
            _fill_norm(side.layer_norm, last_norm)
    for theirs, ours in zip(spec.encoder.layer, generator.encoder, strict=True):
        _fill_common(theirs, ours)
    for theirs, layer in zip(spec.decoder.layer, generator.decoder, strict=True):
        _fill_common(theirs, layer)
        attention = layer.source_attention
        _fill_norm(theirs.attention.layer_norm, attention.norm)
        _fill_linears(theirs.attention.linear, attention.query, attention.key_value, attention.output)


def _fill_common(theirs: Any, ours: EncoderLayer) -> None:
    _fill_norm(theirs.self_attention.layer_norm, ours.self_attention.norm)
    _fill_linears(theirs.self_attention.linear, ours.self_attention.query_key_value, ours.self_attention.output)
    _fill_norm(theirs.ffn.layer_norm, ours.feed_forward.norm)
    _fill_linears([theirs.ffn.linear_0, theirs.ffn.linear_1], ours.feed_forward.expand, ours.feed_forward.output)


def _fill_linears(theirs: list[Any], *ours: nn.Linear) -> None:
    for spec, linear in zip(theirs, ours, strict=True):
        spec.weight = _array(linear.weight)
        if linear.bias is not None:
            spec.bias = _array(linear.bias)


def _fill_norm(spec: Any, norm: nn.LayerNorm) -> None:
    spec.gamma, spec.beta = _array(norm.weight), _array(norm.bias)


def _array(tensor: Tensor) -> Any:
    return tensor.detach().numpy().copy()
