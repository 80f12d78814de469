"""The figures of the differences between a cohort's groups."""

from dataclasses import replace

import numpy as np
import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.cohort.compare import CohortComparison
from segcompare.cohort.differences import Differences
from segcompare.cohort.loci import Loci
from segcompare.cohort.loci_tables import TimeCourse
from segcompare.core.labels import natural_order
from segcompare.core.palette import CATEGORIES, NEUTRAL, drawn_colors
from segcompare.report.figures.figure import Figure
from segcompare.report.figures.heatmaps import cell_size, label_axis
from segcompare.report.figures.points import in_pixels, names_layer, placed_names
from segcompare.report.figures.vega import DASHED, LEGEND_BELOW, Spec, category, layer, quantity, tooltips
from segcompare.report.words.shared import place, symbols_first

_MOST_CONTRASTS = 6
_MOST_SAMPLES = 140
_NAMED = 12
_TOP_LOCI = 30
_TOP_PATHS = 15
_WIDTH, _HEIGHT = 500, 340
_GROUPS = pl.format("{} to {}", "group_from", "group_to")


def difference_figures(result: CohortComparison, differences: Differences, gene_results: GeneResults) -> list[Figure]:
    top = gene_results.with_genes(differences.strongest.head(10 * _TOP_LOCI), reach=differences.kind.gene_reach)
    top = top.with_columns(gene=pl.col("genes").list.first() if "genes" in top else pl.lit(None, pl.String))
    figures = []
    if differences.rows["q"].count():
        title = f"{differences.kind.plural.capitalize()}: effect against q"
        figures.append(_effect_against_q("effect", title, differences.rows, top, "effect", differences.fdr))
    genes = gene_results.genes
    if genes is not None and "effect" in genes and genes["q"].count():
        across = "activity_change" if genes["activity_change"].count() else "effect"
        figures.append(
            _effect_against_q("gene_effect", "Genes: effect against q", genes, genes, across, differences.fdr)
        )
    if result.loci and top.height:
        figures.append(_top_loci(result, result.loci, top.unique("locus", maintain_order=True).head(_TOP_LOCI)))
    if result.time_course and result.time_course.trajectories.height:
        figures.append(_paths(result, result.time_course))
    return [replace(figure, leads=True) for figure in figures]


