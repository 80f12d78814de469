import math
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
import twins
from hypothesis import assume, given
from hypothesis import strategies as st
from samples import flat_domains, frame, scaled, spans, tiling

import segcompare as sc
from segcompare.core.intervals import Intervals
from segcompare.tads.boundaries import matched, nearest_partners
from segcompare.tads.chance import Shuffler, fixed_points

DOMAINS = st.one_of(flat_domains(), spans())
EDGES = st.sets(st.integers(0, 40), max_size=12).map(sorted)
MIRROR = {"split": "merged", "merged": "split", "lost": "gained", "gained": "lost"}


def compare(a, b, **options):
    return sc.compare_tads(frame(a), frame(b), **{"permutations": 0, "format": "bed"} | options)


@given(
    st.one_of(st.tuples(flat_domains(), flat_domains()), st.tuples(DOMAINS, DOMAINS)),
    st.sampled_from([0, 1000, 3000]),
    st.data(),
)
def test_every_score_equals_the_count_bin_by_bin(pair, tolerance, data):
    expected = twins.tad_scores(*pair, 1000, tolerance)
    assume(expected)
    result = compare(*pair, tolerance=tolerance)
    assert {name: result.scores[name] for name in expected} == pytest.approx(expected, abs=1e-12)
    assert result.domains["jaccard"].mean() == pytest.approx(expected["jaccard"])
    assert result.compared_bp == 1000 * len(twins.bases(pair[0], 1000) & twins.bases(pair[1], 1000))
    row = data.draw(st.sampled_from(result.chromosomes.to_dicts()))
    if alone := twins.tad_scores(*([r for r in side if r[0] == row["chrom"]] for side in pair), 1000, tolerance):
        defined = [name for name in alone if expected[name] is not None]
        assert [row[name] for name in defined] == pytest.approx([alone[name] for name in defined], abs=1e-12)


@given(DOMAINS, DOMAINS, spans(3))
def test_a_domain_cut_by_an_exclusion_stays_one_domain(a, b, exclude):
    expected = twins.tad_scores(a, b, 1000, 0, twins.bases(exclude, 1000))
    assume(expected)
    scores = compare(a, b, exclude=frame(exclude), permutations=2).scores
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-12)


@given(DOMAINS, DOMAINS)
def test_scores_hold_off_the_grid_and_past_32_bits(a, b):
    expected = twins.tad_scores(a, b, 1000, 0)
    assume(expected)
    scores = compare(*([(c, s * 997 + 2**33, e * 997 + 2**33) for c, s, e in side] for side in (a, b))).scores
    names = ("jaccard", "jaccard_untrimmed", "vi")
    assert [scores[name] for name in names] == pytest.approx([expected[name] for name in names], abs=1e-12)


@given(EDGES, EDGES, st.integers(0, 6))
def test_boundaries_match_as_many_and_as_near_as_possible(a, b, tolerance):
    count, offset = twins.best_matching(*([(edge, edge) for edge in side] for side in (a, b)), tolerance)
    a, b = (Intervals(*np.array([side, side], dtype=np.int64)) for side in (a, b))
    partner = nearest_partners(a, b, tolerance)
    chosen = partner[partner >= 0]
    assert matched(a, b, tolerance).sum() == len(set(chosen)) == len(chosen) == count
    assert np.abs(a.start[partner >= 0] - b.start[chosen]).sum() == offset


