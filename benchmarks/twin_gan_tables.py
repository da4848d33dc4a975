"""Twin-GAN's Tables 1 to 3 at our scale, with the controls that the paper lacks.

It prints Markdown, and draws each table in the runs folder.

iwslt14-lstm, chinese-lstm: the paper's arms for that pair, on its kind of network, at their last update.
multi30k-lstm, multi30k-10m: Twin-GAN against continued likelihood, from those models of quality.py, at the best
checkpoint.
"""

from argparse import Namespace
from pathlib import Path

from arms import Arm, compare
from cases import Case, part, settings
from harness import options, write_lines
from quality import CASES

from tandem_mt.corpus.lines import read_lines


def twin(seeds: int = 1, also: str = "", **changes: object) -> Arm:
    """`changes` hold for the discriminators' warm-up too."""
    both = {f"stages.{stage}.{key}": value for stage in ("warm-up", "twin") for key, value in changes.items()}
    return Arm(f"--recipe twin-gan{settings(both)} {also}", seeds, "twin")


def a_third_of_the_test_set(given: Namespace, case: Case) -> list[Path]:
    """With the whole, translating would take half as long as all the training."""
    return [write_lines(given.runs / file.stem, read_lines(file)[::3]) for file in part(given, case, "test")]


TWINS_RATE = "--set optimizer.fine_tuning=0.05"
ALL = {
    "Continued likelihood": Arm(f"--recipe mle {TWINS_RATE}", 3, "likelihood"),
    "Twin-GAN": twin(3),
    "Adversarial NMT": Arm(f"--recipe adversarial-nmt {TWINS_RATE}", stage="adversarial"),
    "With teacher forcing": twin(inputs="teacher"),
    "With scheduled sampling": twin(inputs="scheduled"),
    "Discriminators every 5 updates": twin(also="--set stages.twin.discriminator_interval=5"),
    "Half the learning rate": twin(also="--set optimizer.fine_tuning=0.025"),
    "With the published D_s": twin(also="--set stages.twin.policy_weight=1", by_token="false"),
    "Without D_h": twin(d_h="false"),
    "Without D_s": twin(d_s="false"),
    "A GLEU reward": Arm(f"--recipe {Path(__file__).with_name('gleu_reward.toml')}", stage="gleu"),
}
MAIN = {title: ALL[title]._replace(stage="") for title in ("Continued likelihood", "Twin-GAN")}
_GERMAN_ONLY = "With teacher forcing", "With scheduled sampling", "With the published D_s"
CHINESE = {title: arm._replace(seeds=1) for title, arm in ALL.items() if title not in _GERMAN_ONLY}
LSTM = "--set network.kind=lstm"
IWSLT14 = Case(
    f"--steps 3500 {LSTM}", corpus="iwslt14", scoring="--tokenised --lowercase", test=a_third_of_the_test_set
)
STUDIES = {
    "iwslt14-lstm": (IWSLT14, 120, ALL),
    "chinese-lstm": (Case(f"--steps 1600 {LSTM}", corpus="news-zh-en", languages=("zh", "en")), 120, CHINESE),
    "multi30k-lstm": (CASES["multi30k-lstm"], 150, MAIN),
    "multi30k-10m": (CASES["multi30k-10m"], 150, MAIN),
}

if __name__ == "__main__":
    given = options(__doc__, list(STUDIES))
    for name in given.cases:
        compare(given, name, *STUDIES[name])
