"""A post-norm Transformer's weights under the names of transformers' `MarianMTModel`."""

_NAMES = {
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


def marian_weights(generator):
    weights = generator.state_dict()
    renamed = {"model.shared.weight": weights.pop("embedding.weight")}
    for name, tensor in weights.items():
        side, layer, block, part, kind = name.split(".")
        theirs = _NAMES[f"{block}.{part}"]
        for their_name, piece in zip(theirs, tensor.chunk(len(theirs)), strict=True):
            renamed[f"model.{side}.layers.{layer}.{their_name}.{kind}"] = piece
    return renamed