def _effect_against_q(name: str, title: str, rows: pl.DataFrame, top: pl.DataFrame, across: str, fdr: float) -> Figure:
    """Rows with about one effect and one q are one point. The genes of the `top` rows are named."""
    drawn = [_GROUPS.alias("groups"), pl.col(across).round(2), pl.col("q").round_sig_figs(2)]
    frame = rows.select(drawn).drop_nulls().group_by(pl.all(), maintain_order=True).len("count")
    contrasts = frame["groups"].unique(maintain_order=True).head(_MOST_CONTRASTS).to_list()
    all_drawn = frame["groups"].n_unique() == len(contrasts)
    frame = frame.filter(pl.col("groups").is_in(contrasts))
    named = top.head(1_000).select(*drawn, "gene").drop_nulls().filter(pl.col("groups").is_in(contrasts))
    named = symbols_first(named.unique("gene", maintain_order=True)).head(_NAMED)

    values, limit = frame[across].to_numpy(), max(fdr, 1e-9)
    x_domain = [float(values.min(initial=0)) - 0.05, float(values.max(initial=0)) + 0.05]
    y_domain = [min(float(frame["q"].to_numpy().min(initial=0.5)), limit) ** 1.3, 1.0]  # The top is for names.
    x = in_pixels(named[across].to_numpy(), x_domain, _WIDTH)
    y = in_pixels(np.log(named["q"].to_numpy()), np.log(y_domain).tolist(), _HEIGHT)
    scale = {"type": "log", "reverse": True, "domain": y_domain, "nice": False}
    q = quantity("q", "q (log scale)", scale=scale, axis={"format": "~g", "grid": False})
    across_axis = quantity(across, across.replace("_", " "), scale={"domain": x_domain, "nice": False})
    color = category("groups", "groups", contrasts, CATEGORIES, legend=LEGEND_BELOW)
    opacity = {"condition": {"test": f"datum.q <= {fdr}", "value": 0.6}, "value": 0.2}
    points = layer(
        {"type": "circle", "size": 22}, x=across_axis, y=q, color=color, opacity=opacity, tooltip=tooltips(frame)
    )
    spec = {
        "width": _WIDTH,
        "height": _HEIGHT,
        "layer": [points, layer(DASHED, data=[{"q": limit}], y=q), names_layer()],
    }
    subject = f"Those above the dashed line pass q {fdr:g}."
    subject += "" if all_drawn else f" Only {_MOST_CONTRASTS} pairs of groups are drawn."
    guide = "The strongest share the least q that these samples allow, and so lie in one row at the top."
    names = placed_names(named["gene"].to_list(), x, y, _WIDTH, _HEIGHT, lift=_HEIGHT // 8)
    return Figure(name, title, guide, frame, spec, subject=subject, extra={"names": names})


def _top_loci(result: CohortComparison, loci: Loci, top: pl.DataFrame) -> Figure:
    places = [f"{place(*row[:3])} {row[3] or ''}".strip() for row in top.select("chrom", "start", "end", "gene").rows()]
    order = np.argsort(top["locus"].to_numpy())
    values = loci.at(top["locus"].to_numpy()[order])
    members = result.design.members
    samples = [sample for group in members.values() for sample in group[: _MOST_SAMPLES // len(members) + 1]]
    names = [f"{result.names[sample]} ({result.inputs[sample].group})" for sample in samples]
    frame = pl.concat(
        pl.DataFrame({"locus": pl.Series(places)[order], "sample": name, "value": values.column(sample)})
        for name, sample in zip(names, samples, strict=True)
    ).drop_nulls()
    if frame["value"].dtype == pl.String:
        color = _state_color("value", frame["value"], result)
    elif (frame["value"] < 0).any():
        color = quantity("value", "PC1", scale={"scheme": "redblue", "domainMid": 0, "reverse": True})
    else:
        color = quantity("value", "value", scale={"scheme": "blues", "zero": True})
    subject = "" if len(samples) == sum(map(len, members.values())) else "Only each group's first samples are drawn."
    guide = "Each cell is a sample's main state or its value, as in loci.tsv. The strongest difference comes first."
    spec = _grid(frame, ("locus", places), ("sample", names), color, row_height=15)
    return Figure("top_loci", f"The top {loci.kind.plural} by sample", guide, frame, spec, subject=subject)


def _paths(result: CohortComparison, course: TimeCourse) -> Figure:
    paths = course.trajectories.head(_TOP_PATHS).with_row_index("path", offset=1)
    times = course.trajectories.columns[:-2]
    frame = pl.concat(
        paths.select(pl.col("path"), time=pl.lit(time), state=paths[time], loci="loci", bases="bases") for time in times
    ).drop_nulls()
    order = paths["path"].to_list()
    grid = _grid(frame, ("path", order), ("time", times), _state_color("state", frame["state"], result), row_height=20)
    grid["encoding"]["x"]["title"] = "time"
    x = quantity("loci", "loci", aggregate="max")
    sizes = layer({"type": "bar", "color": NEUTRAL}, y=category("path", None, order, axis=None), x=x)
    spec = {"hconcat": [grid, sizes | {"width": 160, "height": grid["height"]}], "spacing": 8}
    guide = "Each row is a path of main states that changing loci take, the one with the most bases first."
    return Figure("paths", "Paths through time", guide, frame, spec)


def _state_color(field: str, states: pl.Series, result: CohortComparison) -> Spec:
    """As in the locus view."""
    labels = natural_order({*result.colors, *states})
    colors = dict(zip(labels, drawn_colors(labels, {"none": "#ffffff"} | result.colors), strict=True))
    used = natural_order(set(states))
    return category(field, None, used, [colors[label] for label in used])


def _grid(
    frame: pl.DataFrame, rows: tuple[str, list[str]], columns: tuple[str, list[str]], color: Spec, row_height: int
) -> Spec:
    step = cell_size(len(columns[1]), side=380)
    y = category(rows[0], None, rows[1], axis={"ticks": False, "domain": False, "labelFontSize": 10})
    x = category(columns[0], None, columns[1], axis=label_axis(columns[1], step, across=True))
    cells = layer({"type": "rect", "stroke": "white"}, y=y, x=x, fill=color, tooltip=tooltips(frame))
    return cells | {"width": step * len(columns[1]), "height": row_height * len(rows[1])}
