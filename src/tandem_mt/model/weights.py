"""Generators from a blueprint, and their weights to and from a model folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from safetensors.torch import load_file, save
from torch import Tensor

from tandem_mt.files import write_atomically
from tandem_mt.model.folder import WEIGHTS, Blueprint, ModelFolder, Standing
from tandem_mt.networks.generator import Generator, OutputLanguage
from tandem_mt.networks.lstm import AttentionLstm
from tandem_mt.networks.transformer import Transformer


def new_generator(blueprint: Blueprint) -> Generator:
    settings, vocabulary = blueprint.description.network, blueprint.vocabulary
    languages = [
        OutputLanguage(vocabulary.start(i), language.outputs, vocabulary.size)
        for i, language in enumerate(blueprint.profile.languages)
    ]
    return Transformer(settings, languages) if settings.kind == "transformer" else AttentionLstm(settings, languages)


def save_weights(folder: Path, generators: Sequence[Mapping[str, Tensor]], standing: Standing) -> None:
    """`generators`: one that writes both languages, or one for each."""
    tensors = {f"{i}.{name}": weight.cpu() for i, weights in enumerate(generators) for name, weight in weights.items()}
    write_atomically(folder / WEIGHTS, save(tensors, {"standing": standing.model_dump_json()}))


def load_generators(folder: ModelFolder, blueprint: Blueprint | None = None) -> list[Generator]:
    """One that writes both languages, or one for each. `blueprint` may allow more output pieces than the folder's."""
    with folder.reading(WEIGHTS) as file:
        tensors = load_file(file)
        generators = []
        for prefix in ("0.", "1.") if "1.embedding.weight" in tensors else ("0.",):
            generator = new_generator(blueprint or folder.blueprint).eval()
            generator.load_state_dict({name[2:]: tensor for name, tensor in tensors.items() if name.startswith(prefix)})
            generators.append(generator)
    return generators


def load_generator(folder: ModelFolder, to: int) -> Generator:
    generators = load_generators(folder)
    return generators[to % len(generators)]
