"""A generated German-English phrasebook. It has gender and verb order to learn, but is far easier than real text."""

import random
from pathlib import Path

from tandem_mt.corpus.lines import Pair
from tandem_mt.files import write_new

_SIZES = {"test": 300, "valid": 200, "train": 8000}


def _entries(text: str) -> list[list[str]]:
    return [entry.strip().split("/") for entry in text.split(",")]


_THINGS = _entries(
    "m/Schlüssel/key, m/Koffer/suitcase, m/Mantel/coat, m/Tisch/table, m/Stuhl/chair, m/Hut/hat, m/Löffel/spoon,"
    "m/Teller/plate, f/Tasche/bag, f/Karte/map, f/Lampe/lamp, f/Flasche/bottle, f/Jacke/jacket, f/Decke/blanket,"
    "f/Kamera/camera, f/Tasse/cup, n/Buch/book, n/Fahrrad/bicycle, n/Hemd/shirt, n/Messer/knife, n/Handtuch/towel,"
    "n/Bild/picture, n/Kissen/pillow, n/Boot/boat"
)
_QUALITIES = _entries(
    "klein/small, groß/big, neu/new, rot/red, blau/blue, grün/green, schwer/heavy, billig/cheap, schön/beautiful,"
    "sauber/clean, schwarz/black, gelb/yellow"
)
_VERBS = _entries(  # The infinitive, the third person and the participle
    "kaufen/kauft/gekauft/buy/buys/bought, suchen/sucht/gesucht/look for/looks for/looked for,"
    "finden/findet/gefunden/find/finds/found, verkaufen/verkauft/verkauft/sell/sells/sold,"
    "sehen/sieht/gesehen/see/sees/saw, waschen/wäscht/gewaschen/wash/washes/washed,"
    "bestellen/bestellt/bestellt/order/orders/ordered, reparieren/repariert/repariert/repair/repairs/repaired"
)
_PEOPLE = _entries(
    "der Kellner/the waiter, die Ärztin/the doctor, mein Bruder/my brother, meine Schwester/my sister,"
    "das Kind/the child, unser Gast/our guest, der Fahrer/the driver, die Lehrerin/the teacher"
)
_PLACES = _entries(
    "am Bahnhof/at the station, im Hotel/at the hotel, auf dem Markt/at the market, in der Stadt/in the city,"
    "am Hafen/at the harbour, im Garten/in the garden, am Flughafen/at the airport, in der Küche/in the kitchen"
)
_DAYS = _entries("heute/today, am Montag/on Monday, am Freitag/on Friday, am Abend/in the evening")
_ARTICLES = {  # In the accusative, with the adjective's ending
    "the": {"m": ("den", "en"), "f": ("die", "e"), "n": ("das", "e")},
    "a": {"m": ("einen", "en"), "f": ("eine", "e"), "n": ("ein", "es")},
    "my": {"m": ("meinen", "en"), "f": ("meine", "e"), "n": ("mein", "es")},
}


def _thing(rng: random.Random) -> Pair:
    (gender, ding, thing), (art, quality) = rng.choice(_THINGS), rng.choice(_QUALITIES)
    article = rng.choice(list(_ARTICLES))
    artikel, ending = _ARTICLES[article][gender]
    if rng.random() < 0.3:
        return f"{artikel} {ding}", f"{article} {thing}"
    return f"{artikel} {art}{ending} {ding}", f"{article} {quality} {thing}"


def _phrase(rng: random.Random) -> Pair:
    (wer, who), (wo, where), (wann, when), (was, what) = *map(rng.choice, (_PEOPLE, _PLACES, _DAYS)), _thing(rng)
    tun, tut, getan, do, does, did = rng.choice(_VERBS)
    german, english = rng.choice(
        [
            (f"{wer} {tut} {was} {wo}.", f"{who} {does} {what} {where}."),
            (f"{wann} {tut} {wer} {was}.", f"{who} {does} {what} {when}."),
            (f"{wer} hat {wo} {was} {getan}.", f"{who} {did} {what} {where}."),
            (f"ich möchte {wann} {was} {tun}.", f"I would like to {do} {what} {when}."),
            (f"kann {wer} {was} {wo} {tun}?", f"can {who} {do} {what} {where}?"),
            (f"warum hat {wer} {was} {getan}?", f"why did {who} {do} {what}?"),
            (f"wir warten {wo}, weil {wer} {was} {tut}.", f"we are waiting {where} because {who} {does} {what}."),
        ]
    )
    return german[0].upper() + german[1:], english[0].upper() + english[1:]


def generate_phrasebook(count: int) -> list[Pair]:
    """Distinct pairs, the same ones every time."""
    rng = random.Random(0)
    pairs: dict[Pair, None] = {}
    while len(pairs) < count:
        pairs[_phrase(rng)] = None
    return list(pairs)


def write_phrasebook(folder: Path) -> dict[str, tuple[Path, Path]]:
    pairs, splits = generate_phrasebook(sum(_SIZES.values())), {}
    for split, size in _SIZES.items():
        chosen, pairs = pairs[:size], pairs[size:]
        splits[split] = folder / f"{split}.de", folder / f"{split}.en"
        for side, path in enumerate(splits[split]):
            write_new(path, "".join(pair[side] + "\n" for pair in chosen).encode())
    return splits
