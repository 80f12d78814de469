import pickle
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations, permutations
from multiprocessing import get_context

import numpy as np
import polars as pl
import pytest
import twins
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from samples import TADS, flat_domains, frame, painted, read_tsv, scaled, segmentations, spans, tiling

import segcompare as sc
from segcompare.cohort import state_pairs, streams, tads
from segcompare.cohort.design import Design
from segcompare.cohort.groups import GroupTest, within_against_between
from segcompare.core.scores import NMI, VI

MODELS = st.sampled_from([("E1", "E2", "E10"), ("Tss", "Enh"), ("1_Tss", "2_Enh", "3_Quies")])
FEWER = settings(max_examples=settings().max_examples // 2)


def assert_equal_to_pairs(kind, samples, compare, **options):
    read = [frame(rows) for rows in samples]
    expected = []
    for a, b in combinations(read, 2):
        try:
            result = compare(a, b, **options)
            expected.append({"compared_bp": result.compared_bp, **result.scores})
        except sc.InputError:
            expected.append({"compared_bp": 0})
    assume(expected[0]["compared_bp"] and expected[-1]["compared_bp"])
    for row, pair in zip(
        sc.compare_cohort(kind, read, **options).pairs.drop("a", "b").to_dicts(), expected, strict=True
    ):
        assert row == {name: pair.get(name) for name in row}


@FEWER
@given(
    st.lists(MODELS.flatmap(segmentations), min_size=2, max_size=4),
    st.sampled_from([None, "NS"]),
    st.none() | spans(2, step=1).map(frame),
    st.sampled_from([None, {"chr1": 300}]),
    st.sampled_from([1, 2, 32]),
)
def test_state_pairs_equal_the_two_file_comparison_exactly(samples, gap_label, exclude, sizes, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(state_pairs, "LARGEST_BLOCK", block)
        assert_equal_to_pairs(
            "states", samples, sc.compare_states, gap_label=gap_label, exclude=exclude, chrom_sizes=sizes
        )


@FEWER
@given(st.lists(flat_domains() | spans(), min_size=2, max_size=3), st.sampled_from([None, "inner"]))
def test_tad_pairs_equal_the_two_file_comparison_exactly(samples, flatten):
    def compare(a, b, **options):
        return sc.compare_tads(a, b, permutations=0, **options)

    assert_equal_to_pairs("tads", samples, compare, flatten=flatten, format="bed")


@FEWER
@given(
    st.sampled_from([0, 2**39]).flatmap(
        lambda offset: st.lists(segmentations(("x", "y", "z"), offset), min_size=4, max_size=6)
    ),
    st.sampled_from([1, 10**6]),
)
def test_the_consensus_equals_the_vote_base_by_base(samples, window):
    samples = [[*rows, ("chr3", 0, 2, "x"), ("chr3", 2, 4, "y"), ("chr3", 4, 6, "z")] for rows in samples]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "_WINDOW_BP", window)
        result = sc.compare_cohort("states", map(frame, samples), groups=[*"aabbbb"][: len(samples)])

    holders = Counter(chrom for rows in samples for chrom in {row[0] for row in rows})
    paintings = [twins.paint([row for row in rows if holders[row[0]] > 1]) for rows in samples]
    tallies = {base: Counter(one[base] for one in paintings if base in one) for base in set().union(*paintings)}
    size = Counter(state for one in paintings for state in one.values())
    consensus = {base: max(tally, key=lambda state: (tally[state], size[state])) for base, tally in tallies.items()}
    assert twins.paint([row[:4] for row in result.consensus.rows()]) == consensus
    has_majority = twins.paint([(*row[:3], row[4] > 0.5) for row in result.consensus.rows()])
    assert has_majority == {base: 2 * max(tally.values()) > len(samples) for base, tally in tallies.items()}
    for name, own in (("a", samples[:2]), ("b", samples[2:])):
        rows = result.group_consensus[name]
        votes = (rows["support"] * (rows["end"] - rows["start"])).sum() * len(own)
        of_group = paintings[:2] if name == "a" else paintings[2:]
        most = (Counter(one[base] for one in of_group if base in one) for base in tallies)
        assert votes == pytest.approx(sum(max(tally.values(), default=0) for tally in most))

    coverage = Counter(
        (name, state) for name, one in zip(result.names, paintings, strict=True) for state in one.values()
    )
    assert {(name, state): bp for name, state, bp, _ in result.state_coverage.rows() if bp} == coverage


def replicates_of(labels):
    names = [f"{at:02}" for at in range(len(labels))]
    design = Design(
        names,
        {"group": [str(label) for label in labels]} | dict.fromkeys(("time", "donor", "batch"), [None] * len(labels)),
    )
    return design.replicates(list(design.members.values()))


@pytest.mark.parametrize("sizes", [(3, 3), (2, 4), (2, 2, 2), (1, 2, 3), (1, 1, 2, 2)])
def test_the_p_value_equals_that_over_every_order_of_the_labels(sizes):
    scores = np.random.default_rng(1).random((6, 6))
    scores += scores.T
    labels, upper = np.repeat(range(len(sizes)), sizes), np.triu(np.ones((6, 6), dtype=bool), 1)

    def separation(order):
        same = np.equal.outer(order, order)
        return scores[upper & same].mean() - scores[upper & ~same].mean()

    gaps = np.array([separation(order) for order in permutations(labels)])
    tests = within_against_between({NMI: scores, VI: scores}, replicates_of(labels), seed=0)
    assert tests[NMI].p == pytest.approx(np.mean(gaps >= gaps[0] - 1e-12))
    assert tests[VI].p == pytest.approx(np.mean(gaps <= gaps[0] + 1e-12))
    assert tests[NMI].p_min == pytest.approx(np.mean(np.isclose(gaps, gaps[0])))


def test_large_groups_get_a_drawn_p_value():
    scores = np.kron(np.eye(2), np.ones((15, 15)))
    test = within_against_between({NMI: scores}, replicates_of("p" * 15 + "q" * 15), seed=0)[NMI]
    assert test == GroupTest(within=1, between=0, p=1e-4, p_min=1e-4)


@pytest.fixture
def sheet(write):
    rows = [("File", "name", "group")]
    for name, labels in {
        "c1": "1 1 2 2 1",
        "c2": "1 1 2 2 1",
        "c3": "1 1 2 1 1",
        "t1": "1 2 1 2 1",
        "t2": "1 2 1 2 1",
        "t3": "1 2 1 2 2",
    }.items():
        write(painted(labels, step=1_000), f"cohort/data/{name}.bed")
        rows.append((f"data/{name}.bed", name, name[0]))
    return write(rows, "cohort/samples.tsv")


def test_groups_from_a_sample_sheet(sheet, tmp_path, cli):
    summary = cli(
        "cohort", "states", "--samples", sheet, "--same-model", "--json", "--no-report", "-o", tmp_path / "out"
    ).json
    assert summary["groups"]["agreement"] == pytest.approx(
        {"within": 13 / 15, "between": 7 / 15, "p": 0.1, "p_min": 0.1}
    )
    rows = [line.split("\t") for line in (tmp_path / "out/differences.bed").read_text().splitlines()]
    assert rows[0][:9] == ["chr1", "1000", "2000", "1", "2", "1.0", "1.0", "c", "t"]
    assert summary["differences"][0]["total"] == sum(int(row[2]) - int(row[1]) for row in rows)
    assert read_tsv(tmp_path / "out/matrix_agreement.tsv")[0] == {
        "sample": "c1",
        "c1": "1.0",
        "c2": "1.0",
        "c3": "0.8",
        "t1": "0.6",
        "t2": "0.6",
        "t3": "0.4",
    }
    narrowed = sc.compare_cohort("states", samples=sheet, same_model=True, from_state="E2")
    assert narrowed.differences.select("start", "end", "from", "to").rows() == [(2_000, 3_000, "2", "1")]


def test_what_needs_one_model_says_so(sheet):
    result = sc.compare_cohort("states", samples=sheet)
    assert (result.consensus, result.differences) == (None, None)
    assert any("--same-model" in warning for warning in result.warnings)
    with pytest.raises(sc.InputError, match="same_model=True"):
        sc.compare_cohort("states", samples=sheet, to_state="1")


def test_near_edges_are_one_boundary_and_a_missing_chromosome_is_no_loss():
    second = scaled([(0, 9), (9, 20)], chrom="chr2")
    control = [scaled([(0, cut), (cut, 50), (50, 73)]) + second for cut in (20, 20, 21)]
    treated = [scaled([(0, 50), (50, 73)])] * 3
    result = sc.compare_cohort("tads", list(map(frame, control + treated)), groups="c,c,c,t,t,t", tolerance="40kb")
    assert result.differences.drop("effect", "q").rows() == [
        ("chr1", 800_000, 800_001, "boundary", "none", 1, 0, "c", "t")
    ]
    assert result.consensus["start"].to_list() == [2_000_000, 2_920_000]


def test_samples_are_ranked_by_their_likeness_to_one(write, cli):
    files = [write(painted(labels), name) for name, labels in {"p": "x x y y", "q": "x y x y", "r": "x x x y"}.items()]
    ranking = cli("cohort", "states", *files, "--rank-by", "p", "--json").json["ranking"]
    assert [(entry["rank"], entry["other"]) for entry in ranking] == [(1, "r"), (2, "q")]
    assert "Most like p" in cli("cohort", "states", *files, "--rank-by", "p").out


def test_a_sheet_of_one_column_may_name_files_with_spaces(write):
    names = [write(painted("x y"), f"my data/run {at}.bed").name for at in range(30)]
    sheet = write("file\n" + "".join(f"my data/{name}\n" for name in names), "sheet.txt")
    assert sc.compare_cohort("states", samples=sheet).names[:2] == ["run 0", "run 1"]


def test_slips_in_a_sample_sheet_are_pointed_out(sheet, write):
    def edited(old, new):
        return sc.compare_cohort("states", samples=write(sheet.read_text().replace(old, new), "cohort/edited.tsv"))

    warnings = " ".join(edited("group", "condition").warnings)
    assert "no column is named group" in warnings
    assert "c1 = c2" in warnings
    with pytest.raises(sc.InputError, match="line 3: the groups c and C"):
        edited("c2\tc", "c2\tC")


def test_a_swapped_sample_stands_apart():
    samples = [frame(tiling(seed)) for seed in (1, 1, 2, 2, 2, 2)]
    assert sc.compare_cohort("tads", samples, groups=list("pppqqq")).samples["apart"].arg_true().to_list() == [2]


def test_scores_that_follow_the_number_of_domains_are_doubted():
    samples = [frame(scaled([(at, at + size) for at in range(0, 1200, size)])) for size in (5, 10, 20, 40, 80)]
    assert any(
        "number of domains" in warning for warning in sc.compare_cohort("tads", samples, score="jaccard").warnings
    )


def test_one_error_lists_every_bad_file(write, tmp_path, cli):
    good = [write([("chr1", 0, 249_250_621)], f"good{at}.bed") for at in (1, 2)]
    bad = [
        write([("chr3", 0, 198_295_559), ("chr1", 0, 9_000)], "hg38.bed"),
        write("", "empty.bed"),
        write([("x", 0, 9_000)], "alone.bed"),
        tmp_path / "gone.bed",
    ]
    outcome = cli("cohort", "tads", *bad, *good, "-o", tmp_path / "out")
    blamed = {line.split(":")[0].strip() for line in outcome.err.splitlines()[1:]}
    assert (outcome.code, blamed, (tmp_path / "out").exists()) == (1, set(map(str, bad)), False)


def test_any_executor_gives_the_same_pairs(sheet):
    calls = []
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        result = sc.compare_cohort("states", samples=sheet, executor=pool, progress=lambda *call: calls.append(call))
    assert result.pairs.equals(sc.compare_cohort("states", samples=sheet, threads=1).pairs)
    assert (calls[0], calls[-1]) == ((0, 15), (15, 15))


def test_the_leading_score_can_be_chosen():
    samples = [frame(rows) for rows in (tiling(1), tiling(1)[::3], tiling(1)[:40] + tiling(2)[45:])]
    assert sc.compare_cohort("tads", samples).neighbours.row(0)[2:] == ("frame_2", 1)
    assert sc.compare_cohort("tads", samples, score="jaccard_untrimmed").neighbours["other"][0] == "frame_3"
    with pytest.raises(sc.UsageError, match="boundary_f1"):
        sc.compare_cohort("tads", samples, score="nmi")


def test_a_sample_cut_short_counts_as_missing():
    whole = tiling(1, 200)
    result = sc.compare_cohort("tads", map(frame, [whole, whole, whole[:60], whole[:60]]), groups="x,x,y,y")
    assert result.differences.filter(pl.col("start") > whole[60][1]).is_empty()
    assert result.boundaries.row(0)[3:] == (1, 1, 1, 1)
    assert result.boundaries.row(-1)[3:] == (1, 1, None, None)


@pytest.mark.parametrize("scale", [1, 1_000_000, 4_000_000], ids=["small", "under 2**32", "over 2**32"])
def test_sums_that_wrap_around_still_give_exact_pairs(scale):
    paintings = ["x x y z . x", "y x y y z x", "z z z x x y"]
    samples = [
        frame(
            [row for chrom in ("chr1", "chr2", "chr3", "chr4", "chr5") for row in painted(labels, 100 * scale, chrom)]
        )
        for labels in paintings
    ]
    pairs = sc.compare_cohort("states", samples).pairs
    expected = [sc.compare_states(a, b) for a, b in combinations(samples, 2)]
    assert pairs.select("compared_bp", "vi").rows() == [(pair.compared_bp, pair.scores["vi"]) for pair in expected]


@settings(max_examples=150)
@given(
    st.lists(st.one_of(flat_domains(), spans()), min_size=3, max_size=4),
    st.sampled_from([{}, {"tolerance": 0}, {"tolerance": 2_500}, {"flatten": "inner"}]),
    st.sampled_from([None, {"chr1": 10**6}]),
    st.none() | spans(most=3),
)
def test_the_compiled_loop_gives_the_scores_of_single_pairs(samples, options, sizes, excluded):
    def pairs(domains_for_compiled_loops):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(tads, "_DOMAINS_FOR_COMPILED_LOOPS", domains_for_compiled_loops)
            limits = {"chrom_sizes": sizes, "exclude": excluded and frame(excluded)}
            return sc.compare_cohort("tads", map(frame, samples), format="bed", **options, **limits).pairs

    try:
        expected = pairs(10**9)
    except sc.InputError:
        assume(False)
    assert_frame_equal(pairs(0), expected, rel_tol=1e-12, abs_tol=1e-12)


def test_groups_that_bear_the_samples_names_go_by_them():
    pd = pytest.importorskip("pandas")
    samples = {name: frame(tiling(seed)) for seed, name in enumerate([1, 2, "c"])}

    def groups_from(given):
        return sc.compare_cohort("tads", samples, groups=given).samples["group"].to_list()

    by_name = {"c": "y", 2: None, 1: "x", "another": "z"}
    assert groups_from(by_name) == ["x", None, "y"]
    assert groups_from(pd.Series(by_name)) == ["x", None, "y"]
    assert groups_from(pd.Series(["x", "y", "z"])) == ["x", "y", "z"]
    with pytest.raises(sc.UsageError, match="lacks the sample 2"):
        groups_from({1: "x", "c": "y"})
    with pytest.raises(sc.UsageError, match="lacks the sample 1, 2, c"):
        groups_from(pd.Series([*"xyz"], index=[*"pqr"]))
    files = pd.Series(TADS, index=["wt", "ko"])
    result = sc.compare_cohort("tads", files, groups=pd.Series({"ko": "y", "wt": "x"}))
    assert result.samples.select("name", "group").rows() == [("wt", "x"), ("ko", "y")]


def test_among_three_groups_the_strongest_difference_names_its_two():
    samples = [frame(painted(labels, 1_000)) for labels in ("Tss Enh Enh", "Tss Enh Enh", "Tss Tss Enh")]
    result = sc.compare_cohort("states", samples, groups=[*"abc"])
    assert "(Enh in a, Tss in c)" in " ".join(str(result).split())


def test_a_cohort_that_was_sent_to_another_process_keeps_its_kind():
    result = sc.compare_cohort("tads", TADS * 2, groups=[*"abab"])
    received = pickle.loads(pickle.dumps(result))
    assert received.boundaries.equals(result.boundaries)
    assert str(received) == str(result)


def test_a_wrong_number_of_groups_is_refused_before_any_file_is_read():
    with pytest.raises(sc.UsageError, match="takes 2 values"):
        sc.compare_cohort("tads", ["gone.bed", "lost.bed"], groups=[*"abc"])
