"""Hi-C by its values: insulation, PC1, which sign is A, and consensus domains."""

from itertools import pairwise

import numpy as np
import polars as pl
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from samples import frame, scaled

import segcompare as sc
from segcompare.report.words.shared import least_q_over
from segcompare.tads.strength import change_of

BIN = 40_000
EDGES = range(20, 400, 20)
DOMAINS = frame(scaled(list(pairwise([0, *EDGES, 400]))))
SIZES = {"chr1": 400 * BIN}


def track(values, chrom="chr1", step=BIN):
    rows = [(chrom, at * step, (at + 1) * step, float(value)) for at, value in enumerate(values)]
    return pl.DataFrame(rows, schema=["chrom", "start", "end", "value"], orient="row")


def saved(path, rows):
    rows.write_csv(path, separator="\t", include_header=False)
    return path


def dips(depths):
    """Flat insulation, with a dip in each of some bins."""
    return [0.25 - depths.get(at, 0) for at in range(400)]


def with_insulation(a, b, domains_b=DOMAINS, **options):
    return sc.compare_tads(DOMAINS, domains_b, insulation_a=a, insulation_b=b, chrom_sizes=SIZES, **options)


def changed(result):
    rows = result.boundaries.filter(pl.col("change") != "same")
    return {(start // BIN, change) for start, change in rows.select("start", "change").rows()}


@given(st.lists(st.integers(-20, 20), min_size=21, max_size=21), st.integers(2, 10))
def test_a_strength_is_that_of_its_twin(around, window):
    values = [0.5] * 90 + [value / 8 + 0.01 for value in around] + [0.5] * 289
    rows = with_insulation(track(values), track(values), window=window * BIN).boundaries
    found = rows.filter(side="a", start=100 * BIN)["strength_a"].item()
    assert found == pytest.approx(twins.strength(values, 100, window))


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        (0.1, 0.31, "stronger"),
        (0.1, 0.29, "same"),
        (1.0, 1.51, "stronger"),
        (1.0, 1.49, "same"),
        (1.51, 1.0, "weaker"),
        (np.nan, 1.0, None),
    ],
)
def test_a_change_of_strength_needs_a_difference_and_a_factor(before, after, change):
    assert change_of(np.array([before]), np.array([after])).item() == change


def test_a_boundary_that_only_fell_under_the_callers_threshold_is_no_change():
    fewer = frame(scaled(list(pairwise([0, *(edge for edge in EDGES if edge != 100), 400]))))
    genes = pl.DataFrame({"chrom": "chr1", "start": [101 * BIN, 201 * BIN], "end": [102 * BIN, 202 * BIN]})
    genes = genes.with_columns(name=pl.Series(["near_100", "near_200"]))
    depths = dict.fromkeys(EDGES, 0.5)
    result = with_insulation(track(dips(depths)), track(dips(depths | {100: 0.45, 200: 1})), fewer, genes=genes)
    assert changed(result) == {(200, "stronger")}
    assert result.genes["gene"].to_list() == ["near_200"]


def test_a_masked_bin_is_no_data():
    values = dips(dict.fromkeys(EDGES, 0.5))
    masked = [np.nan if at == 100 else value for at, value in enumerate(values)]
    result = with_insulation(track(values), track(masked))
    assert not changed(result)
    assert set(result.boundaries.filter(pl.col("change").is_null())["start"]) == {100 * BIN}


def as_wig(path, values):
    path.write_text(f"fixedStep chrom=chr1 start=1 step={BIN} span={BIN}\n" + "".join(f"{one}\n" for one in values))


def as_bigwig(path, values):
    pytest.importorskip("pybigtools").open(str(path), "w").write({"chr1": 400 * BIN}, iter(track(values).rows()))


