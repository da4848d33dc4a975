"""CycleGN's pre-training (6.2): one network, H, rebuilds sentences of both languages from masked copies."""

from collections.abc import Iterator

from tandem_mt.methods.likelihood import Likelihood
from tandem_mt.methods.method import Batch, Loss, Moment, Networks
from tandem_mt.settings import Rate


class MaskedRebuilding(Likelihood):
    takes_pairs = False
    takes_text = True

    mask_source: Rate = 0.15

    def losses(self, batch: Batch, networks: Networks, moment: Moment) -> Iterator[Loss]:
        generator = networks.generators[batch.to]
        yield Loss("masked", self.likelihood(generator, batch.target, batch), generator)


METHOD = MaskedRebuilding
