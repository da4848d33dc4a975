"""A folder for transformers' Auto classes: Marian if the network is post-norm, and Pegasus if it is pre-norm."""

import json
import warnings
from pathlib import Path

import torch
from safetensors.torch import save

from tandem_mt.extras import needing_extra
from tandem_mt.model.folder import ModelFolder
from tandem_mt.model.marian_layout import OUTPUT_BIAS, their_config, their_weights
from tandem_mt.model.weights import load_generator
from tandem_mt.networks.settings import TransformerSettings
from tandem_mt.networks.transformer import Transformer
from tandem_mt.vocab.reserved import EOS, PAD

with needing_extra("transformers"):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

USAGE = """
```python
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

tokenizer, model = AutoTokenizer.from_pretrained("."), AutoModelForSeq2SeqLM.from_pretrained(".")
output = model.generate(**tokenizer(["One sentence."], return_tensors="pt", padding=True))
print(tokenizer.batch_decode(output, skip_special_tokens=True)[0])
```
"""
_CLASSES = {"post": ("marian", "MarianMTModel"), "pre": ("pegasus", "PegasusForConditionalGeneration")}
_NEVER = -1e4  # Still finite in float16


@torch.no_grad()
def write(folder: ModelFolder, to: int, out: Path, precision: str, card: str) -> None:
    description, vocabulary = folder.blueprint.description, folder.blueprint.vocabulary
    generator, network = load_generator(folder, to), description.network
    assert isinstance(generator, Transformer) and isinstance(network, TransformerSettings)
    bias, written = torch.full((1, vocabulary.size), _NEVER), generator.languages[to].pieces
    bias[0, written] = 0.0 if generator.output_bias is None else generator.output_bias[written]
    weights = their_weights(generator) | {OUTPUT_BIAS: bias}
    if network.norm == "pre":  # Pegasus, unlike Marian, expects its sinusoids in the file.
        weights |= {
            f"model.{side}.embed_positions.weight": generator.sinusoids.clone() for side in ("encoder", "decoder")
        }

    model_type, architecture = _CLASSES[network.norm]
    tokens = {"pad_token_id": PAD, "eos_token_id": EOS, "decoder_start_token_id": vocabulary.start(to)}
    documents = {
        "config.json": their_config(network)
        | tokens
        | {"model_type": model_type, "architectures": [architecture], "tokenizer_class": "MarianTokenizer"}
        | {"vocab_size": vocabulary.size, "forced_eos_token_id": EOS, "dropout": network.dropout},
        "generation_config.json": tokens
        | {"num_beams": description.decoding.beam, "max_length": network.positions}
        # With these two, its search stops and ranks as ours does.
        | (
            {"length_penalty": description.decoding.length_penalty, "early_stopping": True}
            if description.decoding.beam > 1
            else {}
        ),
        "tokenizer_config.json": {
            "tokenizer_class": "MarianTokenizer",
            "source_lang": description.languages[1 - to],
            "target_lang": description.languages[to],
            "model_max_length": network.positions,
            "clean_up_tokenization_spaces": False,
        },
        "vocab.json": {piece: i for i, piece in enumerate(vocabulary.pieces)},
    }
    out.mkdir()
    for name, document in documents.items():
        (out / name).write_text(json.dumps(document, indent=2))
    (out / "model.safetensors").write_bytes(save(weights, {"format": "pt"}))
    (out / "source.spm").write_bytes(vocabulary.sentencepiece_model(1 - to))
    (out / "target.spm").write_bytes(vocabulary.sentencepiece_model(to))
    (out / "README.md").write_text(card, encoding="utf-8")


@torch.no_grad()
def log_probabilities(exported: Path, sources: list[str], outputs: list[list[str]]) -> list[float]:
    with warnings.catch_warnings(action="ignore"):  # It recommends sacremoses, which it does not use here.
        tokenizer, model = AutoTokenizer.from_pretrained(exported), AutoModelForSeq2SeqLM.from_pretrained(exported)
    found = []
    for source, pieces in zip(sources, outputs, strict=True):
        labels = torch.tensor([[*map(tokenizer.convert_tokens_to_ids, pieces), EOS]])
        logits = model(**tokenizer([source], return_tensors="pt"), labels=labels).logits
        found += logits.log_softmax(2).gather(2, labels[:, :, None]).flatten().tolist()
    return found
