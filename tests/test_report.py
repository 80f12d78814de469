"""The report in Chromium."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from reports import GENES, ODD, RESULTS, result_of
from samples import EMISSIONS, STATES, frame, scaled, tiling

import segcompare as sc

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Open a result's report. Any console message, dialog or request for another file fails the test."""
    page, complaints = browser.new_page(viewport={"width": 1366, "height": 768}), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("dialog", complaints.append)
    page.on("request", lambda request: request.url.startswith("http") and complaints.append(request.url))

    def open_report(result):
        result.write(tmp_path)
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("body[data-drawn]")
        return page

    yield open_report
    page.close()
    assert complaints == []


def table(page, caption):
    return page.locator(f".table:has(h3:has-text('{caption}'))")


def rows_of(page, caption):
    return [row.split("\t") for row in table(page, caption).locator("tbody tr").all_inner_texts()]


def go_to(page, typed):
    page.fill("#locus [name=place]", typed)
    page.keyboard.press("Enter")


def expect_place(page, place):
    expect(page.locator("#locus [name=place]")).to_have_value(place)


@pytest.mark.parametrize("kind", RESULTS)
def test_every_figure_is_drawn_offline_and_every_link_leads_to_a_file(kind, opened, tmp_path):
    result = result_of(kind)
    page = opened(result)
    for name in result.figure_names:
        assert page.locator(f"#figure-{name} :is(canvas, svg .role-mark path)").count() > 0
    links = page.locator("a:not([href^='#'])").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert links
    assert all((tmp_path / link).is_file() for link in links)
    assert all(name in page.inner_text("body") for name in result.names)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert (tmp_path / "report.html").stat().st_size < 5e6


def test_the_locus_is_in_sight_and_a_row_leads_to_its_place(opened):
    page = opened(result_of("tads"))
    row = table(page, "most changed regions").locator("tbody tr").nth(2)
    assert page.locator("#locus").bounding_box()["y"] < 768
    place = row.locator("td").first.inner_text()
    first = page.input_value("#locus [name=place]")
    row.locator("td").last.click()
    expect(page.locator("#locus [name=place]")).not_to_have_value(first)
    assert page.url.endswith(f"#at={place}")
    shown = page.input_value("#locus [name=place]")
    (chrom, start, end), (shown_chrom, left, right) = (re.split("[:-]", text) for text in (place, shown))
    assert chrom == shown_chrom
    assert int(left) <= int(start) < int(end) <= int(right)

    page.reload()
    expect_place(page, shown)
    page.go_back()
    expect_place(page, first)


@pytest.mark.parametrize("kind", ["tads", "two groups"])
def test_one_box_takes_a_position_or_a_gene(kind, opened):
    page = opened(result_of(kind))
    for megabases, typed in enumerate(["chr2:1-2 Mb", "2:2,000,000-3,000,000", "chr2 3000000 4000000"], 1):
        go_to(page, typed)
        expect_place(page, f"chr2:{megabases}000000-{megabases + 1}000000")
    for typed, drawn in {"hoxd13": "HOXD13", ODD[0]: ODD[0]}.items():
        go_to(page, typed)
        expect(page.locator(".figure").first).to_contain_text(drawn)
    go_to(page, "nonesuch")
    expect(page.locator("#locus-status")).to_contain_text("no gene of that name")


def test_another_chromosome_is_shown_whole_and_the_buttons_move_and_zoom(opened):
    page = opened(result_of("tads"))
    go_to(page, "chr1:20-22 Mb")
    expect_place(page, "chr1:20000000-22000000")
    page.click("[aria-label='Move right']")
    expect_place(page, "chr1:21000000-23000000")
    page.click("text=Zoom out")
    expect_place(page, "chr1:19500000-24500000")
    page.select_option("#locus select", "chr2")
    expect_place(page, re.compile("^chr2:0-"))
    expect(page.locator("#figure-domains")).to_contain_text("chr2 (Mb)")
    assert page.locator("#figure-domains .mark-rect path").count() > 40


def test_domains_that_share_a_start_have_their_own_tooltips(opened):
    page = opened(result_of("nested"))
    for bar, end in enumerate([200_000, 360_000]):
        page.locator("#figure-domains .mark-rect.role-mark path").nth(bar).hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text(f":0-{end}")


def test_a_tooltip_leaves_out_what_is_missing(opened):
    page = opened(result_of("cohort"))
    page.locator("#figure-map .mark-symbol.role-mark path").nth(4).hover(force=True)
    expect(page.locator("#vg-tooltip-element")).to_contain_text("axis 1")
    assert "null" not in page.inner_text("#vg-tooltip-element")


