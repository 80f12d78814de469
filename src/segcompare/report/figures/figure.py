"""A figure with its data."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING

import polars as pl

from segcompare.report.figures.vega import Spec

if TYPE_CHECKING:
    import altair

MOST_STATES = 120
_FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
# A figure fits an A4 page of 794 by 1,123 pixels, unless its labels would then be under 6 points: then it grows.
SIDE = 520
MOST_HEIGHT = 820
LEAST_FONT = 8
LEAST_ROW = 9
_CONFIG = {
    "font": _FONT,
    "view": {"stroke": None},
    "axis": {
        "labelFontSize": 11,
        "titleFontSize": 12,
        "titleFontWeight": 500,
        "gridColor": "#ececec",
        "labelLimit": 0,
        "maxExtent": 2000,
    },
    "legend": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": 500, "labelLimit": 0, "titleLimit": 0},
    "header": {"labelFontSize": 12, "labelFontWeight": 600, "labelLimit": 0},
    "title": {"fontSize": 12, "fontWeight": 600, "subtitleColor": "#555", "subtitleFontSize": 11},
    "mark": {"aria": False},
}


@dataclass(frozen=True, eq=False)
class DataTable:
    """The first rows of a `file` that has `rows_in_file`. Its columns chrom, start and end are shown as one place."""

    caption: str
    rows: pl.DataFrame
    file: str
    rows_in_file: int


@dataclass(frozen=True)
class Widget:
    """Controls above a figure. The page takes them from assets/<name>.html, and runs assets/<name>.js with `data`."""

    name: str
    data: Mapping[str, object]
    tables: Sequence[DataTable] = ()
    needs: Sequence[str] = ()  # These are further scripts.

    @property
    def scripts(self) -> list[str]:
        return [*self.needs, self.name]


@dataclass(frozen=True, eq=False)
class Figure:
    """`guide` says how to read it. The `spec` draws `data` under the name "table", and each of `extra` by its key.

    `subject` names the inputs. `data_name` is for the file of its numbers, where a table of the result has its name.
    `widget` is a function, as only the page needs its work done. One that `leads` follows the locus on the page.
    """

    name: str
    title: str
    guide: str
    data: pl.DataFrame
    spec: Spec
    _: KW_ONLY
    extra: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    subject: str = ""
    data_name: str = ""
    leads: bool = False
    widget: Callable[[], Widget] | None = None
    at: Callable[[str], "Figure"] | None = None  # A locus can be drawn at any gene or region.

    @property
    def files(self) -> dict[str, pl.DataFrame]:
        """Its numbers by the name of their file, the main ones first."""
        stem = self.data_name or self.name
        return {f"{stem}.tsv": self.data} | {f"{stem}_{name}.tsv": frame for name, frame in self.extra.items()}

    @property
    def datasets(self) -> dict[str, pl.DataFrame]:
        return {"table": self.data, **self.extra}

    def without_data(self) -> Spec:
        subtitle = textwrap.wrap(self.subject, 110, break_on_hyphens=False)
        title = {"text": self.title, "subtitle": subtitle, "anchor": "start", "fontSize": 14, "offset": 12}
        return {"data": {"name": "table"}, "config": _CONFIG, "description": self.title, **self.spec, "title": title}

    def _rows(self) -> Spec:
        return {name: frame.to_dicts() for name, frame in self.datasets.items()}

    def chart(self) -> "altair.TopLevelMixin":
        import altair

        drawn: altair.TopLevelMixin = altair.Chart.from_dict(self.without_data())
        return drawn.properties(datasets=self._rows())

    def image(self, image_format: str) -> bytes:
        import vl_convert

        spec = self.without_data() | {"datasets": self._rows()}
        if image_format == "png":
            return vl_convert.vegalite_to_png(spec, ppi=200)
        if image_format == "pdf":
            return vl_convert.vegalite_to_pdf(spec)
        return vl_convert.vegalite_to_svg(spec).encode()
