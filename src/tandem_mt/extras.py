"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from tandem_mt.errors import UserError


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """To be put round the imports of an extra's libraries."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(
            f"This needs {error.name}, from the extra `{extra}`. In Tandem's folder, run: pip install '.[{extra}]'"
        ) from error
