"""Reading emissions: a value per state and mark."""

import math
import re
from typing import Literal, NamedTuple, cast

import numpy as np
import polars as pl

from segcompare.core.arrays import Floats
from segcompare.core.inputs import Emissions, Fit
from segcompare.core.labels import natural_order
from segcompare.core.options import ReadOptions, Source
from segcompare.core.palette import parse_color
from segcompare.io.dialect import is_number
from segcompare.io.layout import Format, choose_format
from segcompare.io.reading import open_table
from segcompare.io.table import Table, is_pandas, text
from segcompare.limits import MAX_EMISSIONS, MAX_NAME_CHARS, MAX_STATES
from segcompare.units import first_few, one_line

_ORDER = re.compile(r"\((Emission|User|Transition|Fixed) order\)", re.IGNORECASE)


class _Entry(NamedTuple):
    line: int
    state: str
    mark: str
    value: float


def read_emission_table(source: Source | Emissions, options: ReadOptions | None = None) -> Emissions:
    if isinstance(source, Emissions):
        return source
    if is_pandas(source) and not any(str(name).lower().startswith("state") for name in source.columns):
        unnamed_rows = source.index.name is None and list(source.index) == list(range(len(source)))
        if not unnamed_rows:
            source = cast(Source, source.reset_index())  # The states are its index.
    reading, table = open_table(source, options)
    format_ = choose_format(_FORMATS, table, options.format if options else None)
    reading.format = format_.name
    if format_.note:
        reading.notes.append(format_.note)
    kind: Literal["probability", "signal"] = "signal" if format_.name in ("segway", "ideas") else "probability"
    entries = format_.layout(table, ReadOptions())
    odd = next((entry for entry in entries if not 0 <= entry.value <= 1), None)
    if kind == "probability" and odd:
        raise table.error(
            f"{odd.mark} of state {odd.state} is {odd.value:g}, not a probability, so these are not emissions; "
            "give ChromHMM's emissions_N.txt or model_N.txt",
            odd.line,
        )
    states, marks, values = _matrix(table, entries)
    states = tuple(map(one_line, states))
    unused = [name for name in table.header[1:] if name not in marks and not name.lower().startswith("state")]
    if reading.format == "table" and any(unused):
        reading.warnings.append(f"columns without numbers left out: {first_few(unused)}")
    order = _order_letter(table, reading.format)
    fit = _fit(table, states) if reading.format == "model" else None
    return Emissions(
        origin=reading.origin(), states=states, marks=marks, values=values, kind=kind, order=order, fit=fit
    )


def _fit(table: Table, states: tuple[str, ...]) -> Fit | None:
    """None if the file lacks the log-likelihood or a transition. The shares are those that the transitions keep."""
    stated = table.cells(4, most=1)[0][1][3]
    rows = [cells for _, cells in table.cells(4, text(0) == "transitionprobs", len(states) ** 2)]
    given = {(before, after): float(typed) for _, before, after, typed in rows if _is_finite(typed)}
    transitions = np.array([[given.get((before, after), np.nan) for before in states] for after in states])
    if np.isnan(transitions).any() or not _is_finite(stated):
        return None
    equations = np.vstack([transitions - np.eye(len(states)), np.ones(len(states))])
    shares = np.linalg.lstsq(equations, np.append(np.zeros(len(states)), 1), rcond=None)[0].clip(min=0)
    return Fit(float(stated), dict(zip(states, shares.tolist(), strict=True)))


def _is_finite(typed: str) -> bool:
    return re.fullmatch(r"-?\d+\.?\d*(?:[eE][-+]?\d{1,3})?", typed) is not None and math.isfinite(float(typed))


def _order_letter(table: Table, format_name: str) -> str | None:
    if format_name == "model":
        return table.column(2)[0] if table.column(2)[0] in ("E", "T", "U", "F") else None
    stated = _ORDER.search(" ".join(table.dialect.head[:10] if table.dialect else table.header))
    return stated[1][0].upper() if stated else None


def _matrix(table: Table, entries: list[_Entry]) -> tuple[tuple[str, ...], tuple[str, ...], Floats]:
    if not entries:
        raise table.error("holds no emissions; check that the file is whole")
    states = natural_order({entry.state for entry in entries})
    marks = tuple(dict.fromkeys(entry.mark for entry in entries))
    if len(states) > MAX_STATES:
        raise table.error(f"{len(states):,} states, over the limit of {MAX_STATES:,}")
    row = {state: index for index, state in enumerate(states)}
    column = {mark: index for index, mark in enumerate(marks)}
    values = np.full((len(states), len(marks)), np.nan)
    for entry in entries:
        if not math.isnan(values[row[entry.state], column[entry.mark]]):
            raise table.error(f"state {entry.state} has {entry.mark} a second time; keep one", entry.line)
        values[row[entry.state], column[entry.mark]] = entry.value
    if np.isnan(values).any():
        state, mark = np.argwhere(np.isnan(values))[0]
        raise table.error(f"state {states[state]} has no value for {marks[mark]}; check that the file is whole")
    return states, marks, values


