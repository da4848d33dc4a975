from hypothesis import given
from hypothesis import strategies as st
from tiny import TRAIN_PAIRS

import tandem_mt
from tandem_mt.corpus.lines import read_lines
from tandem_mt.corpus.unpairing import non_intersecting


@given(st.lists(st.tuples(st.sampled_from("abcdefghijkl"), st.sampled_from("mnopqrstuvwx")), min_size=1), st.integers())
def test_the_non_intersecting_corpus_holds_no_pair_even_among_duplicates(pairs, seed):
    sources, targets = non_intersecting(pairs, seed)
    assert len(set(sources + targets)) == len(sources + targets)
    assert all((source in sources) != (target in targets) for source, target in pairs)


def test_the_three_conditions(tmp_path, pair_files):
    def sides(condition):
        paths = tandem_mt.unpair("de", "en", parallel=pair_files, condition=condition, out=tmp_path / condition)
        assert [path.name for path in paths] == [f"{condition}.de", f"{condition}.en"]
        return [read_lines(path) for path in paths]

    parallel, permuted, halves = map(sides, ["parallel", "permuted", "non-intersecting"])
    assert list(zip(*parallel, strict=True)) == TRAIN_PAIRS
    assert list(map(sorted, permuted)) == list(map(sorted, parallel))
    assert len(set(zip(*permuted, strict=True)) & set(TRAIN_PAIRS)) < 5
    assert list(map(len, halves)) == [600, 600]
