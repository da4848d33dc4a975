"""`tandem translate`: a stream of lines, or a document, through a model."""

import json
import logging
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from io import BufferedIOBase
from pathlib import Path
from typing import Any, BinaryIO, cast

from tandem_mt.corpus.lines import line_blocks, open_bytes
from tandem_mt.errors import UserError
from tandem_mt.files import PathLike, atomic_writer, refuse_to_overwrite_inputs
from tandem_mt.translation.documents import is_document, translate_document
from tandem_mt.translation.pipeline import Translation
from tandem_mt.translation.translator import Terms, Translator

log = logging.getLogger(__name__)


def translate_file(
    model: PathLike,
    source: PathLike | None,
    output: PathLike | None,
    *,
    to: str | None = None,
    beam: int | None = None,
    glossary: Terms | None = None,
    nbest: int = 1,
    as_json: bool = False,
) -> None:
    """The arguments are those of `tandem translate`. `None` stands for standard input or output."""
    translator = Translator.of(model)
    source, output = Path(source) if source else None, Path(output) if output else None
    if output:
        inputs = [Path(path) for path in (source, glossary) if isinstance(path, str | os.PathLike)]
        refuse_to_overwrite_inputs(output, inputs)
    document = source is not None and is_document(source)
    if document and (as_json or nbest > 1):
        raise UserError(f"--json and --nbest are for plain lines, and {source} is a document. Leave them out.")
    terms = translator.glossary(glossary, to)
    flags: Counter[str] = Counter()

    def translate(lines: list[str]) -> list[Translation]:
        translations = translator.translate_in_detail(lines, to=to, beam=beam, glossary=terms, nbest=nbest)
        flags.update(flag for translation in translations for flag in translation.flags)
        return translations

    def texts(lines: list[str]) -> list[str]:
        return [translation.text for translation in translate(lines)]

    translate([])  # Loads the model, and finds any mistake in the options, before the input is waited for.
    writer: AbstractContextManager[BinaryIO] = atomic_writer(output) if output else nullcontext(sys.stdout.buffer)
    with writer as stream:
        if source and document:
            stream.write(translate_document(source, texts, translator.languages(to)))
        else:
            show = _as_json if as_json else _as_text
            for block in _blocks(source):
                stream.write("".join([show(translation, nbest) + "\n" for translation in translate(block)]).encode())
                stream.flush()
    if counts := ", ".join(f"{count:,} {flag}" for flag, count in flags.most_common()):
        log.warning(f"Flagged: {counts}." + ("" if document or as_json else " --json shows where."))


def _blocks(source: Path | None) -> Iterator[list[str]]:
    with open_bytes(source) if source else nullcontext(cast(BufferedIOBase, sys.stdin.buffer)) as stream:
        yield from line_blocks(stream, str(source or "Standard input"))


def _as_text(translation: Translation, nbest: int) -> str:
    """Alternatives share the line, so that N lines in are always N lines out."""
    if nbest == 1:
        return translation.text
    return "\t".join(option.text.replace("\t", " ") for option in (translation, *translation.alternatives))


def _as_json(translation: Translation, nbest: int) -> str:
    def fields(option: Translation) -> dict[str, Any]:
        return {"text": option.text, "score": round(option.score, 4), "flags": option.flags}

    more = {"alternatives": [fields(option) for option in translation.alternatives]} if nbest > 1 else {}
    return json.dumps(fields(translation) | more, ensure_ascii=False)
