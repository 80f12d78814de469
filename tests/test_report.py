"""The report in a real browser, and its figures as files and charts."""

import shutil

import numpy as np
import pytest
from samples import EMISSIONS, STATES, TADS, emissions, frame, painted, scaled, tiling

import segcompare as sc

ODD = ["</script><img/src=x/onerror=alert(1)>", "__proto__", "a\"b'c\\", "{{7*7}}", "<!--"]


def odd_labels():
    rows = frame(painted(" ".join(ODD)))
    table = emissions({label: (at / 5, 0.1) for at, label in enumerate(ODD)}, marks=ODD[:2])
    return sc.compare_states(rows, rows, emissions=table, names=ODD[:2])


def many_states(count):
    a, b = (
        " ".join(f"E{state}" for state in np.random.default_rng(seed).integers(1, count + 1, 5000)) for seed in (1, 2)
    )
    return sc.compare_states(frame(painted(a)), frame(painted(b)))


RESULTS = {
    "states": lambda: sc.compare_states(*STATES, **EMISSIONS),
    "one state": lambda: sc.compare_states(frame(painted("x")), frame(painted("x"))),
    "100 states": lambda: many_states(100),
    "odd labels": odd_labels,
    "series": lambda: sc.compare_models(*EMISSIONS.values(), EMISSIONS["emissions_a"], names=ODD[:3]),
    "tads": lambda: sc.compare_tads(*TADS, permutations=9),
    "nested": lambda: sc.compare_tads(*[frame(scaled([(0, 9), (2, 5)], chrom=ODD[0]))] * 2, permutations=0),
    "cohort": lambda: sc.compare_cohort(
        "tads", [frame(tiling(seed)) for seed in (1, 1, 2, 2, 1)], groups=[*ODD[:2] * 2, None], names=ODD
    ),
    "cohort of two": lambda: sc.compare_cohort("states", STATES),
}


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Open a result's report. Any console message, dialog or request for another file fails the test."""
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("dialog", complaints.append)
    page.on("request", lambda request: request.url.endswith("/report.html") or complaints.append(request.url))

    def open_report(result):
        result.write(tmp_path)
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("body[data-drawn]")
        return page

    yield open_report
    page.close()
    assert complaints == []


@pytest.mark.parametrize("kind", RESULTS)
def test_every_figure_is_drawn_offline(kind, opened, tmp_path):
    result = RESULTS[kind]()
    page = opened(result)
    for name in result.figure_names:
        assert page.locator(f"#figure-{name} :is(canvas, svg .role-mark path)").count() > 0
        assert (tmp_path / f"report_data/{name}.tsv").read_text(encoding="utf-8").count("\n") > 1
    assert all(name in page.inner_text("body") for name in result.names)
    assert (tmp_path / "report.html").stat().st_size < 5e6


@pytest.mark.parametrize("options", [{}, {"one_to_one": True}], ids=["best", "one-to-one"])
def test_the_slider_shows_the_result_at_its_weight(options, opened):
    read = [sc.read_states(path) for path in STATES]
    page = opened(sc.compare_states(*read, **EMISSIONS, **options))
    seen = set()
    for weight in (0, 0.3, 1):
        page.locator("#weights input").fill(str(weight))
        weights = [weight, *(np.array([4, 2, 1]) / 7 * (1 - weight))]
        result = sc.compare_states(*read, weights=weights, **EMISSIONS, **options)
        expected = result.matches.select("state", "match", "verdict").fill_null("-").rows()
        shown = page.locator("table:has(caption:has-text('states in')) tbody tr").all_inner_texts()
        assert [(cells[0], cells[2], cells[3].split()[0]) for cells in (row.split("\t") for row in shown)] == expected
        assert page.inner_text(".answer") in " ".join(str(result).split())
        assert f"(weights {weight:g}, " in page.inner_text(".methods")
        seen.add(tuple(expected))
    assert len(seen) > 1


def test_the_chromosome_picker_zoom_and_tooltips(opened):
    page = opened(RESULTS["tads"]())
    figure = page.locator("#figure-domains")
    figure.locator("select").select_option("chr2")
    triangles = figure.locator(".role-mark.mark-area path")
    triangles.nth(4).hover()
    assert "chr2" in page.inner_text("#vg-tooltip-element")
    before = triangles.count()
    figure.locator(".window_brush_bg path").hover(force=True)
    page.mouse.wheel(0, -600)
    page.wait_for_function(f"document.querySelectorAll('#figure-domains .role-mark.mark-area path').length < {before}")


def test_a_thousand_states_keep_the_report_small(tmp_path):
    many_states(1000).write(tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 5e6


@pytest.mark.parametrize(
    ("kind", "ending", "magic"), [("states", "png", b"\x89PNG"), ("tads", "pdf", b"%PDF"), ("cohort", "svg", b"<svg")]
)
def test_figures_as_files_each_beside_its_numbers(kind, ending, magic, tmp_path):
    result = RESULTS[kind]()
    result.write(tmp_path, report=False, figures=ending)
    for name in result.figure_names:
        assert (tmp_path / f"figures/{name}.{ending}").read_bytes().startswith(magic)
        assert (tmp_path / f"figures/{name}.tsv").exists()


@pytest.mark.parametrize("kind", ["odd labels", "series", "tads", "cohort"])
def test_results_show_and_plot_in_a_notebook(kind):
    result = RESULTS[kind]()
    assert all(result.plot(name).to_dict()["datasets"]["table"] for name in result.figure_names)
    html = result._repr_html_()
    assert ("<table>" in html, "<img" in html) == (True, False)
