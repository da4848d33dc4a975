"""The short model card that goes with every export. It holds none of the training text."""

from tandem_mt.corpus.languages import language_name
from tandem_mt.model.folder import ModelFolder
from tandem_mt.training.history import History, read_history


def model_card(folder: ModelFolder, to: int, precision: str, usage: str) -> str:
    description = folder.blueprint.description
    source, target, network = description.languages[1 - to], description.languages[to], description.network
    facts = [
        f"Languages: {source} to {target}",
        f"Network: a Transformer of width {network.width} with {network.encoder_layers}+{network.decoder_layers} "
        f"layers and {folder.blueprint.vocabulary.size:,} pieces, in {precision}",
    ]
    if history := read_history(folder):
        facts += _training_facts(history, description.languages, f"{source}-{target}")
    if description.vocabulary.kind == "marian":
        facts.append("Origin: an OPUS-MT model, whose licence and credit apply to this one")
    if folder.standing.fault:
        facts.append(f"**Warning: in validation, this model {folder.standing.fault}.**")
    return "\n\n".join(
        [
            f"# {language_name(source)} to {language_name(target)}",
            "\n".join(f"- {fact}" for fact in facts),
            usage.format(source=source, target=target, **description.decoding.model_dump()).strip(),
            f"Exported by Tandem. The model takes single sentences of at most {network.positions - 1} pieces. Tandem's "
            "protected spans, glossaries and guards are not in it.\n",
        ]
    )


def _training_facts(history: History, languages: tuple[str, str], direction: str) -> list[str]:
    data = history.record.data
    unpaired = [
        f"{count:,} unpaired {code} sentences" for code, count in zip(languages, data.unpaired, strict=True) if count
    ]
    facts = ["Trained on: " + ", ".join([f"{data.pairs:,} pairs", *unpaired])]
    if history.kept:
        figures = history.kept.figures[direction]
        if "bleu" in figures:
            text = "its own training pairs" if data.validates_on_itself else "validation pairs"
            scores = f"BLEU {figures['bleu']:.1f} and chrF {figures['chrf']:.1f} on {text}, decoding greedily"
        else:
            scores = f"round-trip BLEU {figures['round_trip_bleu']:.1f}; there were no pairs to measure it against"
        facts.append(f"Scores: {scores}")
    return facts
