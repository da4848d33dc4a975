from tandem_mt.align.stems import StemCorpus
from tandem_mt.align.words import WordCorpus


def test_forms_and_compounds_share_stems_and_numbers_stay_whole():
    stems = StemCorpus(WordCorpus(["Arbeitsplatz 1234567", "", "arbeiten", "Arbeit Arbeit Platz Platz"]))
    lines = [[stems.words[i] for i in stems.ids[stems.starts[n] : stems.starts[n + 1]]] for n in range(3)]
    assert lines == [["arbei", "platz", "1234567"], [], ["arbei"]]
    assert stems.counts[stems.index["arbei"]] == 4
