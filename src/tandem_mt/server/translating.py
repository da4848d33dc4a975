"""A request to translate, and its reply in LibreTranslate's form."""

import re
from typing import Any

from anyio import from_thread, to_thread

from tandem_mt.server.batching import Batcher
from tandem_mt.server.models import Models
from tandem_mt.server.requests import TranslateRequest
from tandem_mt.translation.documents import translate_html
from tandem_mt.translation.markup import without_tags
from tandem_mt.translation.pipeline import Translation, joined

_LINE_END = re.compile(r"(\r?\n)")


async def reply_to(asked: TranslateRequest, models: Models) -> dict[str, Any]:
    texts = [asked.q] if isinstance(asked.q, str) else asked.q
    target, detected = models.code(asked.target), None
    if asked.source == "auto":
        detected = models.detect(without_tags(" ".join(texts)), target)[0]
    source = detected.language if detected else models.code(asked.source)
    if source == target:
        translations = [Translation(text, 0.0) for text in texts]
    elif asked.format == "html":
        translations = [await _html(text, models.batcher(source, target, 1)) for text in texts]
    else:
        translations = await _plain(texts, models.batcher(source, target, 1 + asked.alternatives))

    reply: dict[str, list[Any]] = {
        "translatedText": [translation.text for translation in translations],
        "flags": [translation.flags for translation in translations],
    }
    if detected:
        reply["detectedLanguage"] = [detected._asdict()] * len(texts)
    if asked.alternatives:
        reply["alternatives"] = [[other.text for other in translation.alternatives] for translation in translations]
    return {key: values[0] for key, values in reply.items()} if isinstance(asked.q, str) else reply


async def _plain(texts: list[str], translate: Batcher) -> list[Translation]:
    cut = [_LINE_END.split(text) for text in texts]  # Lines, with their ends between them
    translated = iter(await translate([line for parts in cut for line in parts[::2]]))
    return [joined([next(translated) for _ in parts[::2]], parts[1::2]) for parts in cut]


async def _html(text: str, translate: Batcher) -> Translation:
    lines: list[Translation] = []

    def translate_texts(passages: list[str]) -> list[str]:
        lines.extend(from_thread.run(translate, passages))
        return [line.text for line in lines]

    page = await to_thread.run_sync(translate_html, text, translate_texts)
    return Translation(page, 0.0, tuple(dict.fromkeys(flag for line in lines for flag in line.flags)))
