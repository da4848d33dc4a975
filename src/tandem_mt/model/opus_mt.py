"""An OPUS-MT model, which is Marian in transformers' layout, rewritten as a Tandem folder."""

import json
import pickle
import random
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from tandem_mt.corpus.casing import Casing
from tandem_mt.corpus.language_id import LanguageGuesser
from tandem_mt.errors import UserError
from tandem_mt.model.folder import Blueprint, DecodingSettings, Description, Standing, reason_for
from tandem_mt.model.marian_layout import OUTPUT_BIAS, TABLE, our_layer_weights, our_settings
from tandem_mt.model.profile import LanguageProfile, TextProfile
from tandem_mt.model.weights import new_generator, save_weights
from tandem_mt.networks.transformer import Transformer
from tandem_mt.vocab.marian import MarianSubwords
from tandem_mt.vocab.reserved import EOS, RESERVED, RESERVED_PIECES, STARTS, UNK
from tandem_mt.vocab.vocabulary import Vocabulary, VocabularySettings

_SENTENCE_PIECES = 20
_LONG_SENTENCE = 150
_UNUSED_BIAS = -30.0  # Of our reserved pieces, which it has no use for


def convert(source: Path, name: str, out: Path) -> None:
    try:
        _convert(source, name, out)
    except FileNotFoundError as error:
        raise UserError(f"{name} is not a whole OPUS-MT model: {error}. See docs/models.md.") from error
    except (ValueError, LookupError, TypeError, RuntimeError, SafetensorError, pickle.PickleError) as error:
        raise UserError(f"{name} cannot be read as an OPUS-MT model: {reason_for(error)}.") from error


def _convert(source: Path, name: str, out: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    if config.get("model_type") != "marian":
        raise ValueError(f"its model_type is {config.get('model_type')}, not marian")
    ids, tokenizer = (json.loads((source / file).read_bytes()) for file in ("vocab.json", "tokenizer_config.json"))
    if tokenizer.get("separate_vocabs") or not config.get("share_encoder_decoder_embeddings", True):
        raise ValueError("its two languages have separate tables")
    if sum(bool(re.fullmatch(">>.*<<", piece)) for piece in ids) > 1:
        raise ValueError("it writes several languages, chosen by a tag")

    pieces = [piece for piece in sorted(ids, key=ids.get) if piece not in RESERVED_PIECES]
    segmenters = [MarianSubwords.of((source / f"{side}.spm").read_bytes(), pieces) for side in ("source", "target")]
    description = Description(
        languages=_languages(name, tokenizer),
        targets=[1],
        vocabulary=VocabularySettings(kind="marian", size=max(700, RESERVED + len(pieces))),
        network=our_settings(config),
        decoding=DecodingSettings(beam=config.get("num_beams") or 4),
    )
    texts = [_typical_text(segmenter) for segmenter in segmenters]
    first, second = map(_profile, segmenters, texts)
    profile = TextProfile(languages=(first, second), guesser=LanguageGuesser.learn(texts).to_json())
    blueprint = Blueprint(description, Vocabulary(description.vocabulary, segmenters), profile)

    rows = torch.tensor([ids.get(piece, config["pad_token_id"]) for piece in blueprint.vocabulary.pieces])
    rows[list(STARTS)] = config["decoder_start_token_id"]
    generator = new_generator(blueprint)
    assert isinstance(generator, Transformer)
    generator.load_state_dict(_our_weights(generator, _read_weights(source), rows))
    blueprint.write(out)
    save_weights(out, [generator.state_dict()], Standing(stage="published", step=0))


def _read_weights(source: Path) -> Mapping[str, Tensor]:
    if (source / "pytorch_model.bin").exists() and not (source / "model.safetensors").exists():
        return torch.load(source / "pytorch_model.bin", map_location="cpu", weights_only=True)  # Runs no code.
    return load_file(source / "model.safetensors")


def _our_weights(generator: Transformer, theirs: Mapping[str, Tensor], rows: Tensor) -> dict[str, Tensor]:
    """`rows` has their id for each of ours. The table is stored under any one of its tied names."""
    tied = TABLE, "model.encoder.embed_tokens.weight", "model.decoder.embed_tokens.weight"
    table = next((theirs[name] for name in tied if name in theirs), None)
    table = theirs["lm_head.weight"] if table is None else table
    bias = theirs.get(OUTPUT_BIAS, torch.zeros(1, len(table)))[0, rows]
    bias[UNK + 1 : RESERVED] = _UNUSED_BIAS
    return our_layer_weights(generator, theirs) | {"embedding.weight": table[rows], "output_bias": bias}


def _languages(name: str, tokenizer: Mapping[str, Any]) -> tuple[str, str]:
    """The name has the usual codes, where the tokenizer may have `zho` and `eng`."""
    named = re.fullmatch(r"opus-mt-(?:tc-\w+-)?([a-z]{2,3})-([a-z]{2,3})", name)
    return (named[1], named[2]) if named else (tokenizer["source_lang"], tokenizer["target_lang"])


def _typical_text(segmenter: MarianSubwords) -> list[str]:
    """The training text is not to be had. Pieces drawn by Zipf's law have its spelling, casing and density."""
    ids, rng = segmenter.own_ids, random.Random(0)
    drawn = rng.choices(ids, [1 / (rank + 3) for rank in range(len(ids))], k=5000 * _SENTENCE_PIECES)
    sentences = (segmenter.decode(drawn[i : i + _SENTENCE_PIECES]) for i in range(0, len(drawn), _SENTENCE_PIECES))
    return [sentence[:1].upper() + sentence[1:] for sentence in sentences]


def _profile(segmenter: MarianSubwords, text: list[str]) -> LanguageProfile:
    # Asked of the segmenter, since it also reads characters that its normaliser folds into known ones.
    candidates = [character for character in map(chr, range(0x10000)) if character.isprintable()]
    known = [
        character for character, ids in zip(candidates, segmenter.encode(candidates), strict=True) if UNK not in ids
    ]
    return LanguageProfile(
        characters="".join(known),
        entities=[],
        casing=Casing.learn(text).to_json(),
        mean_characters=sum(map(len, text)) / len(text),
        mean_pieces=_SENTENCE_PIECES,
        long_sentence=_LONG_SENTENCE,
        outputs=[EOS, UNK, *range(RESERVED, len(segmenter.pieces))],
    )
