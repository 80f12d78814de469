"""A pair's scores on each chromosome."""

from collections.abc import Sequence

import polars as pl

from segcompare.core.palette import BLUE
from segcompare.core.scores import Score
from segcompare.report.figures.figure import MOST_HEIGHT, Figure, category, quantity, tooltips

_MOST_CHROMOSOMES = 60


def per_chromosome(table: pl.DataFrame, scores: Sequence[Score]) -> Figure:
    frame = table.filter(pl.col("compared_bp").rank("ordinal", descending=True) <= _MOST_CHROMOSOMES)
    chroms = frame["chrom"].to_list()
    drawn = [score.name for score in scores if frame[score.name].count()]
    note = f" Only the {_MOST_CHROMOSOMES} largest are drawn." if frame.height < table.height else ""
    spec = {
        "transform": [{"fold": drawn, "as": ["score", "value"]}],
        "facet": {"column": {"field": "score", "sort": drawn, "title": None}},
        "resolve": {"scale": {"x": "independent"}},
        "spec": {
            "width": 140,
            "height": min(15, MOST_HEIGHT // len(chroms)) * len(chroms),
            "mark": {"type": "circle", "size": 55, "color": BLUE, "opacity": 1},
            "encoding": {
                "y": category("chrom", None, chroms, axis={"grid": True}),
                "x": quantity("value", axis={"tickCount": 5}),
                "tooltip": tooltips(frame),
            },
        },
    }
    guide = f"A chromosome that stands out may be rearranged, inverted or cut short. Each score has its own axis.{note}"
    return Figure(
        name="chromosomes",
        data_name="chromosomes_drawn",
        title="Scores per chromosome",
        guide=guide,
        data=frame,
        spec=spec,
    )
