"""Recipes: a vocabulary, a network and stages. `--set` lies over a TOML file, which lies over the dial's choices."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, PositiveFloat, SerializeAsAny, ValidationError, model_serializer, model_validator

from tandem_mt.corpus.lines import read_lines
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike
from tandem_mt.methods.cycle import Cycle
from tandem_mt.methods.method import Method, adopt_method, find_method
from tandem_mt.model.folder import DecodingSettings, ModelFolder
from tandem_mt.networks.settings import LstmSettings, NetworkSettings, TransformerSettings
from tandem_mt.settings import Settings, Share
from tandem_mt.training.batches import BatchSettings
from tandem_mt.training.corpus import DataSettings
from tandem_mt.training.data_stages import DATA_STAGES, DataStage, MinePairs
from tandem_mt.training.learner import OptimizerSettings
from tandem_mt.vocab.vocabulary import VocabularySettings

Table = dict[str, Any]
DataKind = Literal["pairs", "text", "word_by_word", "mined"]

BUILT_IN = {path.stem: path for path in sorted((Path(__file__).parent / "recipes").glob("*.toml"))}
_DISCRIMINATOR_OPTIMIZER = {
    "kind": "adamw",
    "learning_rate": 0.001,
    "weight_decay": 0,
    "warm_up": 0,
    "decay": 0,
    "averaging": 0,
}
# Weights that Adam has trained for days are usually fine-tuned by Adam, at a far lower rate than the dial's.
_PUBLISHED_MODEL_OPTIMIZER = {"kind": "adamw", "learning_rate": 0.0005, "fine_tuning": 0.1, "weight_decay": 0.0}


class Stage(Settings):
    """In a recipe, `method` is a name, and the method's own settings stand beside these."""

    method: str
    work: SerializeAsAny[Method | DataStage]
    share: PositiveFloat = Field(1.0, description="Of the budget, relative to the other stages")
    data: dict[DataKind, PositiveFloat] = Field({"pairs": 1.0}, min_length=1, description="Each example's weight")
    pretraining: bool = Field(False, description="Skipped when training starts from a trained model")
    fine_tuning: bool = Field(False, description="Runs at the optimiser's fine-tuning rate")
    decay: Share | None = Field(None, description="Overrides the optimiser's")
    validations: int | None = Field(None, ge=1, description="Evenly spaced. By default, as many as time allows.")
    writes: Literal[0, 1] | None = Field(None, description="Train only the direction into this language")
    two_generators: bool = Field(False, description="From here on, each direction has its own copy of the network")

    @model_validator(mode="before")
    @classmethod
    def _gather_work(cls, flat: Any) -> Any:
        if not isinstance(flat, dict):
            return flat
        own = {key: value for key, value in flat.items() if key in cls.model_fields}
        return own | {"work": work_of(flat).model_validate({key: flat[key] for key in flat.keys() - own})}

    @model_serializer(mode="wrap")
    def _spread_work(self, dump: Any) -> Table:
        flat = dump(self)
        del flat["work"]
        return flat | self.work.model_dump()

    @model_validator(mode="after")
    def _method_takes_the_data(self) -> Self:
        for kind in self.data if isinstance(self.work, Method) else ():
            assert isinstance(self.work, Method)
            if not (self.work.takes_text if kind == "text" else self.work.takes_pairs):
                raise ValueError(f"the method {self.method} cannot train on {kind}")
        return self

    @property
    def trains_generator(self) -> bool:
        return isinstance(self.work, Method) and self.work.trains_generator


class Recipe(Settings):
    vocabulary: VocabularySettings = VocabularySettings()
    network: NetworkSettings
    decoding: DecodingSettings = DecodingSettings()
    data: DataSettings = DataSettings()
    batches: BatchSettings = BatchSettings()
    optimizer: OptimizerSettings = OptimizerSettings()
    discriminator_optimizer: OptimizerSettings
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    keep_stages: bool = Field(False, description="Also save the model as each stage leaves it, under `stages/`")
    stages: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], Stage]

    @property
    def fitting_batches(self) -> BatchSettings:
        """`batches`, with no sentence longer than the network's positions."""
        return self.batches.model_copy(update={"max_length": min(self.batches.max_length, self.network.positions - 1)})

    @model_validator(mode="after")
    def _trains_a_generator(self) -> Self:
        if not any(stage.trains_generator for stage in self.stages.values()):
            raise ValueError("no stage trains the generator")
        return self


def stages_to_run(recipe: Recipe, known: Sequence[int], fine_tuning: bool) -> dict[str, Stage]:
    """`known` are the languages that the starting model can write already: none for a new one."""
    stages = {name: stage for name, stage in recipe.stages.items() if not (known and stage.pretraining)}
    if not any(stage.trains_generator for stage in stages.values()):
        stages = recipe.stages
    planned = {}
    for name, stage in stages.items():
        if known and isinstance(stage.work, MinePairs):  # A trained model is foothold enough.
            stage = stage.model_copy(update={"work": MinePairs(insist=True)})
        if len(known) == 1 and isinstance(stage.work, Cycle) and "way-back" not in planned:
            # A cycle through an untrained direction would teach the trained one to ignore its input.
            way_back = {"writes": 1 - known[0], "two_generators": True, "fine_tuning": False, "decay": 0}
            planned["way-back"] = stage.model_copy(update=way_back)
        planned[name] = stage.model_copy(update={"fine_tuning": True}) if fine_tuning else stage
    return planned


