from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from samples import frame, spans

import segcompare as sc
from segcompare.core import intervals as sweep
from segcompare.core.arrays import best_assignment
from segcompare.core.chromosomes import chromosome_keys
from segcompare.core.intervals import Intervals
from segcompare.core.labels import join_labels, shared_labels
from segcompare.core.options import ReadOptions
from segcompare.core.scores import by_name, table_scores
from segcompare.units import parse_size


def intervals(rows):
    return Intervals(*np.array(sorted(row[1:] for row in rows)).T)


@given(spans(30), spans(30), st.sampled_from([3, 1000]))
def test_the_sweep_lists_each_overlap_once(a, b, batch):
    a, b = intervals(a), intervals(b)
    shared = np.minimum(a.end[:, None], b.end) - np.maximum(a.start[:, None], b.start)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sweep, "_BATCH", batch)
        found = sorted(zip(*sweep.overlaps(a, b), strict=True))
    assert found == [(i, j, shared[i, j]) for i, j in np.argwhere(shared > 0)]


@given(st.integers(1, 5), st.integers(1, 5), st.integers(0, 10**6))
def test_the_assignment_has_the_largest_sum(rows, columns, seed):
    score = np.random.default_rng(seed).integers(0, 6, (rows, columns)).astype(float)
    chosen = [(row, column) for row, column in enumerate(best_assignment(score)) if column >= 0]
    wide = score if rows <= columns else score.T
    best = max(wide[range(len(wide)), order].sum() for order in permutations(range(wide.shape[1]), len(wide)))
    assert len({column for _, column in chosen}) == len(chosen) == min(rows, columns)
    assert sum(score[pair] for pair in chosen) == best


def test_a_large_assignment_equals_scipys():
    from scipy.optimize import linear_sum_assignment

    score = np.random.default_rng(0).lognormal(size=(90, 120))
    assert best_assignment(score).tolist() == linear_sum_assignment(score, maximize=True)[1].tolist()


def test_scores_hold_at_genome_sized_counts():
    table = np.array([[9_000_000_000, 2_000_000], [30_000_000, 70_000_000]])
    expected = twins.label_scores(Counter({cell: int(count) for cell, count in np.ndenumerate(table)}))
    assert by_name(table_scores(table, {0: 0, 1: 1}, "10")) == pytest.approx(expected, rel=1e-9)


def test_chromosome_spellings_and_order():
    assert len(set(chromosome_keys(["chr1", "Chr1", "1", "chr01"]))) == 1
    assert len(set(chromosome_keys(["chrM", "MT", "scaffold_1", "scaffold_01", "chr0", "chr"]))) == 6
    keys = chromosome_keys(["chr1", "chr1_alt", "chr2", "10", "chrX"])
    assert keys == sorted(keys)


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        (["1_TssA", "2_Enh"], ["Enh", "Quies", "TssA"], {0: 2, 1: 0}),
        (["E1", "E2"], ["E1", "E2"], None),
        (["1", "2"], ["1", "2"], None),
        (["state 1"], ["state 1"], None),
        (["TssA", "Het"], ["TssA", "Enh"], None),
        (["12_Het", "13_Het"], ["12_Het", "13_Het"], {0: 0, 1: 1}),
    ],
)
def test_labels_mean_the_same_only_as_names(a, b, same):
    shared = shared_labels((tuple(a), tuple(b)), same_model=False, gap_label=None)
    assert (shared and shared.same_label()) == same


def test_a_number_alone_is_no_key():
    assert join_labels(["9_Enh", "9_Txn"], ["9"]) == {}
    assert join_labels(["9_Enh"], ["9_Txn"]) == {}


@pytest.mark.parametrize(
    ("typed", "size"), [("40kb", 40_000), ("1.5 Mb", 1_500_000), ("1e5", 10**5), ("40,000", 40_000), (0, 0)]
)
def test_sizes_as_people_type_them(typed, size):
    assert parse_size(typed) == size


@pytest.mark.parametrize("typed", ["-1", "0.5", "2,5kb", "kb", "1e99", "nan"])
def test_what_is_no_size_is_refused(typed):
    with pytest.raises(sc.UsageError, match="`bin_size` takes"):
        ReadOptions({"bin_size": typed})


def test_bin_size_is_unmoved_by_clipped_ends_and_odd_rows():
    edges = np.cumsum([0, *[40_000 * (3 + at % 7) for at in range(40)]]).tolist()
    edges[7] += 123
    edges[-1] -= 4_567
    domains = sc.read_tads(frame([("chr1", start, end) for start, end in pairwise(edges)]))
    assert (domains.bin_size, domains.extent.bin_size_assumed) == (40_000, False)


def test_without_a_grid_the_bin_size_is_assumed_and_said():
    rows = frame([("chr1", 7, 500_010), ("chr1", 500_010, 900_017), ("chr1", 900_017, 1_700_000)])
    result = sc.compare_tads(rows, rows, permutations=0)
    assert result.parameters["tolerance"] == 40_000
    assert "no grid" in result.warnings[0]
