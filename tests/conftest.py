import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    return Path(os.environ.get("TANDEM_DATA", Path(__file__).parents[2] / "shared" / "data"))
