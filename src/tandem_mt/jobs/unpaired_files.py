"""What `tandem align` and `tandem lexicon` both begin with."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tandem_mt.corpus.languages import check_languages
from tandem_mt.corpus.lines import Pair
from tandem_mt.corpus.wordlist import read_word_list
from tandem_mt.files import PathLike, as_paths, atomic_writer, refuse_to_overwrite_inputs


@contextmanager
def seeds_and_output(
    languages: tuple[str, str], files: tuple[PathLike, PathLike], dictionary: PathLike | None, out: PathLike
) -> Iterator[tuple[list[Pair], BinaryIO]]:
    """The output is opened first, so that a wrong name is refused before the work."""
    check_languages(*languages)
    refuse_to_overwrite_inputs(Path(out), as_paths([*files, dictionary] if dictionary else files))
    seeds = read_word_list(Path(dictionary), languages) if dictionary else []
    with atomic_writer(Path(out)) as stream:
        yield seeds, stream
