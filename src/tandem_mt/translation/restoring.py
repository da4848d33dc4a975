"""Spans to numbered placeholders, and back again whatever the network did with them."""

import re

from tandem_mt.translation.markup import is_only_tags, structure, without_tags
from tandem_mt.translation.masking import MARK, Masked
from tandem_mt.translation.scripts import is_word_character
from tandem_mt.vocab.placeholders import PLACEHOLDERS

PLACEHOLDER = re.compile(f"[{PLACEHOLDERS}]")


class Numbered:
    """A sentence as the network sees it. It may have as many spans as there are placeholders."""

    def __init__(self, sentence: Masked) -> None:
        self.masked = sentence
        self.spans = dict(zip(PLACEHOLDERS, sentence.spans, strict=False))
        first, *rest = sentence.text.split(MARK)
        self._source = first + "".join(placeholder + text for placeholder, text in zip(self.spans, rest, strict=True))
        self.text = self._source
        for placeholder in self.spans:
            if self._opens_a_word(placeholder):  # Without a space before it, a word is spelt in rarer pieces.
                self.text = self.text.replace(placeholder, f"{placeholder} ")

    def restore(self, output: str) -> tuple[str, bool]:
        """The output with each span exactly once and its tags nested as before, and whether that took a repair."""
        repaired = output
        if "<" in output or PLACEHOLDER.findall(output) != list(self.spans):
            repaired = self._in_valid_order(self._with_missing(self._without_extras(output)))
        text = repaired
        for placeholder in self.spans:
            text = self._spaced_as_in_source(text, placeholder)
        return PLACEHOLDER.sub(lambda match: self.spans[match[0]], text), repaired != output

    def _without_extras(self, output: str) -> str:
        """Without repeated or invented placeholders, or tags of the network's own."""
        unused = set(self.spans)

        def first_use(match: re.Match[str]) -> str:
            kept = match[0] if match[0] in unused else ""
            unused.discard(kept)
            return kept

        return " ".join(PLACEHOLDER.sub(first_use, without_tags(output)).split())

    def _with_missing(self, output: str) -> str:
        """A dropped placeholder goes between two words, about as far along as it stood in the source."""
        for placeholder in self.spans:
            if placeholder in output:
                continue
            ideal = len(output) * self._source.index(placeholder) / max(1, len(self._source) - 1)
            gaps = [position for position in range(len(output) + 1) if _is_between_words(output, position)]
            position = min(gaps, key=lambda gap: abs(gap - ideal))
            output = output[:position] + placeholder + output[position:]
        return output

    def _in_valid_order(self, output: str) -> str:
        """If the new order breaks the markup, its spans fill the same places in their old order."""
        found = PLACEHOLDER.findall(output)
        if structure([self.spans[p] for p in found]) == structure([*self.spans.values()]):
            return output
        bound = [placeholder for placeholder, span in self.spans.items() if any(structure([span]))]
        places = [placeholder for placeholder in found if placeholder in bound]
        return output.translate(str.maketrans("".join(places), "".join(bound)))

    def _spaced_as_in_source(self, text: str, placeholder: str) -> str:
        """Tags hug the words that they hugged, and other spans do not run into their neighbours."""
        before, _, after = text.partition(placeholder)
        if self._opens_a_word(placeholder):
            if after.startswith(" ") and is_word_character(before[-1:]):
                before += " "
            after = after.lstrip(" ")
        elif self._closes_a_word(placeholder):
            if before.endswith(" ") and is_word_character(after[:1]):
                after = f" {after}"
            before = before.rstrip(" ")
        else:
            was_before, was_after = self._neighbours(placeholder)
            visible = without_tags(self.spans[placeholder])
            if self._would_run_into(before[-1:], visible[:1]) and not is_word_character(was_before):
                before += " "
            if self._would_run_into(after[:1], visible[-1:]) and not is_word_character(was_after):
                after = f" {after}"
        return before + placeholder + after

    def _would_run_into(self, neighbour: str, edge: str) -> bool:
        """Whether a space is needed between a span's first or last character and the one beside it."""
        if neighbour in self.spans:
            return bool(edge) and not is_only_tags(self.spans[neighbour])
        return is_word_character(neighbour) and (is_word_character(edge) or edge in set("{}%$@/"))

    def _opens_a_word(self, placeholder: str) -> bool:
        before, after = self._neighbours(placeholder)
        return is_only_tags(self.spans[placeholder]) and is_word_character(after) and before in ("", " ")

    def _closes_a_word(self, placeholder: str) -> bool:
        before, after = self._neighbours(placeholder)
        return is_only_tags(self.spans[placeholder]) and is_word_character(before) and not is_word_character(after)

    def _neighbours(self, placeholder: str) -> tuple[str, str]:
        before, _, after = self._source.partition(placeholder)
        return before[-1:], after[:1]


def _is_between_words(text: str, position: int) -> bool:
    """Two characters ahead are looked at, so that `don't` and `well-known` stay whole."""
    return text[position - 1 : position] in ("", " ") or not any(map(is_word_character, text[position : position + 2]))