def as_crane(path, values):
    lines = ["header\tstart\tend\tmidpoint\tbinStart\tbinEnd\tbinMidpoint\trawInsulationScore\tinsulationScore"]
    for at, (_, start, end, value) in enumerate(track(values).rows()):
        cells = (f"bin{at}|hg19|chr1:{start}-{end}", start, end, (start + end) // 2, at, at + 1, at + 0.5, 7, value)
        lines.append("\t".join(map(str, cells)))
    path.write_text("\n".join(lines) + "\n")


@pytest.mark.parametrize(("name", "write"), [("x.wig", as_wig), ("x.bw", as_bigwig), ("x.insulation", as_crane)])
def test_every_format_gives_the_strengths_of_a_bedgraph(tmp_path, name, write):
    values = dips({edge: edge / 512 for edge in EDGES})
    write(tmp_path / name, values)
    rows = with_insulation(saved(tmp_path / "x.bedgraph", track(values)), tmp_path / name).boundaries.filter(side="a")
    assert rows["strength_a"].to_list() == rows["strength_b"].to_list() == [edge / 512 for edge in EDGES]


def test_insulation_follows_a_lift_over_and_the_regions(tmp_path):
    shift, size = 50 * BIN, 400 * BIN
    chain = tmp_path / "x.chain"
    chain.write_text(f"chain 1 chr1 {size} + 0 {size} chr1 {size + shift} + {shift} {size + shift} 1\n{size}\n")
    values = track(dips({edge: edge / 512 for edge in EDGES}))
    moved = [rows.with_columns(pl.col("start", "end") + shift) for rows in (values, DOMAINS)]
    regions = frame([("chr1", shift, shift + 210 * BIN)])
    result = sc.compare_tads(
        DOMAINS, moved[1], insulation_a=values, insulation_b=moved[0], chain_a=chain, regions=regions
    )
    rows = result.boundaries.filter(side="a")
    assert rows["strength_a"].to_list() == rows["strength_b"].to_list() == [edge / 512 for edge in EDGES[:10]]


def test_a_cohort_tests_the_strengths_and_says_first_how_they_moved_as_a_whole(tmp_path):
    rng, files = np.random.default_rng(0), []
    for sample, depth in enumerate([0.4] * 4 + [0.8] * 4):
        values = dips({edge: depth + rng.normal(0, 0.02) for edge in EDGES})
        files.append(str(saved(tmp_path / f"{sample}.bedgraph", track(values))))
    calls = str(saved(tmp_path / "calls.bed", DOMAINS))
    sheet = pl.DataFrame({"file": calls, "name": [*"stuvwxyz"], "group": [*"aaaabbbb"], "insulation": files})
    result = sc.compare_cohort("tads", samples=sheet, tolerance=BIN)
    assert not result.warnings
    assert result.differences.filter(pl.col("q") <= 0.05).height == len(EDGES)
    assert "stronger in b than in a" in str(result).split("\n- ")[1]


def noisy(depth, noise, seed):
    """Dips of three bins, under smooth noise as a sliding window gives it."""
    values = dips({edge + at: depth * (1 - abs(at) / 3) for edge in EDGES for at in (-2, -1, 0, 1, 2)})
    return track(values + np.convolve(np.random.default_rng(seed).normal(0, noise, 401), [0.7, 0.7], "valid"))


def cohort_of(tmp_path, tracks, groups=None):
    files = [str(saved(tmp_path / f"{sample}.bedgraph", rows)) for sample, rows in enumerate(tracks)]
    groups = list(groups or sorted("ab"[sample % 2] for sample in range(len(files))))
    sheet = pl.DataFrame({"file": str(saved(tmp_path / "calls.bed", DOMAINS)), "group": groups, "insulation": files})
    return sc.compare_cohort("tads", samples=sheet, tolerance=BIN)


def test_noisier_samples_do_not_have_stronger_boundaries(tmp_path):
    tracks = [noisy(0.8, noise, seed) for seed, noise in enumerate([0.02] * 4 + [0.2] * 4)]
    result = cohort_of(tmp_path, tracks)
    assert result.differences.filter(pl.col("q") <= 0.05).is_empty()
    assert "about as strong" in str(result)
    assert with_insulation(tracks[0], tracks[-1]).strength["median"]["b"] > 1.0  # A pair cannot tell noise apart.


def test_a_sample_whose_replicate_is_masked_does_not_choose_its_own_bins(tmp_path):
    tracks = [noisy(0.8, noise, seed) for seed, noise in enumerate([0.02, 0.02, 0.3, 0.3])]
    tracks[2], tracks[3] = tracks[2][:210], tracks[3][190:]
    medians = cohort_of(tmp_path, tracks).summary["median_strength"]
    assert medians["b"] == pytest.approx(medians["a"], rel=0.2)


def test_noise_does_not_hide_a_loss_of_strength(tmp_path):
    result = cohort_of(tmp_path, [noisy(depth, 0.15, seed) for seed, depth in enumerate([0.8] * 3 + [0.2] * 3)])
    medians = result.summary["median_strength"]
    assert medians["b"] / medians["a"] == pytest.approx(0.25, abs=0.1)


@pytest.mark.parametrize(("groups", "is_corrected"), [("abbb", False), ("aabb", True)])
def test_noise_is_taken_off_only_if_all_groups_have_replicates(tmp_path, groups, is_corrected):
    result = cohort_of(tmp_path, [noisy(0, 0.2, seed) for seed in range(4)], groups)
    assert (result.loci[:, -1].mean() < 0.2) == is_corrected


def test_the_dips_of_a_small_group_are_no_noise(tmp_path):
    rng, groups = np.random.default_rng(0), "aabbbbbb"
    depths = {"a": dict.fromkeys(EDGES, 1.0), "b": {edge + 3 * (edge % 40 == 0): 1.0 for edge in EDGES}}
    result = cohort_of(tmp_path, [track(dips(depths[group]) + rng.normal(0, 0.01, 400)) for group in groups], groups)
    assert [start // BIN for start in result.differences["start"]] == [edge for edge in EDGES if edge % 40 == 0]


def test_a_large_domain_that_one_group_lacks_is_a_difference():
    others = [*pairwise(range(0, 176, 25)), *pairwise(range(305, 481, 25))]
    sets = [frame(scaled(rows)) for rows in [[*others, (200, 280)]] * 3 + [others] * 3]
    found = sc.compare_cohort("tads", sets, groups=[*"aaabbb"], tolerance=BIN).differences
    assert found.select("start", "to").rows() == [(200 * BIN, "none"), (280 * BIN, "none")]


@pytest.mark.parametrize(("depth", "is_noise"), [(0.1, True), (1.5, False)])
def test_a_pair_says_if_its_strengths_may_be_noise(depth, is_noise):
    result = with_insulation(noisy(depth, 0.2, 0), noisy(depth, 0.2, 1))
    assert ("That may be noise" in str(result)) == is_noise
    assert any("few dips in common" in warning for warning in result.warnings) == is_noise


@pytest.mark.parametrize(("leave_it_out", "is_gap"), [(2, True), (1, False)])
def test_the_edge_of_a_gap_that_only_some_sets_bridge_is_no_difference(leave_it_out, is_gap):
    before, after = list(pairwise(range(0, 201, 25))), list(pairwise(range(280, 481, 25)))
    gap, bridge = [*before, *after], [*before, (200, 305), *after[1:]]
    sets = [frame(scaled(rows)) for rows in [gap] * leave_it_out + [bridge] * (4 - leave_it_out)]
    has = sc.compare_cohort("tads", sets, tolerance=BIN).boundaries.filter(start=280 * BIN)[0, -1]
    assert has == (None if is_gap else 0)


@pytest.mark.parametrize("step", [BIN, BIN // 2])
def test_another_bin_size_is_warned_of(step):
    values = dips(dict.fromkeys(EDGES, 0.5))
    result = with_insulation(track(values), track(np.repeat(values, BIN // step), step=step))
    assert any("bin size of the insulation" in warning for warning in result.warnings) == (step != BIN)


PC1 = np.sin(np.arange(200) / 3 + 0.1)
STEP = 250_000
CHROMS = ("chr1", "chr2", "chr3")
GENES = pl.DataFrame(
    [
        (chrom, at * STEP + 9_000, at * STEP + 50_000, f"{chrom}_{at}")
        for chrom in CHROMS
        for at in np.flatnonzero(PC1 > 0)
    ],
    schema=["chrom", "start", "end", "name"],
    orient="row",
)


def eigenvector(path, values, signs=(1, 1, 1)):
    return saved(path, pl.concat(track(values * sign, chrom, STEP) for chrom, sign in zip(CHROMS, signs, strict=True)))


def with_bins_at(value, *bins):
    values = PC1.copy()
    values[list(bins)] = value
    return values


@pytest.mark.parametrize(("signs_a", "signs_b"), [((-1, 1, 1), (1, -1, 1)), ((-1, -1, -1), (-1, -1, -1))])
def test_with_genes_the_signs_of_the_files_change_nothing(tmp_path, signs_a, signs_b):
    def compared(of_a, of_b):
        a, b = eigenvector(tmp_path / "a.bg", PC1, of_a), eigenvector(tmp_path / "b.bg", with_bins_at(-1, 4), of_b)
        return sc.compare_states(a, b, genes=GENES)

    plain, turned = compared((1, 1, 1), (1, 1, 1)), compared(signs_a, signs_b)
    assert turned.genes.equals(plain.genes)
    assert turned.pc1.equals(plain.pc1)
    assert plain.genes.select("gene", "promoter_from", "promoter_to").row(0)[1:] == ("A", "B")


def test_a_change_within_a_compartment_leads_the_genes(tmp_path):
    a, b = eigenvector(tmp_path / "a.bg", PC1), eigenvector(tmp_path / "b.bg", with_bins_at(0.1, 4))
    top = sc.compare_states(a, b, genes=GENES).genes.head(3)
    assert set(top["gene"]) == {f"{chrom}_4" for chrom in CHROMS}
    assert (top["activity_change"] < -1).all()


@pytest.mark.parametrize(("signs", "has_direction"), [((1, 1, 1), True), ((1, -1, 1), False)])
def test_without_genes_a_change_has_a_direction_only_if_the_signs_agree(tmp_path, signs, has_direction):
    a, b = eigenvector(tmp_path / "a.bg", PC1), eigenvector(tmp_path / "b.bg", with_bins_at(-1, 4), signs)
    result = sc.compare_states(a, b, changes=True)
    assert ("from A to B" in " ".join(str(result).split())) == has_direction
    assert any("not known which compartment is A" in warning for warning in result.warnings) != has_direction


@pytest.mark.parametrize(("bins", "is_named"), [(44, True), (36, False)])
def test_a_mirror_image_of_10_mb_is_named(tmp_path, bins, is_named):
    mirrored = np.where(np.arange(200) < bins, -PC1, PC1)
    result = sc.compare_states(eigenvector(tmp_path / "a.bg", PC1), eigenvector(tmp_path / "b.bg", mirrored))
    assert any("chr1 from 0 to 11 Mb" in warning for warning in result.warnings) == is_named


def consensus_of(*sets):
    result = sc.compare_cohort("tads", [frame(scaled(spans)) for spans in sets], tolerance=BIN)
    return [(start // BIN, end // BIN, support) for _, start, end, support in result.consensus_domains.rows()]


def test_consensus_domains_keep_a_gap_that_most_samples_have():
    gapped, split = [(0, 10), (10, 20), (40, 50)], [(0, 5), (5, 10), (10, 20), (20, 40), (40, 50)]
    assert consensus_of(gapped, gapped, split) == [(0, 10, pytest.approx(2.5 / 3)), (10, 20, 1), (40, 50, 1)]


@pytest.mark.parametrize(("bins", "is_kept"), [(74, True), (76, False)])
def test_a_huge_stretch_without_any_edge_is_a_bridged_gap(bins, is_kept):
    spans = list(pairwise([0, 10, 20, 30, 30 + bins, 40 + bins, 50 + bins]))
    assert ((30, 30 + bins, 1) in consensus_of(spans, spans, spans)) == is_kept


def test_a_pure_loss_of_boundaries_tells_the_groups_apart():
    fewer = frame(scaled(list(pairwise([0, *EDGES[::2], 400]))))
    result = sc.compare_cohort(
        "tads", [DOMAINS] * 3 + [fewer] * 3, groups=[*"aaabbb"], tolerance=BIN, chrom_sizes=SIZES
    )
    assert result.summary["group_boundaries"] == {"a": 19, "b": 10}
    assert "boundary_f1 is 1.00 within groups and 0.69 between them" in str(result)


def test_one_insulation_track_for_both_sets_is_refused():
    with pytest.raises(sc.UsageError, match="every input the same strengths"):
        sc.compare_tads(DOMAINS, DOMAINS, insulation=track(dips({})))


def test_equal_eigenvectors_change_nowhere():
    said = str(sc.compare_states(track(PC1, step=STEP), track(PC1, step=STEP), genes=GENES))
    assert "largest changes are" not in said
    assert "PC1 is the same in both." in said
    assert "largest changes of PC1" not in said


@pytest.mark.parametrize(("q", "said"), [(0.0502, "just over 0.05"), (0.052, "0.052")])
def test_a_q_that_fails_is_not_rounded_to_one_that_passes(q, said):
    assert least_q_over(0.05, q) == f"the least q is {said}"


def test_a_difference_is_shown_with_its_values_and_says_when_samples_are_too_few(tmp_path):
    depths = [dict.fromkeys(EDGES, 0.4)] * 2 + [dict.fromkeys(EDGES, 0.4) | {100: 0.9}] * 2
    said = " ".join(str(cohort_of(tmp_path, [track(dips(own)) for own in depths])).split())
    assert "(weak (0.40) in a, strong (0.90) in b; q" in said
    assert "The best candidate has the least p that so few samples allow." in said
    mixed = cohort_of(tmp_path, [track(dips(own)) for own in depths[:3] + depths[:1]])
    assert not mixed.difference_totals[0]["beats_all_permutations"]


def test_a_time_course_without_replicates_gives_its_direction_and_each_place_once(tmp_path):
    few = frame(scaled([(0, 200), (200, 400)]))
    files = [str(saved(tmp_path / f"{at}.bed", rows)) for at, rows in enumerate([few, DOMAINS, DOMAINS])]
    sheet = pl.DataFrame({"file": files, "time": [0, 1, 2]})
    text = str(sc.compare_cohort("tads", samples=sheet, tolerance=BIN, format="bed", chrom_sizes=SIZES))
    said = " ".join(text.split())
    assert "18 boundaries, 0 lost and 18 gained." in said
    assert "Boundaries called per sample: 1 at time 0, 19 at time 1, 19 at time 2." in said
    assert "moved by over 40 kb" in said
    assert len({line.split()[0] for line in text.splitlines() if line.startswith("  chr1:")}) == 5


@pytest.mark.parametrize(("depths", "loci"), [({100: 0.5}, [101]), ({99: 0.5, 101: 0.5}, [99, 101])])
def test_two_calls_beside_one_dip_are_one_locus(tmp_path, depths, loci):
    calls = [saved(tmp_path / f"{at}.bed", frame(scaled([(0, at), (at, 400)]))) for at in (99, 101, 101)]
    tracks = [saved(tmp_path / f"{number}.bedgraph", track(dips(depths))) for number in range(3)]
    sheet = pl.DataFrame({"file": map(str, calls), "insulation": map(str, tracks)})
    found = sc.compare_cohort("tads", samples=sheet, tolerance=BIN, chrom_sizes=SIZES, loci=True).loci
    assert [start // BIN for start in found["start"]] == loci
