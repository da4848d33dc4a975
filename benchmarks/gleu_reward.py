"""Twin-GAN's control: the same policy gradient, with sentence GLEU against the reference in place of D_s."""

from collections.abc import Iterator

from tandem_mt.methods.agreement import gleu
from tandem_mt.methods.likelihood import Likelihood
from tandem_mt.methods.method import Batch, Loss, Moment, Networks
from tandem_mt.methods.policy_gradient import PolicyGradient
from tandem_mt.vocab.reserved import PAD


class GleuReward(Likelihood, PolicyGradient):
    def losses(self, batch: Batch, networks: Networks, moment: Moment) -> Iterator[Loss]:
        yield from super().losses(batch, networks, moment)
        if moment.update % 2 == 0:  # As often as generator 2
            generator = networks.generators[batch.to]
            sampled = self.sampled_rows(batch)
            limit = batch.target.shape[1] * 5 // 4 + 4
            samples = self.draw(generator, sampled.paired_source, batch.to, self.samples, limit)
            references = sampled.target.repeat_interleave(self.samples, 0)
            rewards = gleu(samples.tokens, references) * (references != PAD).sum(1)  # In tokens, as D_s's is
            yield from self.policy_losses(generator, samples, rewards[:, None], sampled.target)


METHOD = GleuReward
