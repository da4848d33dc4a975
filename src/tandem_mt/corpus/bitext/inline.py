"""The text of a TMX or XLIFF segment, without its inline markup."""

import re
from xml.etree.ElementTree import Element

from tandem_mt.corpus.lines import tidy

# These hold the original document's codes, not text. The second kind stands alone, like a line break or a picture.
_PAIRED_CODES = {"bpt", "ept", "it", "ut"}
_LONE_CODES = {"ph", "x"}
_GAP = "\0"  # No XML text can hold it.
_GAP_BETWEEN_WORDS = re.compile(rf"(?<=[\w.,;:!?]){_GAP}+(?=\w)")


def segment_text(segment: Element | None) -> str:
    if segment is None:
        return ""
    text = _text_with_gaps(segment)
    return tidy(_GAP_BETWEEN_WORDS.sub(" ", text).replace(_GAP, "") if _GAP in text else text)


def _text_with_gaps(element: Element) -> str:
    if element.tag in _PAIRED_CODES:
        return ""
    if element.tag in _LONE_CODES:
        return _GAP
    return (element.text or "") + "".join([_text_with_gaps(child) + (child.tail or "") for child in element])
