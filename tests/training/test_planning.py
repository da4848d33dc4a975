import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tandem_mt.errors import UserError
from tandem_mt.training.batches import BatchSettings, Examples, Feed
from tandem_mt.training.budget import Budget, parse_duration
from tandem_mt.training.device import Device
from tandem_mt.training.dial import Dial
from tandem_mt.training.muon import orthogonalised
from tandem_mt.training.recipe import BUILT_IN, Recipe, checked, laid_over, read_recipe
from tandem_mt.training.run_folder import RunFolder
from tandem_mt.training.schedule import Schedule
from tandem_mt.training.sentences import Sentences
from tandem_mt.training.state import Position
from tandem_mt.vocab.reserved import EOS, RESERVED

CPU = Device(torch.device("cpu"), torch.float32)


def dialled(pieces, seconds, name="mle", settings=None):
    asked = read_recipe(name, settings or {})
    dial = Dial(pieces, 16, 100, CPU, checked(asked))
    return checked(laid_over(dial.choose(Budget(amount=seconds, unit="seconds")), asked))


def test_the_dial_grows_with_the_budget_and_regularises_small_corpora():
    assert dialled(1e7, 60).network.width < dialled(1e7, 36_000).network.width > dialled(1e3, 36_000).network.width
    assert dialled(1e7, 60).network.dropout == 0 < dialled(1e4, 60).network.dropout
    assert dialled(1e4, 600).vocabulary.size < dialled(1e7, 600).vocabulary.size


def test_faster_training_does_not_buy_more_validation_than_python_can_score():
    budget, asked = Budget(amount=60, unit="seconds"), checked(read_recipe("mle", {}))
    gpu = Device(torch.device("cuda"), torch.bfloat16)
    plan = Dial(1e6, 16, 100, gpu, asked).plan_validation(dialled(1e6, 60), budget)
    assert plan.times * plan.sentences < 4000


@given(st.integers(4, 10**10), st.integers(1, 10**7), st.sampled_from(list(BUILT_IN)))
def test_the_dial_always_gives_a_valid_recipe_that_can_be_stored(pieces, seconds, name):
    recipe = dialled(pieces, seconds, name)
    assert Recipe.model_validate_json(recipe.model_dump_json()).model_dump() == recipe.model_dump()


def test_a_recipe_extends_a_built_in_one(tmp_path):
    (file := tmp_path / "mine.toml").write_text('extends = "cycle-gan"\nstages.cycle.share = 7\n')
    for built_in in ("mining", "cycle"):
        (tmp_path / f"{built_in}.py").write_text(
            "raise AssertionError('a built-in method must not be looked for here')"
        )
    stages = checked(read_recipe(file, {"stages.mining.insist": True})).stages
    assert list(stages) == ["lexicon", "mining", "warm-start", "cycle", "adversarial"]
    assert (stages["cycle"].share, stages["cycle"].method, stages["mining"].work.insist) == (7, "cycle", True)
    file.write_text(f'extends = "{file}"')
    with pytest.raises(UserError, match="not one of"):
        read_recipe(file, {})


def test_a_later_sitting_validates_on_as_many_sentences_until_the_budget_is_spent(tmp_path, trained):
    def sitting():
        run = RunFolder(tmp_path / "m")
        run.record = run.read_record()
        return run

    shutil.copytree(trained.folder.path, tmp_path / "m")
    assert [sitting().validation_sentences(planned) for planned in (200, 300)] == [200, 200]
    sitting().finish(sitting().record.finished)
    assert sitting().validation_sentences(300) == 300


def test_the_dial_changes_nothing_that_a_paper_states():
    short, long = (dialled(1e6, seconds, "twin-gan-paper") for seconds in (10, 100_000))
    assert (short.vocabulary, short.network, short.optimizer) == (long.vocabulary, long.network, long.optimizer)
    assert (short.network.width, short.network.hidden, short.batches.sentences) == (512, 1000, 100)


@pytest.mark.parametrize(("text", "seconds"), [("90s", 90), ("10m", 600), ("1.5h", 5400), ("1h 30min", 5400)])
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


def test_a_stage_in_time_ends_with_its_share_of_what_is_left():
    stages, now = checked(read_recipe("twin-gan", {})).stages, [0.0]
    schedule = Schedule(stages, Budget(amount=600, unit="seconds"), 0, 2, lambda: now[0])
    now[0] = 95 + stages["likelihood"].share * 500
    assert schedule.progress(Position(update=1, stage_started=95), closing_seconds=5) == pytest.approx(1)
    now[0] = 595
    assert schedule.progress(Position(stage=2, update=1, stage_started=470), closing_seconds=5) == pytest.approx(1)


def test_a_stage_may_ask_for_its_own_number_of_validations():
    stages = checked(read_recipe("twin-gan", {"stages.twin.validations": 5})).stages
    schedule = Schedule(stages, Budget(amount=600, unit="steps"), 0, 4, lambda: 0.0)
    assert [schedule.validations_due(stage, 0.99) for stage in stages.values()] == [2, 0, 4]


@given(st.lists(st.integers(1, 70), min_size=1, max_size=60), st.integers(1, 300), st.integers(5, 80))
def test_an_epoch_gives_each_example_once_within_the_batch_size(lengths, tokens, window):
    ids = np.concatenate([[RESERVED + i] * length + [EOS] for i, length in enumerate(lengths)])
    feed = Feed(
        Examples(len(lengths), Sentences.of(ids).take, None, 1, window=window), BatchSettings(tokens=tokens), None, [0]
    )
    given_out = []
    while len(given_out) < len(lengths):
        target = feed.next_batch(CPU.place).target
        assert target.numel() <= tokens or len(target) == 1
        assert ((target == EOS).sum(1) == 1).all()
        given_out += (target[:, 0] - RESERVED).tolist()
    assert sorted(given_out) == list(range(len(lengths)))


@pytest.mark.parametrize("shape", [(2, 16, 48), (2, 48, 16)])
def test_muon_evens_out_singular_values(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    uneven = (left * torch.logspace(0, -1.3, 16)) @ right
    values = (left.mT @ orthogonalised(uneven) @ right.mT).diagonal(dim1=1, dim2=2)
    assert 0.5 < values.min() < values.max() < 1.3


@pytest.mark.parametrize("teachers_seconds", [60, 600, 36_000])
def test_a_student_is_smaller_than_its_teacher_however_long_it_trains(teachers_seconds):
    teacher = dialled(1e7, teachers_seconds).network
    dial = Dial(1e8, 16, 100, CPU, checked(read_recipe("mle", {})), teacher)
    student = dial.choose(Budget(amount=1e6, unit="seconds"))["network"]
    assert student["width"] * student["feed_forward"] < teacher.width * teacher.feed_forward
