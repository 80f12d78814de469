"""Figures as files and charts, and the words that go with them."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from reports import many_states, result_of
from samples import EMISSIONS, STATES, TADS, frame, painted

import segcompare as sc
from segcompare.report.figures.points import placed_names

A4 = (794, 1123)


def drawn(result, folder):
    result.write(folder, report=False, figures="svg")
    return {name: ElementTree.parse(folder / f"figures/{name}.svg").getroot() for name in result.figure_names}


def texts(image):
    return [" ".join(element.itertext()) for element in image.iterfind(".//{*}text")]


@pytest.mark.parametrize(
    "kind", ["states", "100 states", "tads", "two groups", "100 samples", "time course", "strengths", "series"]
)
def test_every_figure_is_legible_names_its_inputs_in_full_and_fits_a4_if_it_can(kind, tmp_path):
    result = result_of(kind)
    for name, image in drawn(result, tmp_path).items():
        sizes = [float(text.get("font-size").removesuffix("px")) for text in image.iterfind(".//{*}text")]
        assert min(sizes) >= 8, name
        assert float(image.get("width")) <= A4[0] or kind.startswith("100"), name
        assert float(image.get("height")) <= A4[1] or kind.startswith("100"), name
        assert result.names[0] in " ".join(texts(image)), name
        assert not any(text.endswith("\N{HORIZONTAL ELLIPSIS}") for text in texts(image)), name


@pytest.mark.parametrize("kind", ["two groups", "100 samples"])
def test_a_heatmap_names_every_sample_on_both_axes(kind, tmp_path):
    result = result_of(kind)
    labels = texts(drawn(result, tmp_path)["heatmap"])
    assert all(labels.count(name) == 2 for name in result.names)


def test_the_legend_of_two_samples_shows_their_score(tmp_path):
    result = sc.compare_cohort("tads", TADS)
    assert f"{result.pairs['boundary_containment'][0]:.3f}" in texts(drawn(result, tmp_path)["heatmap"])


def test_groups_keep_their_colours_beside_a_group_of_one():
    result = result_of("group of one")
    for name in ("map", "apart"):
        assert result.plot(name).to_dict()["layer"][0]["encoding"]["color"]["scale"]["domain"] == ["a", "b", "c"]


def test_a_thousand_states_keep_the_report_small(tmp_path):
    many_states(1000).write(tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 5e6


@pytest.mark.parametrize(("kind", "ending", "magic"), [("states", "png", b"\x89PNG"), ("tads", "pdf", b"%PDF")])
def test_figures_as_files_and_no_file_of_numbers_has_the_name_of_a_table(kind, ending, magic, tmp_path):
    result = result_of(kind)
    result.write(tmp_path, figures=ending)
    for name in result.figure_names:
        assert (tmp_path / f"figures/{name}.{ending}").read_bytes().startswith(magic)
    tables, beside_page, beside_figures = (
        {path.name for path in (tmp_path / folder).glob("*.tsv")} for folder in ("", "report_data", "figures")
    )
    assert beside_page == beside_figures
    assert not tables & beside_page


@pytest.mark.parametrize("kind", ["odd labels", "series", "tads", "cohort"])
def test_results_show_and_plot_in_a_notebook(kind):
    result = result_of(kind)
    assert all(result.plot(name).to_dict()["datasets"]["table"] for name in result.figure_names)
    html = result._repr_html_()
    assert "<table>" in html
    assert "<img" not in html


def methods_of(result, folder):
    result.write(folder)
    return re.search('class="methods">(.*)</p>', (folder / "report.html").read_text(encoding="utf-8"))[1]


def test_methods_describe_this_run(tmp_path):
    a, b = frame(painted("x x y y z z")), frame(painted("x y y z z z"))
    regions, exclude = tmp_path / "wanted.bed", tmp_path / "blacklist.bed"
    regions.write_text("chr1\t0\t1000\n")
    exclude.write_text("chr1\t0\t200\n")
    limits = {"regions": regions, "exclude": exclude}
    methods = methods_of(sc.compare_states(a, b, **limits), tmp_path / "pair")
    assert all(words in methods for words in ["wanted.bed", "blacklist.bed"])
    assert "by more than 0.5" not in methods
    cohort = sc.compare_cohort("states", [a, a, b, b], groups=[*"aabb"], from_state="x", **limits)
    assert all(words in methods_of(cohort, tmp_path / "cohort") for words in ["wanted.bed", "blacklist.bed", "from x"])
    assert "by more than 0.5" in methods_of(sc.compare_states(*STATES, **EMISSIONS), tmp_path / "two")


def test_methods_name_no_test_that_was_not_run(tmp_path):
    methods = methods_of(sc.compare_cohort("tads", TADS, groups=[*"ab"], features=TADS[0]), tmp_path)
    assert "permuting" not in methods
    assert "false discovery" not in methods
    assert "one bin (40,000 bp)" in methods
    assert "the share of boundaries with the feature" in methods


def test_gene_names_that_would_collide_are_left_out(tmp_path):
    a, b = frame(painted("Off On Off", step=10_000)), frame(painted("Off Off Off", step=10_000))
    starts = [2_000, *range(15_000, 15_080, 10)]
    genes = frame([("chr1", start, start + 100, f"GENE{start}") for start in starts]).rename({"state": "gene"})
    names = [text for text in texts(drawn(sc.compare_states(a, b, genes=genes), tmp_path)["locus"]) if "GENE" in text]
    assert sorted(names) == ["GENE15000", "GENE15010", "GENE15020", "GENE15030", "GENE2000"]


def test_a_locus_is_drawn_at_a_gene_or_a_region():
    result = result_of("tads")
    assert "SOX2" in {row["label"] for row in result.plot("locus", "sox2").to_dict()["datasets"]["table"]}
    rows = result.plot("locus", at="2:20-22Mb").to_dict()["datasets"]["table"]
    assert all(row["chrom"] == "chr2" and row["start"] < 22e6 and row["end"] > 20e6 for row in rows)
    assert rows
    with pytest.raises(sc.UsageError, match="no gene has that name"):
        result.plot("locus", "nonesuch")


def test_the_names_of_points_in_one_place_do_not_overprint():
    names = placed_names(["sample"] * 20, np.full(20, 200.0), np.zeros(20), 400, 400)
    assert names["name_y"].sort().diff().min() >= 12