def _rows(table: Table, columns: int, keep: pl.Expr | bool = True) -> list[tuple[int, list[str]]]:
    most = MAX_EMISSIONS // max(columns, 1)
    rows = table.cells(columns, keep, most + 1)
    if len(rows) > most:
        raise table.error(f"over the limit of {MAX_EMISSIONS:,} cells for emissions")
    return rows


def _entry(table: Table, line: int, state: str, mark: str, typed: str) -> _Entry:
    try:
        value = float(typed.replace(",", "."))
    except ValueError:
        value = math.nan
    if max(len(state), len(mark)) > MAX_NAME_CHARS:
        raise table.error(
            f"the name of a state or mark is over the limit of {MAX_NAME_CHARS} characters; shorten it", line
        )
    if not state:
        raise table.error("the state is missing; correct or remove the row", line)
    if not math.isfinite(value):
        raise table.error(f"{mark} of state {state} is {typed[:40]!r}, not a number; correct it", line)
    return _Entry(line, state, mark, value)


def _wide(table: Table, _: ReadOptions) -> list[_Entry]:
    """A row per state and a column per mark. Row names and columns of remarks are no marks."""
    states = next((at for at, name in enumerate(table.names) if name.startswith("state")), 0)
    if any(re.fullmatch(r"0?[.,]\d*[1-9]\d*(?:e-\d+)?", name, re.I) for name in table.column(states)):
        raise table.error("the first column holds values, not the states' names or numbers; put those first")
    marks = [at for at in range(table.width) if at != states and any(map(_is_value, table.column(at)))]
    if table.names[:1] == [""] and states:
        marks = marks[1:]
    if not marks or len(table.header) <= marks[-1] or not all(table.header[at] for at in marks):
        raise table.error(
            "not emissions: these need a header that names each mark, then a row per state, as in ChromHMM's "
            "emissions_N.txt (or its model_N.txt, Segway's signal_distribution.tab or IDEAS's .para)"
        )
    return [
        _entry(table, line, cells[states], table.header[at], cells[at])
        for line, cells in _rows(table, table.width)
        for at in marks
    ]


def _is_value(cell: str) -> bool:
    return is_number(cell) and parse_color(cell) is None


def _model(table: Table, _: ReadOptions) -> list[_Entry]:
    rows = _rows(table, 6, (text(0) == "emissionprobs") & (text(4) == "1"))
    entries = [_entry(table, line, state, mark, typed) for line, (_, state, _, mark, _, typed) in rows]
    states, marks = table.column(0)[0], table.column(1)[0]
    if states.isdecimal() and marks.isdecimal() and len(entries) != int(states) * int(marks):
        raise table.error(
            f"{len(entries)} emissions for {states} states and {marks} marks; check that the file is whole"
        )
    return entries


def _segway(table: Table, _: ReadOptions) -> list[_Entry]:
    label, track, mean = (table.find(name) or default for default, name in enumerate(("label", "trackname", "mean")))
    rows = _rows(table, max(label, track, mean) + 1)
    return [_entry(table, line, cells[label], cells[track], cells[mean]) for line, cells in rows]


def _ideas(table: Table, _: ReadOptions) -> list[_Entry]:
    """Sums over each state's bins, to divide by their count. The columns with * are products."""
    entries = []
    for state, (line, cells) in enumerate(_rows(table, len(table.header))):
        count, *sums = (_entry(table, line, str(state), *named) for named in zip(table.header, cells, strict=True))
        entries += [entry._replace(value=entry.value / (count.value or 1)) for entry in sums if "*" not in entry.mark]
    return entries


_FORMATS = (
    Format("model", "read as ChromHMM's model file", lambda table: "probinit" in table.column(0), _model),
    Format("segway", "read as Segway's signal means", lambda table: {"trackname", "mean"} <= {*table.names}, _segway),
    Format("ideas", "read as IDEAS's signal means", lambda table: table.names[:1] == ["count"], _ideas),
    Format("table", "", lambda _: True, _wide),
)
