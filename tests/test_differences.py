"""The one test for what differs, its designs, and what it says of regions, genes and boundaries."""

from itertools import pairwise

import numpy as np
import polars as pl
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from samples import frame, painted, read_tsv, scaled, tiling

import segcompare as sc
from segcompare.cohort import loci, loci_tables
from segcompare.cohort.design import Design, Replicates
from segcompare.cohort.statistic import STEPS, q_values, statistics, steps_of

PASSES = pl.col("q") <= 0.05
SMALL = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 1)), min_size=2, max_size=6)


def replicates(labels, blocks):
    samples = [[at] for at in range(len(labels))]
    return Replicates(samples=samples, label=np.array(labels), block=np.array(blocks), joined_by=None)


@given(SMALL, st.integers(1, 30))
def test_the_labellings_are_all_divisions_or_a_draw_of_them_and_the_true_one_is_first(design, most):
    labels, blocks = zip(*design, strict=True)
    expected = twins.divisions(labels, blocks)
    found = [
        twins.divisions(row, range(len(row))).pop() for row in replicates(labels, blocks).labellings(most, 0).tolist()
    ]
    assert found[0] == twins.divisions(labels, range(len(labels))).pop()
    assert set(found) <= expected
    assert len(set(found)) == len(found) == min(most, len(expected))


VALUE = st.none() | st.tuples(st.integers(0, 4), st.integers(0, 4))


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1), VALUE, VALUE), min_size=4, max_size=9))
def test_the_statistic_equals_its_definition(samples):
    labels, blocks, *by_locus = zip(*samples, strict=True)
    values = np.array([[value or (np.nan, np.nan) for value in locus] for locus in by_locus]).transpose(1, 2, 0)
    found = statistics(values, replicates(labels, blocks), np.array([labels]), 0.7)
    own = [
        value if is_tested else None for value, is_tested in zip(found.statistic[0], found.is_tested[0], strict=True)
    ]
    expected = [twins.statistic(locus, labels, blocks, 0.7) for locus in by_locus]
    assert own == [value and pytest.approx(value, rel=1e-4) for value in expected]


@given(st.lists(st.integers(0, 9), min_size=1), st.lists(st.integers(0, 9)))
def test_q_equals_benjamini_and_hochberg_on_pooled_p_values(observed, permuted):
    own, others = np.array(observed, dtype=float), np.array(permuted, dtype=float)
    by_step = np.bincount(steps_of(others[others > 0]), minlength=STEPS)
    found = q_values(own[own > 0], by_step, permuted=len(others), tested=len(own))
    assert found.tolist() == pytest.approx(np.array(twins.q_values(observed, permuted))[own > 0].tolist())