def drawn_bars(page, figure="locus"):
    return page.evaluate(
        f"[...document.querySelectorAll('#figure-{figure} .mark-rect.role-mark path')].map(bar => bar.__data__.datum)"
    )


def test_any_place_has_the_rows_that_python_draws(opened):
    result = result_of("states")
    page = opened(result)
    for place in ("chr11:77000000-77300000", "chr11:0-400000", "chr11:134000000-134400000"):
        go_to(page, place)
        expect(page.locator("#figure-locus")).to_contain_text(f"{int(place.split('-')[1]):,}")
        rows = result.plot("locus", place).to_dict()["datasets"]["table"]
        on_page, in_python = (
            [(row["track"], row["start"], row["end"], row["kind"]) for row in own] for own in (drawn_bars(page), rows)
        )
        assert on_page == in_python != []


def test_a_whole_chromosome_is_drawn_by_pixel_and_says_so(opened):
    page = opened(result_of("states"))
    go_to(page, "chr11")
    expect(page.locator("#figure-locus")).to_contain_text("each pixel shows")
    assert len(drawn_bars(page)) <= 3 * 600


def test_a_track_that_is_not_held_says_so_inside_the_figure(opened, monkeypatch):
    monkeypatch.setattr("segcompare.report.figures.tracks.PAGE_BYTES", 100_000)
    page = opened(result_of("states"))
    assert "not held in this page" in saved(page, "locus")
    assert "changes" in {bar["track"] for bar in drawn_bars(page)}


def test_the_samples_of_a_cohort_can_be_chosen(opened):
    page = opened(result_of("100 samples"))
    expect(page.locator("#figure-locus")).to_contain_text("15 of 103 tracks")
    page.click("#locus summary")
    page.check("#locus label:has-text('library_077') input")
    expect(page.locator("#figure-locus")).to_contain_text("library_077")
    assert "library_077 (mutant)" in {bar["track"] for bar in drawn_bars(page)}


def test_the_address_keeps_the_place(opened):
    page = opened(result_of("tads"))
    go_to(page, "chr1:20-22")
    expect_place(page, "chr1:20000000-22000000")
    page.click("nav >> text=Methods")
    go_to(page, "chr9:1-2")
    expect(page.locator("#locus-status")).to_contain_text("no position")
    page.reload()
    expect_place(page, "chr1:20000000-22000000")
    expect(page.locator("#locus")).to_be_in_viewport()
    page.goto(page.url.split("#")[0] + "#at=100%")
    page.reload()
    page.wait_for_selector("body[data-drawn]")
    expect(page.locator("#locus-status")).to_contain_text("100%")


def test_zooming_stops_at_the_ends_of_a_chromosome(opened):
    page = opened(result_of("tads"))
    page.select_option("#locus select", "chr2")
    expect_place(page, re.compile("^chr2:0-"))
    whole = page.input_value("#locus [name=place]")
    page.click("text=Zoom out")
    page.click("[aria-label='Move right']")
    page.wait_for_url(f"**#view={whole}")


def test_the_data_link_gives_the_place_that_is_shown(opened):
    page = opened(result_of("tads"))
    go_to(page, "SOX2")
    expect(page.locator("#section-domains a.data")).to_have_text("SOX2.tsv")
    with page.expect_download() as download:
        page.click("#section-domains a.data")
    assert "chr2\t5000000\t5050000\tgenes\tgene\tSOX2" in download.value.path().read_text()


def test_a_gene_on_a_chromosome_that_was_not_compared_is_called_that(opened):
    result = sc.compare_tads(*[frame(tiling(seed)) for seed in (1, 2)], genes=GENES, permutations=0)
    page = opened(result)
    go_to(page, "sox2")
    expect(page.locator("#locus-status")).to_have_text("SOX2 is on chr2, which was not compared.")
    with pytest.raises(sc.UsageError, match="SOX2 is on chr2, which was not compared"):
        result.plot("locus", "sox2")


def test_a_table_is_searched_in_the_words_of_the_page(opened):
    page = opened(result_of("two groups"))
    differences, total = table(page, "strongest differences"), result_of("two groups").difference_totals[0]
    for typed, count in (("lost", total["losses"]), ("control to treated", total["candidates"])):
        differences.locator("input").fill(typed)
        expect(differences.locator(".count")).to_contain_text(f"{count} found")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="no pdftotext")
def test_every_column_and_a_count_of_the_other_rows_reach_the_pdf(opened, tmp_path):
    page = opened(result_of("wide table"))
    cells = [cell for row in rows_of(page, "")[::9] for cell in row]
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = subprocess.run(
        ["pdftotext", "-raw", tmp_path / "report.pdf", "-"], check=True, capture_output=True, text=True
    )
    printed = "".join(text.stdout.split())
    assert [cell for cell in cells if "".join(cell.split()) not in printed] == []
    assert "morerowsarenotprinted" in printed


