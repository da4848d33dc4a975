"""`tandem evaluate`: models and finished outputs, scored on one test set beside the copied source."""

import logging
import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean

from tandem_mt.corpus.evaluation_sets import EvaluationSet, read_test_set
from tandem_mt.corpus.language_id import LanguageGuesser
from tandem_mt.corpus.lines import read_lines
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike, as_paths, atomic_writer, refuse_to_overwrite_inputs
from tandem_mt.metrics.comet import Comet
from tandem_mt.metrics.evaluation import Evaluation
from tandem_mt.metrics.scores import Scorer
from tandem_mt.model.seen import count_seen
from tandem_mt.translation.translator import Translator

log = logging.getLogger(__name__)

COPIED_SOURCE = "source copied"


def evaluate(
    *models: PathLike,
    parallel: Sequence[PathLike] = (),
    bitext: PathLike | None = None,
    references: Sequence[PathLike] = (),
    hyp: PathLike | Sequence[PathLike] = (),
    source_language: str | None = None,
    to: str | None = None,
    beam: int | None = None,
    lowercase: bool = False,
    tokenised: bool = False,
    comet: str | None = None,
    html: PathLike | None = None,
) -> Evaluation:
    """The arguments are those of `tandem evaluate`. `parallel` is the source file and then the reference."""
    judge = Comet(comet) if comet else None
    hypothesis_files = as_paths(hyp)
    if not models and not hypothesis_files:
        raise UserError("Give something to score: a model folder, or --hyp with a file of translations.")
    if bool(parallel) == bool(bitext):
        raise UserError("Give one test set: --parallel SOURCE REFERENCE, or --bitext FILE.")
    translators = [Translator.of(model) for model in models]
    if translators:
        source_language, to = translators[0].languages(to)
    elif bitext and not (source_language and to):
        raise UserError(f"Say which sides of {bitext} to use, as in: --from de --to en")
    files = as_paths(bitext or [*parallel, *references])
    test = read_test_set(files, (source_language or "", to or ""))
    if bitext:
        test.references.extend(_read_beside(Path(path), test, files[0]) for path in references)

    hypotheses = [_read_beside(path, test, files[0]) for path in hypothesis_files]
    for translator in translators:
        _refuse_swapped_files(translator, to, test, files[0])
    if html:
        refuse_to_overwrite_inputs(Path(html), [*files, *as_paths(references), *hypothesis_files])

    with atomic_writer(Path(html)) if html else nullcontext() as page:  # Opened first, to refuse a wrong name early
        outputs = [translator.translate(test.sources, to=to, beam=beam) for translator in translators]
        outputs += [*hypotheses, test.sources]
        names = [os.fspath(path) for path in (*models, *hypothesis_files, COPIED_SOURCE)]
        tallies = Scorer(test.references, lowercase=lowercase, tokenised=tokenised).tally(outputs)
        evaluation = Evaluation.of(names, tallies)
        for system, translator in zip(evaluation.systems, translators, strict=False):
            system.seen_in_training = _count_overlap(translator, test)
        if judge:
            evaluation.signatures["comet"] = judge.model
            comets = judge.score(test.sources, test.references[0], outputs)
            for system, values in zip(evaluation.systems, comets, strict=True):
                system.comet = fmean(values)
        if page:
            from tandem_mt.jobs.pages.comparison import comparison_page  # Only now: matplotlib is slow to import.

            page.write(comparison_page(evaluation, test, outputs, tallies).encode())
    return evaluation


def _read_beside(path: Path, test: EvaluationSet, test_file: Path) -> list[str]:
    lines = read_lines(path)
    if len(lines) != len(test.sources):
        raise UserError(
            f"{path} has {len(lines):,} lines but {test_file} has {len(test.sources):,}. Give one for each sentence."
        )
    return lines


def _refuse_swapped_files(translator: Translator, to: str | None, test: EvaluationSet, source_file: Path) -> None:
    guesser = LanguageGuesser.from_json(translator.folder.blueprint.profile.guesser)
    sides = test.sources, test.references[0]
    if guesser.seem_swapped(*(sides if translator.folder.target(to) else sides[::-1])):
        source, target = translator.languages(to)
        raise UserError(
            f"The sides seem swapped: the source in {source_file} reads as {target}, and the reference as {source}. "
            f"Give the {source} side first, or --to {source} for the other direction."
        )


def _count_overlap(translator: Translator, test: EvaluationSet) -> int | None:
    if seen := count_seen(translator.folder, test.sources):
        log.warning(
            f"{seen:,} of the {len(test.sources):,} test sentences were used to train {translator.folder.path}."
        )
    return seen