def work_of(stage: Table) -> type[Method | DataStage]:
    name = str(stage.get("method"))
    if work := DATA_STAGES.get(name) or find_method(name):
        return work
    raise ValueError(f"there is no method {name!r}; give one of docs/recipes.md, or put {name}.py beside the recipe")


def read_recipe(name: PathLike, settings: Mapping[str, Any]) -> Table:
    """A built-in recipe or a user's file, with `settings` such as `{"network.width": 128}` laid over it."""
    path = BUILT_IN.get(str(name), Path(name))
    if not path.suffix and not path.exists():
        raise UserError(f"There is no recipe {str(name)!r}. Give a TOML file or one of: {', '.join(BUILT_IN)}.")
    recipe = _read_toml(path)
    stages = recipe.get("stages", {})
    for key, value in settings.items():
        parts = key.split(".")
        if parts[0] == "stages" and parts[1:] and parts[1] not in stages:
            raise UserError(f"Cannot set {key}: the recipe {name} has the stages {', '.join(map(str, stages))}.")
        for part in reversed(parts):
            value = {part: value}
        recipe = laid_over(recipe, value)
    for stage in recipe["stages"].values() if isinstance(recipe.get("stages"), dict) else ():
        method = str(stage.get("method")) if isinstance(stage, dict) else ""
        if method.isidentifier() and method not in DATA_STAGES:
            adopt_method(path.with_name(f"{method}.py"))
    return recipe


def _read_toml(path: Path) -> Table:
    try:
        recipe = tomllib.loads("\n".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from error
    if "extends" not in recipe:
        return recipe
    if (base := str(recipe.pop("extends"))) not in BUILT_IN:
        raise UserError(f"{path} extends {base!r}, which is not one of: {', '.join(BUILT_IN)}.")
    return laid_over(_read_toml(BUILT_IN[base]), recipe)


def shaped_like(parent: ModelFolder, asked: Table, settings: Mapping[str, Any]) -> Table:
    """A run with --init has its parent's vocabulary and network, all but the dropout, whatever the recipe's are."""
    shape = parent.blueprint.description.model_dump(include={"vocabulary", "network"}, exclude={"network": {"dropout"}})
    for key, value in settings.items():
        group, _, name = key.partition(".")
        if group in shape and key != "network.dropout" and shape[group].get(name) != value:
            raise UserError(f"--init takes the {group} of {parent.path} as it is, so {key} cannot be set to {value}.")
    if "dropout" in asked.get("network", {}):
        shape["network"]["dropout"] = asked["network"]["dropout"]
    below = {"optimizer": _PUBLISHED_MODEL_OPTIMIZER} if shape["vocabulary"]["kind"] == "marian" else {}
    return laid_over(below, asked) | shape


def laid_over(below: Table, above: Table) -> Table:
    merged = dict(below)
    for key, value in above.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = laid_over(merged[key], value) if both_tables else value
    return merged


def checked(table: Table) -> Recipe:
    defaults = {"network": {"kind": "transformer"}, "discriminator_optimizer": _DISCRIMINATOR_OPTIMIZER}
    try:
        return Recipe.model_validate(laid_over(defaults, table))
    except ValidationError as error:
        first = error.errors()[0]
        path = [str(part) for part in first["loc"] if part not in ("transformer", "lstm")]
        if first["type"] != "extra_forbidden":
            reason = first["msg"].removeprefix("Value error, ")
            raise UserError(f"The setting {'.'.join(path) or 'stages'} is wrong: {reason}.") from error
        key, known = ".".join(path), list(_known_keys(table))
        nearest = [name for name in known if name.endswith("." + path[-1])] or difflib.get_close_matches(key, known, 1)
        hint = f"Did you mean {nearest[0]}?" if nearest else "docs/recipes.md lists the settings."
        raise UserError(f"There is no setting {key} in this recipe. {hint}") from error


def _known_keys(table: Table) -> Iterator[str]:
    for group, field in Recipe.model_fields.items():
        kind: Any = field.annotation
        if group == "network":
            kind = LstmSettings if table.get("network", {}).get("kind") == "lstm" else TransformerSettings
        is_group = isinstance(kind, type) and issubclass(kind, BaseModel)
        yield from (f"{group}.{key}" for key in kind.model_fields) if is_group else [group]
    stages = table.get("stages")
    for name, stage in stages.items() if isinstance(stages, dict) else ():
        yield from (f"stages.{name}.{key}" for key in Stage.model_fields if key != "work")
        with_method = isinstance(stage, dict) and find_method(str(stage.get("method")))
        yield from (f"stages.{name}.{key}" for key in (with_method.model_fields if with_method else ()))
