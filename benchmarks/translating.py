"""Translation speed, beside CTranslate2 on the same weights. It needs the `multi30k-10m` model of quality.py.

speed: whole commands on 20,000 sentences, on 1,000, on paragraphs and on one line; then the Python API.
memory: the peak on ten times as much text, and on one very long line.
distill: a student of that model, trained for six minutes, beside its teacher.
scoring: `evaluate` beside sacreBLEU's own command, on two systems and 10,000 sentences.
export: the time of each export.
text: what protected spans, a glossary and capitals do to BLEU.
"""

import random
import shutil
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path
from statistics import median

from harness import TANDEM, options, peer, scores, seconds_for, split, timed, write_lines

from tandem_mt import Translator
from tandem_mt.corpus.lines import read_lines, tidy
from tandem_mt.metrics.scores import Scorer

MODEL = "multi30k-10m"
PEER_BATCH = 32


def unseen_sentences(given: Namespace, count: int) -> list[str]:
    lines = [line for i in (1, 2) for line in read_lines(given.data / "multi30k-task2" / f"train.{i}.de.gz")]
    return list(dict.fromkeys(map(tidy, lines)))[:count]


def speed(given: Namespace) -> None:
    model, export = given.runs / MODEL, given.runs / "export"
    shutil.rmtree(export, ignore_errors=True)
    timed(*TANDEM, "export", model, "--format", "ctranslate2", "--out", export)
    python = peer(given.peers / "ctranslate2", "ctranslate2>=4.9", "sentencepiece") / "python"
    theirs = python, Path(__file__).with_name("ctranslate2_peer.py"), export, 5, PEER_BATCH
    sentences, (test, references) = (
        unseen_sentences(given, 20_000),
        map(read_lines, split(given.data, "multi30k", "test_2016_flickr")),
    )
    ended = [sentence for sentence in sentences if sentence.endswith(".")][:5000]
    inputs = {  # The peer cannot split paragraphs, so it gets their sentences.
        "20,000 sentences": (sentences, sentences),
        "the test set": (test, test),
        "1,000 paragraphs": ([" ".join(ended[i : i + 5]) for i in range(0, 5000, 5)], ended),
        "one line": (test[:1], test[:1]),
    }
    for name, (our_lines, their_lines) in inputs.items():
        files = write_lines(given.runs / "ours.de", our_lines), write_lines(given.runs / "theirs.de", their_lines)
        repeats = 5 if name == "one line" else 1
        ours, peers = (
            sorted(timed(*command) for _ in range(repeats))[repeats // 2]
            for command in ([*TANDEM, "translate", model, "-i", files[0]], [*theirs, files[1]])
        )
        print(
            f"{name}: Tandem {ours.seconds:.2f} s, {ours.megabytes:.0f} MB; CTranslate2 {peers.seconds:.2f} s, "
            f"{peers.megabytes:.0f} MB; {peers.seconds / ours.seconds:.2f}×",
            flush=True,
        )
        if our_lines is test:
            print(
                "  BLEU:",
                *(f"{Scorer([references]).score(run.output.splitlines())['bleu']:.2f}" for run in (ours, peers)),
            )

    translator = Translator(model)
    translator.translate(test[:10])
    latency = median(seconds_for(translator.translate, [line]) for line in test[:300])
    their_latency = float(timed(*theirs, write_lines(given.runs / "theirs.de", test[:300]), "--latency").output)
    print(f"One sentence through Python: Tandem {latency * 1e3:.2f} ms; CTranslate2 {their_latency * 1e3:.2f} ms")
    whole, bare = (seconds_for(door.translate, sentences[:5000]) for door in (translator, BareEngine(translator)))
    print(f"Through Python: {5000 / whole:,.0f} sentences a second; {5000 / bare:,.0f} without the text pipeline")


class BareEngine:
    """The network alone: no sentence splitting, protected spans or guards."""

    def __init__(self, translator: Translator) -> None:
        self._direction = translator._direction(1, 5)

    def translate(self, lines: list[str]) -> list[str]:
        return [hypotheses[0].text for hypotheses in self._direction.translate([tidy(line) for line in lines], 1)]


def memory(given: Namespace) -> None:
    sentences = unseen_sentences(given, 20_000)
    inputs = {"200,000 sentences, greedy": sentences * 10, "one line of 900 kB": [" ".join(sentences)[:880_000]]}
    for name, lines in inputs.items():
        source = write_lines(given.runs / "ours.de", lines)
        run = timed(*TANDEM, "translate", given.runs / MODEL, "-i", source, "--beam", 1 if lines[1:] else 5)
        print(f"{name}: {run.seconds:.1f} s, {run.megabytes:.0f} MB", flush=True)


def distill(given: Namespace) -> None:
    teacher, student = given.runs / MODEL, given.runs / "student"
    train, valid, test = (split(given.data, "multi30k", name) for name in ("train", "val", "test_2016_flickr"))
    more = given.data / "multi30k-task2" / "train.3.de.gz"
    timed(
        *TANDEM,
        "distill",
        teacher,
        "--parallel",
        *train,
        "--mono",
        "de",
        more,
        "--valid",
        *valid,
        "--out",
        student,
        "--time",
        "6m",
    )
    source = write_lines(given.runs / "ours.de", unseen_sentences(given, 20_000))
    for model, beam in ((teacher, 5), (teacher, 1), (student, 1), (student, 2)):
        seconds = timed(*TANDEM, "translate", model, "-i", source, "--beam", beam).seconds
        bleu = scores(model, "--parallel", *test, "--beam", beam)[0]["bleu"]
        print(f"{model.name}, beam {beam}: {bleu:.1f} BLEU, 20,000 sentences in {seconds:.1f} s", flush=True)


def scoring(given: Namespace) -> None:
    source, reference, output = (
        write_lines(given.runs / f"scoring.{i}", read_lines(given.data / "multi30k-task2" / name)[:10_000])
        for i, name in enumerate(["train.4.de.gz", "train.4.en.gz", "train.5.en.gz"])
    )
    theirs = sys.executable, "-m", "sacrebleu", reference, "-i", output, source, "-m", "bleu", "chrf", "--paired-bs"
    for name, command in {
        "Tandem": (*TANDEM, "evaluate", "--hyp", output, "--parallel", source, reference),
        "sacreBLEU": (*theirs, "--format", "text"),
    }.items():
        run = timed(*command)
        print(f"{name}: {run.seconds:.1f} s, {run.megabytes:.0f} MB", flush=True)


def export(given: Namespace) -> None:
    for format in ("ctranslate2", "transformers", "argos"):
        shutil.rmtree(out := given.runs / "export", ignore_errors=True)
        print(
            f"{format}: {timed(*TANDEM, 'export', given.runs / MODEL, '--format', format, '--out', out).seconds:.1f} s"
        )
    print(f"report: {timed(*TANDEM, 'report', given.runs / MODEL).seconds:.1f} s")


def text(given: Namespace) -> None:
    translator = Translator(given.runs / MODEL)
    sources, references = map(read_lines, split(given.data, "multi30k", "test_2016_flickr"))
    cased, uncased = Scorer([references]), Scorer([references], lowercase=True)
    usual = translator.translate(sources)
    bare, capitals = BareEngine(translator).translate(sources), translator.translate([line.upper() for line in sources])
    print(f"BLEU {cased.score(usual)['bleu']:.2f}; without the text pipeline {cased.score(bare)['bleu']:.2f}")
    print(f"Lower-cased BLEU {uncased.score(usual)['bleu']:.2f}; from capitals {uncased.score(capitals)['bleu']:.2f}")

    terms = right_terms(given, sources, references)
    outputs = [translator.translate([source], glossary=own)[0] for source, own in zip(sources, terms, strict=True)]
    called = [
        (term.lower(), output.lower()) for own, output in zip(terms, outputs, strict=True) for term in own.values()
    ]
    used = sum(term in output for term, output in called)
    print(f"With a glossary: BLEU {cased.score(outputs)['bleu']:.2f}; {used} of {len(called)} terms appear")

    rng, marked = random.Random(0), []
    for words in map(str.split, sources):
        i, j = sorted(rng.sample(range(len(words)), 2))
        marked.append(" ".join([*words[:i], "{user}", *words[i:j], f"<b>{words[j]}</b>", *words[j + 1 :]]))
    lines = translator.translate_in_detail(marked)
    whole = sum(all(line.text.count(span) == 1 for span in ("{user}", "<b>", "</b>")) for line in lines)
    repaired = sum("repaired" in line.flags for line in lines)
    print(f"With a field and a tag added: whole in {whole} of {len(lines)} lines, {repaired} of them by repair")


def right_terms(given: Namespace, sources: list[str], references: list[str]) -> list[dict[str, str]]:
    """For each test sentence, its rarest word that the alignment model links to a word of the reference."""
    from tandem_mt.align.bad_pairs import review_pairs

    train = list(zip(*map(read_lines, split(given.data, "multi30k", "train")), strict=True))
    review = review_pairs([*zip(sources, references, strict=True), *train])
    counts = Counter(word for source, _ in train for word in source.split())
    terms = []
    for i, (source, reference) in enumerate(zip(sources, references, strict=True)):
        links = [(source[slice(*left)], reference[slice(*right)]) for left, right in review.links(i)]
        words = [link for link in links if link[0].isalpha() and source.split().count(link[0]) == 1]
        terms.append(dict(sorted(words, key=lambda link: counts[link[0]])[:1]))
    return terms


if __name__ == "__main__":
    cases = {case.__name__: case for case in (speed, memory, text, distill, scoring, export)}
    given = options(__doc__, list(cases))
    for name in given.cases:
        cases[name](given)
