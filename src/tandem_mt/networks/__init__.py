"""The generators, the discriminators, and search over one narrow interface."""

import os

# OpenMP's threads spin for long while they wait for each other. If another program holds a core, training then runs
# tens of times slower. A short spin costs nothing on an idle machine. It must be set before PyTorch loads.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
