"""Small sentence engines for testing what surrounds a network."""

import re
import string

from tandem_mt.corpus.casing import Casing
from tandem_mt.translation.engine import Hypothesis

WORDS = {"ferry": "Fähre", "left": "ging", "pay": "zahle", "wine": "Wein", "red": "rot", "items": "Dinge"}


def word_for_word(sentence):
    return re.sub(r"[A-Za-z]+", lambda word: WORDS.get(word[0].lower(), word[0]), sentence)


class FakeEngine:
    """Answers with `answer(sentence)`, a string or a list of them, and keeps what it was asked."""

    def __init__(self, answer=word_for_word, **settings):
        self.source_language, self.target_language = "en", "de"
        self.known_characters = frozenset(string.ascii_letters + string.digits + string.punctuation + " ")
        self.plain_entities = frozenset()
        self.max_pieces, self.length_ratio, self.finished = 50, 1.0, True
        self.casing = Casing.learn(["We are in Berlin now.", "It is the platform."])
        self.answer, self.calls = answer, []
        vars(self).update(settings)

    @property
    def seen(self):
        return [sentence for call in self.calls for sentence in call]

    def count_pieces(self, sentence):
        return 1 + len(sentence.encode()) // 4

    def translate(self, sentences, nbest):
        self.calls.append(list(sentences))
        answers = [[texts] if isinstance(texts, str) else texts for texts in map(self.answer, sentences)]
        return [
            [Hypothesis(text, -0.5 - rank, self.finished) for rank, text in enumerate(texts[:nbest])]
            for texts in answers
        ]
