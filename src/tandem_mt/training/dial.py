"""The size dial: a network and its regularisation, from the corpus, the budget and the hardware."""

from typing import NamedTuple

from tandem_mt.corpus.language_id import even_sample
from tandem_mt.training.budget import Budget
from tandem_mt.training.corpus import Corpus
from tandem_mt.training.device import Device
from tandem_mt.training.recipe import Recipe, Table

_BYTES_PER_PIECE = 4.2


class Workload(NamedTuple):
    pieces: float  # Target pieces in one pass over the corpus, in all the directions trained
    sentence: float  # Pieces in a sentence
    characters: int  # Distinct ones


def measure(corpus: Corpus, directions: int) -> Workload:
    sentences = corpus.sentences(0) + corpus.sentences(1)
    text = "".join(sample := even_sample(sentences, 50_000))
    sentence = 1 + len(text.encode()) / len(sample) / _BYTES_PER_PIECE
    return Workload(sentence * len(sentences) * directions / 2, sentence, len(set(text)))


def default_budget(workload: Workload, device: Device) -> Budget:
    return Budget(amount=60, unit="seconds")


def choose(asked: Recipe, workload: Workload, budget: Budget, device: Device) -> Table:
    return {"network": {"positions": 512}}


class ValidationPlan(NamedTuple):
    times: int
    sentences: int


def plan_validation(recipe: Recipe, workload: Workload, budget: Budget, device: Device) -> ValidationPlan:
    return ValidationPlan(1, 1100)
