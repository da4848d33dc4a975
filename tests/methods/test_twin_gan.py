from itertools import product

import pytest
import torch
from tiny import WORDS, random_batch, random_rows, tiny_generator

from tandem_mt.methods.discriminators import Discriminators, damaged, reward
from tandem_mt.methods.input_policies import mixing, scheduled, similarity
from tandem_mt.methods.method import Moment, Networks
from tandem_mt.methods.policy_gradient import Sampling, policy_loss
from tandem_mt.methods.twin_gan import TwinGan
from tandem_mt.networks.roll_out import Step
from tandem_mt.training.device import Device
from tandem_mt.training.learner import Learner, OptimizerSettings
from tandem_mt.vocab.reserved import EOS, PAD

both_networks = pytest.mark.parametrize("name", ["pre-norm", "dot"])


def networks_for(method, name="pre-norm"):
    generator = tiny_generator(name)
    return Networks([generator] * 2, method.new_discriminators(generator))


def flat_gradient(value, network):
    return torch.cat([part.flatten() for part in torch.autograd.grad(value, list(network.parameters()))])


@both_networks
def test_the_policy_gradient_agrees_with_the_exact_gradient(name):
    a, b = WORDS[:2]
    generator, source, temperature = tiny_generator(name, [a, b]), random_rows(1), 0.8

    def rewards_of(tokens):
        return 5 + 2.0 * (tokens == a).sum(1) - (tokens[:, 0] == b).float()

    endings = [(EOS, PAD, PAD), (a, EOS, PAD), (b, EOS, PAD)]
    everything = torch.tensor([*endings, *product([a, b], [a, b], [a, b, EOS])])
    states = generator.read(generator.encode(source.expand(len(everything), -1)), everything, 1)
    probabilities = (-generator.token_losses(states / temperature, everything, 1).sum(1)).exp()
    assert probabilities.sum().item() == pytest.approx(1, abs=1e-5)
    exact = flat_gradient(-(probabilities * rewards_of(everything)).sum(), generator)

    samples = Sampling(temperature=temperature).draw(generator, source.expand(6000, -1), 1, count=3, limit=3)
    estimate = flat_gradient(policy_loss(samples, rewards_of(samples.tokens)[:, None], 3), generator)
    assert (estimate - exact).norm() < 0.08 * exact.norm()


def test_looking_human_earns_more():
    logits = torch.tensor([-2.0, 0.0, 3.0])
    torch.testing.assert_close(reward(logits), -torch.log(1 - logits.sigmoid()))


def fed_share(chance, true=2):
    torch.manual_seed(0)
    rows = torch.arange(20_000)
    prefers_piece_3 = torch.tensor([0.0, 0.0, 0.0, 1.0]).expand(len(rows), 4)
    fed = mixing(torch.full((len(rows), 1), true), chance)(Step(0, rows, prefers_piece_3, torch.arange(4)))
    return (fed == 3).float().mean().item()


@pytest.mark.parametrize("cosine", [-0.6, 0.0, 0.3, 0.9])
def test_similarity_selection_feeds_the_prediction_at_the_rate_of_the_rectified_cosine(cosine):
    embeddings = torch.tensor([[1, 1], [1, 1], [2, 0], [3 * cosine, 3 * (1 - cosine**2) ** 0.5]])
    assert fed_share(similarity(embeddings)) == pytest.approx(max(0, cosine), abs=0.01)


def test_scheduled_sampling_feeds_more_predictions_as_the_stage_goes_on():
    assert [fed_share(scheduled(progress)) for progress in (0, 0.5, 1)] == pytest.approx([0, 0.5, 1], abs=0.015)
    assert fed_share(scheduled(1), true=EOS) == 0


@both_networks
@pytest.mark.parametrize("inputs", ["similarity", "scheduled", "teacher"])
def test_generator_1_is_fed_as_many_tokens_as_the_reference_has(name, inputs):
    batch = random_batch(40)
    fed = TwinGan(inputs=inputs).first_inputs(tiny_generator(name), batch, Moment(0, 0.5))
    assert torch.equal(fed == PAD, batch.target == PAD)
    assert torch.equal(fed, batch.target) == (inputs == "teacher")


@both_networks
@pytest.mark.parametrize(
    ("loss_name", "changed"), [("states", "generator"), ("policy", "generator"), ("d_h", "d_h"), ("d_s", "d_s")]
)
@pytest.mark.parametrize("by_token", [False, True])
def test_each_loss_changes_its_own_network_and_no_other(name, loss_name, changed, by_token):
    method = TwinGan(first_share=0, sampled_share=1, by_token=by_token, hard_negatives=False)
    networks = networks_for(method, name)
    settings, device = OptimizerSettings(weight_decay=0), Device(torch.device("cpu"), torch.float32)
    named = {"generator": networks.generators[1], **networks.discriminators}
    learners = {key: Learner(network, settings, device) for key, network in named.items()}
    before = {key: torch.nn.utils.parameters_to_vector(network.parameters()) for key, network in named.items()}

    (loss,) = (loss for loss in method.losses(random_batch(), networks, Moment(0, 0)) if loss.name == loss_name)
    next(learner for learner in learners.values() if learner.network is loss.trains).accumulate(loss.value)
    with_gradient = {key for key, network in named.items() if any(w.grad is not None for w in network.parameters())}
    assert with_gradient == {changed}
    learners[changed].step(0.01, 0)
    after = {key: torch.nn.utils.parameters_to_vector(network.parameters()) for key, network in named.items()}
    assert {key for key in named if not torch.equal(before[key], after[key])} == {changed}


def test_the_generators_take_half_the_batches_each_and_the_discriminators_one_in_ten():
    method = TwinGan()
    networks = networks_for(method)
    updates = [{loss.name for loss in method.losses(random_batch(4), networks, Moment(i, 0))} for i in range(100)]
    assert all("likelihood" in names for names in updates)
    assert sum("policy" in names for names in updates) == 50
    assert [i for i, names in enumerate(updates) if names & {"d_s", "d_h"}] == list(range(0, 100, 10))


def test_d_h_is_at_chance_when_both_generators_get_the_same_inputs():
    method = Discriminators(d_s=False, inputs="teacher", temperature=1e-6)
    networks = networks_for(method)
    generator, batch = networks.generators[1].train(), random_batch(30)
    own_output = batch._replace(target=method.second_samples(generator, batch, 1).tokens)
    optimizer = torch.optim.Adam(networks.discriminators["d_h"].parameters(), 0.01)
    for _ in range(15):
        loss, _ = method.losses(own_output, networks, Moment(0, 0))
        optimizer.zero_grad()
        loss.value.backward()
        optimizer.step()
    assert loss.value.item() >= 2 * torch.tensor(2.0).log().item() - 1e-4


def test_hard_negatives_are_mismatched_truncated_and_repetitive():
    target = torch.tensor([[20, 21, 22, EOS, PAD], [23, 24, 25, 26, EOS], [27, 28, 29, 30, EOS]])
    assert damaged(target).tolist() == [[27, 28, 29, 30, EOS], [23, 24, EOS, PAD, PAD], [27, 28, 27, 28, EOS]]