def test_cuts_and_known_ends_are_no_boundaries():
    a = scaled([(0, 10), (10, 20), (20, 30)])

    def positions(**options):
        return (compare(a, a, **options).boundaries.filter(side="a")["position"] // 40_000).to_list()

    assert positions() == [10, 20, 30]
    assert positions(chrom_sizes={"chr1": 1_200_000}) == [10, 20]
    assert positions(regions=frame(scaled([(5, 15)]))) == [10]


def test_nested_sets_need_flattening_for_the_partition_scores():
    nested, flat = scaled([(0, 20), (5, 10), (20, 30)]), scaled([(0, 20), (20, 30)])
    result = compare(nested, flat)
    assert (result.scores["vi"], result.scores["jaccard"]) == (None, pytest.approx(4.25 / 5))
    assert any("--flatten" in warning for warning in result.warnings)
    assert compare(nested, flat, flatten="outer").scores["vi"] == 0
    assert compare(nested, scaled([(0, 5), (5, 10), (10, 20), (20, 30)]), flatten="inner").scores["vi"] == 0


def test_the_upper_bound_of_vi_and_the_coverage():
    result = compare(scaled([(0, 7), (7, 10)]), scaled([(0, 3), (3, 40)], step=20_000))
    assert result.scores["vi_upper_bound"] == pytest.approx(math.log10(20))
    assert result.summary["coverage"] == {"a": 1, "b": 0.5}


def test_a_chromosome_cut_short_is_pointed_out():
    whole = tiling(1)
    assert any("--exclude" in warning for warning in compare(whole, whole[:40]).warnings)
    assert not compare(whole, whole[:-1]).warnings


def test_planted_changes_are_recovered():
    a = [(0, 20), (20, 40), (50, 90), (90, 110), (110, 130), (140, 160), (200, 230), (230, 260)]
    b = [(0, 21), (23, 43), (50, 70), (70, 90), (90, 130), (170, 190), (200, 215), (215, 245), (245, 260)]
    result = compare(scaled(a), scaled(b), tolerance="40kb")
    assert result.changes == dict.fromkeys(("conserved", "shifted", "split", "merged", "complex", "lost", "gained"), 1)
    regions = [(start // 40_000, end // 40_000, change) for _, start, end, change, *_ in result.changed_regions.rows()]
    assert regions == [
        (20, 43, "shifted"),
        (50, 90, "split"),
        (90, 130, "merged"),
        (140, 160, "lost"),
        (170, 190, "gained"),
        (200, 260, "complex"),
    ]


def test_many_that_overlap_each_other_are_no_split():
    assert compare(scaled([(0, 100)]), scaled([(0, 60), (40, 100)]), tolerance=0).changes["complex"] == 1


def test_a_nested_list_moved_by_two_bins_is_all_shifted():
    nested = [
        (at + start, at + end) for at in range(0, 900, 150) for start, end in ((0, 100), (0, 45), (45, 100), (60, 85))
    ]
    result = compare(scaled(nested), scaled([(start + 2, end + 2) for start, end in nested]), tolerance="40kb")
    assert result.changes["shifted"] == len(nested)


@given(DOMAINS, DOMAINS)
def test_swapping_the_inputs_mirrors_the_result(a, b):
    assume(twins.bases(a, 1000) & twins.bases(b, 1000))
    forward, backward = compare(a, b, permutations=5), compare(b, a, permutations=5)
    assert forward.scores == pytest.approx(backward.scores)
    assert forward.chance == backward.chance
    for ours, theirs in ("ab", "ba"):
        mirrored = backward.domains.filter(side=theirs).with_columns(pl.col("change").replace(MIRROR))
        assert forward.domains.filter(side=ours).drop("side", "group").equals(mirrored.drop("side", "group"))
        assert (
            forward.boundaries.filter(side=ours)
            .drop("side")
            .equals(backward.boundaries.filter(side=theirs).drop("side"))
        )


@given(DOMAINS, DOMAINS)
def test_the_difference_track_does_not_overlap_and_sums_to_vi(a, b):
    assume(twins.bases(a, 1000) & twins.bases(b, 1000))
    result = compare(a, b)
    rows = result.difference.rows()
    assert sum(end - start for _, start, end, _ in rows) == 1000 * len(twins.bases(rows, 1000))
    assert result.scores["vi"] is None or sum(row[3] for row in rows) == pytest.approx(result.scores["vi"], abs=1e-12)


def test_for_nested_sets_the_difference_is_that_of_the_innermost_domain():
    result = compare(scaled([(0, 40), (10, 20)]), scaled([(0, 40)]))
    assert result.difference["difference"].to_list() == [0, 0.75, 0]


@given(spans(20, chroms=("chr1",), step=100_000), spans(5, chroms=("chr1",), step=100_000), st.integers(0, 99))
def test_a_permutation_keeps_sizes_nesting_and_holes(a, b, seed):
    a, b = (Intervals(*np.array([row[1:] for row in side]).T).sorted_distinct() for side in (a, b))
    fixed = fixed_points(a, b, np.array([0]))
    moved = Shuffler(a, fixed).shuffled(np.random.default_rng(seed))

    def by_stretch(spans):
        return sorted(
            zip(fixed.searchsorted(spans.start, "right"), fixed.searchsorted(spans.end), spans.size, strict=True)
        )

    assert by_stretch(moved) == by_stretch(a)
    assert sorted(moved.merged(touching=False).size) == sorted(a.merged(touching=False).size)
    assert (np.diff(moved.start) >= 0).all()


def test_identical_sets_lie_all_the_way_above_chance():
    chance = compare(tiling(1), tiling(1), permutations=19).chance
    assert {(baseline["adjusted"], baseline["p"]) for baseline in chance.values()} == {(1, 0.05)}
    assert len(chance) == 9


def test_unrelated_sets_around_a_shared_hole_centre_on_zero():
    def around_hole(seed):
        return tiling(seed, 40) + [
            (chrom, start + 60_000_000, end + 60_000_000) for chrom, start, end in tiling(-seed - 10**6, 40)
        ]

    baselines = [
        compare(around_hole(seed), around_hole(seed + 100), permutations=19).chance["moc"] for seed in range(1, 31)
    ]
    assert abs(np.mean([baseline["adjusted"] for baseline in baselines])) < 0.03
    assert sum(baseline["p"] <= 0.05 for baseline in baselines) <= 4


def test_the_seed_decides_the_permutations():
    runs = [compare(tiling(1), tiling(2), permutations=9, seed=seed).chance for seed in (0, 0, 1)]
    assert runs[0] == runs[1] != runs[2]


def test_with_nothing_to_permute_the_adjusted_score_is_null():
    result = compare(scaled([(0, 9)]), scaled([(0, 9)]), permutations=9)
    assert result.chance["jaccard"] == {"expected": 1, "adjusted": None, "p": 1}
    assert "too few domains" in " ".join(str(result).split())


def test_too_many_overlaps_are_refused():
    onion = scaled([(at, 20_000 - at) for at in range(8_000)], step=1000)
    with pytest.raises(sc.InputError, match="limit"):
        compare(onion, onion)


def test_a_short_gap_is_one_boundary():
    result = compare(scaled([(0, 10), (12, 30)]), scaled([(0, 13), (13, 30)]), tolerance="40kb")
    assert result.scores["boundary_f1"] == 1
    assert result.boundaries.row(0)[2:] == (440_000, 520_000, 80_000, 400_000, 480_000)


def test_a_loss_of_domains_leads_the_answer():
    whole = tiling(1, 300)
    answer = " ".join(str(compare(whole, whole[::10], permutations=19)).split())
    assert "16% of A's 373 boundaries are in B, and 100% of B's 59 are in A" in answer
    assert "100% of the way" not in answer


def test_a_domain_absorbed_by_its_neighbour_is_merged_and_one_split_off_is_split():
    apart, joined = scaled([(0, 40), (40, 46), (60, 90)]), scaled([(0, 46), (60, 90)])
    assert compare(apart, joined, tolerance=0).changed_regions["change"].to_list() == ["merged"]
    assert compare(joined, apart, tolerance="400kb").changed_regions["change"].to_list() == ["split"]


@given(flat_domains(), flat_domains())
def test_no_domain_that_lies_mostly_in_another_is_lost_or_gained(a, b):
    assume(twins.bases(a, 1000) & twins.bases(b, 1000))
    domains = compare(a, b).domains.filter(pl.col("change").is_in(["lost", "gained"]))
    for side, chrom, start, end in domains.select("side", "chrom", "start", "end").rows():
        shared = [min(end, row[2]) - max(start, row[1]) for row in (b if side == "a" else a) if row[0] == chrom]
        assert 2 * max(shared) <= end - start


def test_a_bridged_centromere_is_not_the_most_changed_region():
    left, right = ([(at, at + 20) for at in range(start, start + 400, 20)] for start in (0, 700))
    merged = [*left[:8], (160, 200), *left[10:-1], (380, 720), *right[1:]]
    (most,) = compare(scaled(left + right), scaled(merged)).summary["most_changed"]
    assert (most["start"], most["end"]) == (160 * 40_000, 200 * 40_000)


def test_the_stub_that_a_cut_leaves_of_a_domain_is_no_change():
    a, b = frame([("chr1", 400_000, 1_200_105)]), frame([("chr1", 400_000, 1_200_000), ("chr1", 1_200_000, 2_400_000)])
    exclude = frame([("chr1", 1_200_105, 3_000_000)])
    result = sc.compare_tads(a, b, exclude=exclude, bin_size="40kb", permutations=0)
    assert result.domains["change"].to_list() == ["conserved", "conserved", None]
    assert result.changed_regions.is_empty()


def test_the_edge_of_the_regions_is_no_hole_and_coverage_counts_within_them():
    edges = list(range(0, 1_000, 10))
    a, b = (frame(scaled(pairwise(edge for edge in edges if edge not in gone))) for gone in ([550], [510, 520]))
    result = sc.compare_tads(a, b, regions=frame(scaled([(500, 600)])), permutations=0)
    assert [region["change"] for region in result.summary["most_changed"]] == ["merged", "split"]
    assert "cover 100% of A's" in str(result)


def test_sets_that_share_their_boundaries_are_not_taken_for_two_builds():
    fine = tiling(1, 400)
    coarse = [("chr1", first[1], last[2]) for first, last in zip(fine[::8], fine[7::8], strict=True)]
    assert not any("two genome builds" in warning for warning in sc.compare_tads(frame(fine), frame(coarse)).warnings)