@given(st.lists(st.lists(st.sampled_from([*"xxxyz", None]), min_size=22, max_size=22), min_size=2, max_size=4))
def test_the_regions_and_their_main_states_equal_the_count_bin_by_bin(paintings):
    paintings = [[*one, *"xyz"] for one in paintings]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loci, "_PART_CELLS", 1)
        patch.setattr(loci, "_SMALLEST_PART", 2)
        samples = [frame(painted(" ".join(state or "." for state in one))) for one in paintings]
        result = sc.compare_cohort("states", samples, loci=True, bin_size=200)
        table = result.loci
    overlaps = sum(np.outer(*[[column.count(state) for state in "xyz"]] * 2) for column in zip(*paintings, strict=True))
    points = dict(zip("xyz", np.sqrt(overlaps / overlaps.sum(axis=1, keepdims=True) / 2), strict=True))
    regions = twins.variable_regions(paintings, points, 5, 25)
    assert table.select(pl.col("start", "end") // 200).rows() == regions
    for name, one in zip(result.names, paintings, strict=True):
        own = [one[start:end] for start, end in regions]
        assert table[name].to_list() == [max("xyz", key=bins.count) if any(bins) else None for bins in own]


def design(**columns):
    count = len(next(iter(columns.values())))
    cells = {name: [None if cell == "." else cell for cell in text] for name, text in columns.items()}
    return Design(
        [f"s{at}" for at in range(count)], dict.fromkeys(("group", "time", "donor", "batch"), [None] * count) | cells
    )


@pytest.mark.parametrize(
    ("columns", "names", "samples", "blocks"),
    [
        ({"group": "aabbc"}, ["ab", "ac", "bc"], 4, [0, 0, 0, 0]),
        ({"time": "330011"}, ["01", "03"], 4, [0, 0, 0, 0]),
        ({"time": "001133", "group": "ppqqrr"}, ["01", "03"], 4, [0, 0, 0, 0]),
        ({"time": "001133", "group": "ccdddd"}, ["01", "03"], 4, [0, 0, 0, 0]),
        ({"time": "0101", "group": "aabb"}, ["ab"], 4, [0, 1, 0, 1]),
        ({"time": "xyxy", "group": "aabb"}, ["ab"], 4, [0, 1, 0, 1]),
        ({"group": "aaabbb", "donor": "xyzxyz"}, ["ab"], 6, [0, 1, 2, 0, 1, 2]),
        ({"group": "aaabbb", "donor": "xyuxyv"}, ["ab"], 6, [0, 1, 2, 0, 1, 2]),
        ({"group": "aaabbb", "donor": "wwxyzz"}, ["ab"], 4, [0, 0, 0, 0]),
        ({"group": "aaaabbbb", "donor": "wwxxyyzz", "time": "01010101"}, ["ab"], 4, [0, 0, 0, 0]),
        ({"group": "aabb", "donor": "xyxy", "batch": "1221"}, ["ab"], 4, [0, 1, 0, 1]),
    ],
)
def test_the_sheet_gives_the_contrasts_and_the_blocks(columns, names, samples, blocks):
    contrasts = design(**columns).contrasts()
    assert ["".join(contrast.names) for contrast in contrasts] == names
    assert len(contrasts[0].replicates.samples) == samples
    assert contrasts[0].replicates.block.tolist() == blocks
    assert contrasts[0].problem is None


@pytest.mark.parametrize(
    ("columns", "why"),
    [
        ({"group": "abb"}, "a has only one sample"),
        ({"group": "aabb", "batch": "1122"}, "group and batch cannot be told apart"),
        ({"group": "aaabb", "donor": "xyzxx"}, "too few samples"),
    ],
)
def test_a_design_that_cannot_be_tested_says_why(columns, why):
    assert why in design(**columns).contrasts()[0].problem


def test_times_must_be_numbers():
    with pytest.raises(sc.InputError, match="numbers in one unit, not x, y"):
        design(time="xxyy")


PLANTED = range(5, 1_000, 25)


def genome(planted=(), seed=None, donor=None):
    """A state per 2 kb. A donor has enhancers of its own, and a sample a few."""
    states = np.array(["Quies", "Tx", "Quies", "Quies"] * 250, dtype=object)
    for own, share in ((donor, 0.3), (seed, 0.03)):
        if own is not None:
            states[np.random.default_rng(own).random(1_000) < share] = "Enh"
    states[list(PLANTED)] = "Quies"
    states[list(planted)] = "Enh"
    return painted(" ".join(states), step=2_000)


@pytest.fixture
def cohort(write):
    def compare(samples, options=None, **columns):
        files = [str(write(rows, f"s{at}.bed")) for at, rows in enumerate(samples)]
        sheet = pl.DataFrame({"file": files} | {name: list(cells) for name, cells in columns.items()})
        return sc.compare_cohort("states", samples=sheet, **(options or {}))

    return compare


def places(rows):
    return (rows["start"] // 2_000).to_list()


def test_pairs_find_what_is_planted_among_the_donors_own(cohort):
    samples = [genome(planted, seed, 100 + seed % 3) for seed, planted in enumerate([()] * 3 + [PLANTED] * 3)]
    found = cohort(samples, group="nnnttt", patient="xyzxyz").differences.filter(PASSES)
    assert len(set(places(found)) & set(PLANTED)) >= 36
    assert found.height <= 44
    assert set(found.select("from", "to").rows()[:3]) == {("Quies", "Enh")}


@pytest.mark.parametrize("alone", ["n", "t", "tt"])
def test_a_sample_without_its_partner_is_named_and_costs_the_pairs_nothing(alone, cohort):
    samples = [genome(planted, seed, 100 + seed % 3) for seed, planted in enumerate([()] * 3 + [PLANTED] * 3)]
    samples += [genome(PLANTED if group == "t" else (), 9 + at, 109) for at, group in enumerate(alone)]
    result = cohort(samples, group="nnnttt" + alone, donor="xyzxyz" + "uv"[: len(alone)])
    assert len(set(places(result.differences.filter(PASSES))) & set(PLANTED)) >= 36
    assert result.difference_totals[0]["left_out"] == ["s6", "s7"][: len(alone)]
    assert any("left out of the test from n to t" in warning for warning in result.warnings)


def test_a_labelling_that_repeats_the_true_one_among_the_samples_with_data_is_not_tested():
    values = np.array([[0, 0], [0, 0], [1, 1], [1, 1], [1, np.nan]])[:, None]
    labellings = np.array([[0, 0, 1, 1, 1], [1, 1, 0, 0, 1], [0, 1, 0, 1, 1]])
    found = statistics(values, replicates([0, 0, 1, 1, 1], [0] * 5), labellings, 0)
    assert found.is_tested.tolist() == [[True, True], [True, False], [True, True]]


@pytest.mark.parametrize(
    ("donors", "sentence"),
    [
        ("xyzxyz", "Samples were compared within each donor."),
        ("wwxyyz", "The samples of one donor were averaged"),
        ("uvwxyz", "The column donor does not pair the samples"),
    ],
)
def test_the_answer_says_what_became_of_the_donors(donors, sentence, cohort):
    assert sentence in str(cohort([genome(seed=seed) for seed in range(6)], group="nnnttt", donor=donors))


def test_the_order_of_the_sheet_changes_no_q():
    samples = {f"s{at}": frame(genome(PLANTED if at > 5 else (), at)) for at in range(13)}
    groups = {name: "ab"[at > 5] for at, name in enumerate(samples)}
    shuffled = {name: samples[name] for name in ["s0", *np.random.default_rng(0).permutation(list(samples)[1:])]}
    one, other = (sc.compare_cohort("states", own, groups=groups) for own in (samples, shuffled))
    assert one.differences.equals(other.differences)
    assert one.differences["start"].is_sorted()


@pytest.mark.parametrize("each", [1, 3])
def test_changes_over_time_get_their_pattern_and_path(each, cohort, tmp_path):
    early, late, transient = PLANTED[0::3], PLANTED[1::3], PLANTED[2::3]
    by_time = [(), [*early, *transient], [*early, *transient], [*early, *late]]
    result = cohort(
        [genome(planted) for planted in by_time for _ in range(each)], time=np.repeat(["0", "2", "10", "24.0"], each)
    )
    assert [places(result.loci.filter(pattern=name)) for name in ("early", "late", "transient")] == [
        list(early),
        list(late),
        list(transient),
    ]
    assert result.differences["q"].is_null().all() == (each == 1)
    result.write(tmp_path / "out", report=False)
    first = {"0": "Quies", "2": "Enh", "10": "Enh", "24.0": "Enh", "loci": "14", "bases": "28000"}
    assert read_tsv(tmp_path / "out/trajectories.tsv")[0] == first


GENES = pl.DataFrame(
    {
        "chrom": "chr1",
        "start": [10_000, 100_000, 402_000],
        "end": [12_000, 104_000, 404_000],
        "gene": ["ON", "SAME", "OFF"],
        "strand": "+",
    }
)


def test_every_gene_is_listed_with_its_own_effect_and_a_sign(cohort):
    before, after = genome([200, 201]), genome([4, 5])
    genes = cohort([before, before, after, after], {"genes": GENES}, group="aabb").genes.sort("start")
    assert genes.select("gene", "activity_change").rows() == [("ON", 1), ("SAME", 0), ("OFF", -0.25)]
    assert genes.row(0)[4:8] == (1, 4_000, "Quies", "Enh")
    assert (genes["effect"] > 0).to_list() == [True, False, True]
    assert genes["q"][1] == 1
    pair = sc.compare_states(frame(before), frame(after), genes=GENES).genes
    assert pair.select("gene", "activity_change").sort("gene").rows() == [("OFF", -0.25), ("ON", 1)]


@pytest.mark.parametrize(("body_bp", "is_named"), [(8_000, True), (12_000, False)])
def test_a_gene_is_called_more_active_only_from_a_tenth_on(body_bp, is_named):
    before, after = (
        frame(painted(f"Quies Quies Quies Quies {state} Quies Quies Quies Tx", 2_000)) for state in ("Quies", "Enh")
    )
    gene = pl.DataFrame({"chrom": "chr1", "start": 2_000, "end": 2_000 + body_bp, "gene": "G", "strand": "+"})
    result = sc.compare_states(before, after, genes=gene, same_model=True)
    assert ("More active in b: G." in str(result)) == is_named


@pytest.mark.parametrize(("bins", "has"), [(74, 0), (75, None)])
def test_a_domain_that_bridges_a_gap_lacks_no_boundary_at_its_edge(bins, has):
    before, after = [(0, 10), (10, 20)], [(30 + bins, 40 + bins), (40 + bins, 50 + bins)]
    sets = [[*before, (20 + bins, 30 + bins), *after], [*before, (20, 30 + bins), *after]]
    result = sc.compare_cohort("tads", [frame(scaled(own)) for own in sets], tolerance="40kb")
    assert result.boundaries.filter(start=(20 + bins) * 40_000).row(0)[3:] == (1, has)


def test_a_long_domain_lacks_the_boundaries_that_others_have_in_it():
    sets = [[(at, at + 10) for at in range(0, 200, 10)], [(0, 10), (10, 20), (20, 190), (190, 200)]]
    result = sc.compare_cohort("tads", [frame(scaled(own)) for own in sets], tolerance="40kb")
    assert result.boundaries.filter(start=100 * 40_000).row(0)[3:] == (1, 0)


@pytest.mark.parametrize(("first_bin", "has"), [(1, None), (2, 0)])
def test_a_set_that_starts_with_its_chromosome_lacks_no_boundary_within_the_tolerance_of_that(first_bin, has):
    sets = [scaled([(start, 10), (10, 20)]) for start in (first_bin, 0)]
    assert sc.compare_cohort("tads", map(frame, sets), tolerance="40kb").boundaries.row(0)[3:] == (1, has)


def test_numbered_states_need_one_model_for_genes_and_names_for_a_sign(cohort):
    numbers = {"Quies": "E1", "Tx": "E2", "Enh": "E3"}
    samples = [[(*row[:3], numbers[row[3]]) for row in genome(planted)] for planted in ([9], [9], [4, 5], [4, 5])]
    with pytest.raises(sc.InputError, match=r"`genes` needs .*same_model=True"):
        cohort(samples, {"genes": GENES}, group="aabb")
    result = cohort(samples, {"genes": GENES, "same_model": True}, group="aabb")
    assert result.genes["activity_change"].is_null().all()
    assert any("--active" in note for note in result.notes)
    assert (
        cohort(samples, {"genes": GENES, "same_model": True, "active": "3"}, group="aabb").genes["activity_change"][0]
        == 1
    )


def test_where_nothing_passes_the_answer_names_candidates_and_claims_no_sameness(cohort):
    result = cohort([genome(seed=seed) for seed in range(4)], {"genes": GENES}, group="aabb")
    text = " ".join(str(result).split())
    assert "these samples cannot tell which regions differ: the least q is" in text
    assert "The best candidate is chr1:" in text
    assert "cannot tell which genes differ" in text


def test_from_and_to_only_filter_the_regions(cohort):
    samples = [genome(PLANTED[:20]), genome(PLANTED[:20]), genome(PLANTED[20:]), genome(PLANTED[20:])]
    whole, narrowed = (cohort(samples, options, group="aabb").differences for options in ({}, {"to_state": "En*"}))
    assert narrowed.equals(whole.filter(to="Enh"))
    assert 0 < narrowed.height < whole.height


def test_the_least_effect_can_be_chosen(cohort):
    samples = [genome([9]), genome([9]), genome([9, *PLANTED]), genome([9, *PLANTED])]
    (effect,) = cohort(samples, group="aabb").differences["effect"].unique()
    assert cohort(samples, {"min_effect": effect}, group="aabb").differences.height == len(PLANTED)
    assert cohort(samples, {"min_effect": effect + 0.001}, group="aabb").differences.is_empty()


def test_past_its_limit_the_table_keeps_the_most_variable_loci(monkeypatch):
    samples = [frame(genome(seed=seed)) for seed in range(4)]
    whole = sc.compare_cohort("states", samples, loci=True).loci
    monkeypatch.setattr(loci_tables, "MAX_LOCI_CELLS", 40)
    result = sc.compare_cohort("states", samples, loci=True)
    assert result.loci["variability"].sort().equals(whole["variability"].top_k(10).sort())
    assert any("10 most variable" in warning for warning in result.warnings)


def without(removed):
    return scaled(list(pairwise(edge for edge in range(0, 2_010, 10) if edge not in removed)))


def test_what_one_group_has_is_counted_apart_from_what_it_lacks():
    lacking, own = range(100, 1_600, 50), range(120, 1_320, 50)
    samples = [
        without([*lacking, *own]),
        without([*lacking, *own]),
        without([]),
        without([]),
        without(own),
        without(own),
    ]
    result = sc.compare_cohort("tads", map(frame, samples), groups="a,a,b,b,c,c", tolerance="40kb")
    gained = result.differences.filter(PASSES, group_from="a", group_to="c")
    assert (gained["start"] // 40_000).to_list() == list(lacking)
    text = " ".join(str(result).split())
    assert "Group-specific boundaries: 0 in a, 24 in b, 0 in c." in text
    assert "Missing in one group only: 30 in a, 0 in b, 0 in c." in text


def test_a_boundary_that_is_further_from_any_other_ranks_first():
    extra = [scaled(list(pairwise(sorted([*range(0, 2_010, 10), 103, 505]))))] * 2
    result = sc.compare_cohort("tads", map(frame, [without([])] * 2 + extra), groups=[*"aabb"], tolerance="40kb")
    assert result.differences["effect"].to_list() == pytest.approx([2 / 3, 4 / 5], abs=1e-5)
    assert f"chr1:{505 * 40_000} " in str(result).split("\n\n")[1]


def test_where_one_sample_a_side_has_data_nothing_passes_and_nothing_else_suffers():
    control, treated = without([]), without(range(100, 1_600, 50))
    samples = [control + tiling(1, 300, "chrX"), control, control, treated + tiling(2, 300, "chrX"), treated, treated]
    result = sc.compare_cohort("tads", map(frame, samples), groups=[*"aaabbb"], tolerance="40kb")
    assert result.differences.filter(PASSES)["chrom"].to_list() == ["chr1"] * 30
    assert set(result.differences.filter(chrom="chrX")["q"]) == {1}
    assert any("only one sample of a group has data" in warning for warning in result.warnings)


def test_two_spellings_that_look_alike_are_not_two_groups(cohort):
    samples = [genome(seed=seed) for seed in range(4)]
    result = cohort(samples, group=["trait\u00e9", "traite\u0301", "b", "b"])
    assert result.samples["group"].to_list() == ["trait\u00e9", "trait\u00e9", "b", "b"]
    with pytest.raises(sc.InputError, match="differ only in case or width"):
        cohort(samples, group=["a", "\uff41", "b", "b"])