def test_tables_are_searched_and_sorted(opened):
    page = opened(result_of("tads"))
    regions = table(page, "most changed regions")
    everything = rows_of(page, "most changed regions")
    assert regions.locator(".count").inner_text() == f"{len(everything)} rows"
    regions.locator("input").fill("SPLIT")
    assert rows_of(page, "most changed regions") == [row for row in everything if row[1] == "split"] != []
    regions.locator("input").fill("")
    for descending in (False, True):
        regions.locator("th:has-text('unmatched bp')").click()
        sizes = [int(row[2].replace(",", "")) for row in rows_of(page, "most changed regions")]
        assert sizes == sorted(sizes, reverse=descending)


def test_a_sample_is_found_among_300(opened):
    page = opened(result_of("300 samples"))
    page.fill("#finder input", "y_21")
    assert page.inner_text("#finder-status").startswith("10 samples")
    page.fill("#finder input", "y_217")
    assert page.locator("#finder tbody tr").first.inner_text().split("\t") == ["1", "library_216", "wild type", "1.000"]
    for figure in ("heatmap", "map"):
        assert "library_217" in saved(page, figure)


def saved(page, figure):
    """The SVG that the keyboard saves."""
    page.focus(f"#section-{figure} [data-save=svg]")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.suggested_filename == f"{figure}.svg"
    return download.value.path().read_text(encoding="utf-8")


def test_the_keyboard_saves_the_figure_as_it_is_shown(opened):
    page = opened(result_of("tads"))
    go_to(page, "SOX2")
    expect(page.locator("#figure-domains")).to_contain_text("SOX2")
    image = saved(page, "domains")
    assert image.startswith("<svg")
    assert all(text in image for text in ["Along the genome", "SOX2", "conserved", *result_of("tads").names])


@pytest.mark.parametrize("options", [{}, {"one_to_one": True}], ids=["best", "one-to-one"])
def test_the_whole_page_follows_the_slider(options, opened):
    read = [sc.read_states(path) for path in STATES]
    own = sc.compare_states(*read, **EMISSIONS, **options)
    page = opened(own)
    seen = set()
    for weight in (0, 0.3, 1):
        page.locator("#weights input").fill(str(weight))
        weights = [weight, *(np.array([4, 2, 1]) / 7 * (1 - weight))]
        result = sc.compare_states(*read, weights=weights, **EMISSIONS, **options)
        expected, before = (
            one.matches.select("state", "match", "verdict").fill_null("-").rows() for one in (result, own)
        )
        assert [(cells[0], cells[2], cells[3].split()[0]) for cells in rows_of(page, "states in")] == expected
        assert " - ".join(page.locator(".answer li").all_inner_texts()) in " ".join(str(result).split())
        assert f"(weights {weight:g}, " in page.inner_text(".methods")
        differing = sum(now != then for now, then in zip(expected, before, strict=True))
        assert page.inner_text("#weights-status").startswith(f"{differing} of the matches or verdicts differ")
        drawn = result.plot("score").to_dict()["datasets"]["table"]
        cells = drawn_bars(page, "score")
        assert [cell["score"] for cell in cells] == pytest.approx([cell["score"] for cell in drawn], abs=1e-4)
        assert [cell["match"] for cell in cells] == [cell["match"] for cell in drawn]
        seen.add(tuple(expected))
    assert len(seen) > 1


def test_the_slider_and_its_number_agree_after_going_back(opened):
    page = opened(result_of("states"))
    page.locator("#weights input").fill("0.1")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("body[data-drawn]")
    assert float(page.inner_text("#weights output")) == pytest.approx(
        float(page.input_value("#weights input")), abs=0.005
    )


def test_the_page_says_what_its_words_mean(opened):
    page = opened(result_of("tads"))
    assert {"shifted", "complex", "moc", "adjusted"} <= set(page.locator("#words dt").all_inner_texts())


def test_a_region_is_found_by_any_of_its_genes(opened):
    genes = [("chr1", 500_000 + 20_000 * at, 501_000 + 20_000 * at, f"GENE{at}X") for at in range(12)]
    sets = (frame(scaled(spans)) for spans in ([(0, 10), (10, 30)], [(0, 10), (10, 20), (20, 30)]))
    result = sc.compare_tads(*sets, genes=frame(genes).rename({"state": "gene"}), permutations=0)
    regions = table(opened(result), "The most changed regions")
    regions.locator("input").fill("GENE11X")
    expect(regions.locator(".count")).to_have_text("1 found in 1 row")
