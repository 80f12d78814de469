"""Against the real files and the independent results in ../shared."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from samples import read_tsv

import segcompare as sc
from segcompare.cohort.geometry import clustered

EXPECTED = Path(__file__).parents[2] / "shared/expected"


def cases(name):
    if not (path := EXPECTED / name).exists():
        return []
    return read_tsv(path) if name.endswith(".tsv") else json.loads(path.read_text())


@pytest.mark.parametrize("case", cases("files.tsv"), ids=lambda case: f"{case['kind']}-{Path(case['file']).name}")
def test_each_file_is_read_or_refused_as_expected(case, data, cli):
    if case["file"].endswith((".bb", ".bw")):
        pytest.importorskip("pybigtools")
    outcome = cli("convert", case["kind"], data / case["file"], *case["options"].split())
    if case["refusal_names"]:
        assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)
        assert case["refusal_names"] in outcome.err
        return
    rows = pl.read_csv(outcome.out.encode(), separator="\t", has_header=False, infer_schema=False).get_columns()
    start, end = rows[1].cast(pl.Int64), rows[2].cast(pl.Int64)
    found = [len(start), (end - start).sum(), start.sum(), rows[3].n_unique() if case["labels"] else ""]
    assert list(map(str, found)) == [case[key] for key in ("rows", "sum_of_lengths", "sum_of_starts", "labels")]


@pytest.mark.parametrize("case", cases("states.json"), ids=lambda case: case["a"])
def test_states_equal_the_independent_results(case, data):
    files = {key: data / case[key] for key in ("a", "b", "emissions_a", "emissions_b") if key in case}
    result = sc.compare_states(**files, margins=case["margins"])
    assert result.compared_bp == case["compared_bp"]
    assert {name: result.scores[name] for name in case["scores"]} == pytest.approx(case["scores"], abs=1e-9)
    found = {(row["state_a"], row["state_b"]): row for row in result.pairs.to_dicts()}
    assert len(found) == len(case["pairs"])
    for pair in case["pairs"]:
        assert {key: found[pair["state_a"], pair["state_b"]][key] for key in pair} == pytest.approx(pair, abs=1e-9)


@pytest.mark.parametrize("case", cases("tads.json"), ids=lambda case: case["b"])
def test_tads_equal_the_independent_results(case, data):
    result = sc.compare_tads(data / case["a"], data / case["b"], tolerance=case["tolerance"], permutations=0)
    assert result.compared_bp == case["compared_bp"]
    expected = {name: value for name, value in case["scores"].items() if not name.startswith("boundary")}
    assert {name: result.scores[name] for name in expected} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("case", cases("boundaries.json"), ids=lambda case: case["b"])
def test_boundaries_equal_the_independent_results(case, data):
    result = sc.compare_tads(data / case["a"], data / case["b"], tolerance=case["tolerance"], permutations=0)
    assert {name: result.scores[name] for name in case["scores"]} == pytest.approx(case["scores"], abs=1e-9)


def test_a_model_without_h3k27me3_has_no_polycomb_state(data):
    models, roadmap = data / "states/chromhmm_6v10", data / "states/roadmap_models"
    ours = sc.read_states(models / "SAMN00849926_10_segments.bed.gz")
    given = {"emissions_a": models / "emissions_10.txt", "labels": roadmap / "browserlabelmap_18_core_K27ac.tab"}
    emissions = roadmap / "emissions_18_core_K27ac.txt"
    results = [
        sc.relabel(ours, like, emissions_b=emissions, **given) for like in data.glob("states/roadmap18_chr22/*.gz")
    ]
    for result in (*results, sc.relabel(ours, emissions, **given)):
        assert result.mapping["E10"] == "Quies"
        assert not [name for name in result.mapping.values() if "PC" in name or "Biv" in name]


def test_two_builds_of_one_cell_line_are_refused(data):
    with pytest.raises(sc.InputError, match=r"hg19.*hg38"):
        sc.compare_tads(*(next(data.glob(f"tads/browser_{build}/*KBM7*")) for build in ("hg19", "hg38")))


def test_emissions_found_beside_another_run_are_doubted(data):
    models = data / "states/chromhmm_6v10"
    result = sc.compare_states(
        models / "SAMN01737662_10_segments.bed.gz",
        models / "SAMN01737662_6_segments.bed.gz",
        emissions_a=data / "states/chromhmm_other_run/emissions_10.txt",
        emissions_b=models / "model_6.txt",
    )
    assert any("belong" in warning for warning in result.warnings)


def test_a_real_nested_list_moved_by_two_bins_is_all_shifted(data):
    domains = sc.read_tads(next(data.glob("tads/arrowhead/*GM12878*")))
    moved = domains.to_frame().with_columns(pl.col("start", "end") + 2 * domains.bin_size)
    assert sc.compare_tads(domains, moved, permutations=0).changes["shifted"] == moved.height


def test_the_largest_model_matches_itself(data):
    model = sc.read_emissions(data / "states/full_stack/emissions_100.txt")
    assert sc.compare_models(model, model).fates["fate"].to_list() == ["persists"] * 100


def test_replicates_cluster_by_cell_type(data):
    result = sc.compare_cohort("tads", samples=data / "tads/replicates/samples.tsv")
    group = np.array(result.samples["group"].to_list())
    jaccard = result.matrix("jaccard").drop("sample").to_numpy()
    order = group[clustered(1 - jaccard)[0]]
    assert (order[1:] != order[:-1]).sum() == 2
    assert jaccard[group[:, None] == group].min() > jaccard[group[:, None] != group].max()
    assert all(entry["passing"] > 1_000 for entry in result.difference_totals)


def test_the_bin_size_of_windows_of_5_mb(data):
    random = np.random.default_rng(0)
    sets = [sc.read_tads(path) for path in sorted(data.glob("tads/browser_hg19/*"))[::4]]
    right = []
    while len(right) < 200:
        domains = sets[random.integers(len(sets))]
        start = int(random.integers(200_000_000))
        window = domains.to_frame().filter(pl.col("start") >= start, pl.col("end") <= start + 5_000_000, chrom="chr2")
        if window.height:
            right.append(sc.read_tads(window).bin_size == domains.bin_size)
    assert np.mean(right) > 0.9


def test_two_annotations_of_grch38_are_not_refused(data):
    result = sc.compare_states(data / "states/segway/encode/segway.bed.gz", next(data.glob("states/ihec18/*")))
    assert result.compared_bp == 58_590_605


def test_lifted_states_agree_with_roadmaps_own_lift(data):
    old, new = (next(data.glob(f"states/{folder}/E032*")) for folder in ("roadmap25", "roadmap25_lifted"))
    result = sc.compare_states(old, new, chain_a=data / "genomes/hg19ToHg38.over.chain.gz")
    assert result.compared_bp > 77_000_000
    assert result.scores["agreement"] > 0.999


def test_lifted_domains_match_those_called_on_the_new_build(data):
    old, new = (next(data.glob(f"tads/browser_{build}/*KBM7*")) for build in ("hg19", "hg38"))
    chain = data / "genomes/hg19ToHg38.over.chain.gz"
    assert sc.compare_tads(old, new, chain_a=chain, permutations=19).chance["jaccard"]["adjusted"] == pytest.approx(
        0.82, abs=0.02
    )
    with pytest.raises(sc.InputError, match="other direction"):
        sc.read_tads(new, chain=chain)


def test_the_genes_of_t_cells_lead_and_move_as_their_rna_does(data):
    folder = data / "states/blood25"
    genes = sc.compare_cohort(
        "states", samples=folder / "t_cells.tsv", genes=data / "features/gencode_v10_genes.gtf.gz"
    ).genes
    first = genes.head(genes.height * 6 // 100).filter(pl.col("activity_change") > 0)
    assert {"CD3D", "CD3E", "CD2", "CD28", "PTPRC"} <= set(first["gene"])
    rna = pl.read_csv(folder / "rpkm.tsv", separator="\t").with_columns((pl.exclude("gene_id") + 1).log())
    both = genes.with_columns(pl.col("gene_id").str.head(15)).join(rna, "gene_id")
    change = pl.col("E037") + pl.col("E047") - pl.col("E003") - pl.col("E050")
    assert both.select(pl.corr("activity_change", change)).item() > 0.5
