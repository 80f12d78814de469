"""The formats of state files. The first that recognises a table reads it."""

import re

import polars as pl

from segcompare.core.options import ReadOptions
from segcompare.errors import flag
from segcompare.io.columns import Columns, interval_columns, numbers, numeric
from segcompare.io.dialect import is_number
from segcompare.io.layout import Format, Layout, gff_attribute, is_gff, one_of, pick, pick_intervals, signal_value
from segcompare.io.table import MASKED, Table, cell, text
from segcompare.io.tad_formats import is_insulation

_LABEL = ("state", "states", "label", "chromatin_state", "chromatin state", "mnemonic", "name", "annotation")
_OF_BED = ("score", "strand", "thickstart", "thickend", "itemrgb")
_NO_LABEL = (*_OF_BED, "width", "length", "size", "id", "color", "colour", "region", "arm", "weight")
_EIGENVECTOR = ("e1", "pc1", "ev1", "eig1", "eigen1", "eigen", "eigenvector")
_REGION = ("region", "arm")
_MASKED = (*MASKED, ".", "0")
_FRACTION = re.compile(r"[.,]\d*[1-9]|e-")
_MOST_SAMPLES_SEARCHED = 12
_NO_VALUE = "the eigenvector's value is no number"
_COLOR = re.compile(r"\d{1,3},\d{1,3},\d{1,3}|#[0-9a-fA-F]{6}")


def _bed(table: Table, options: ReadOptions) -> Layout:
    if _is_a_model(table):
        raise table.error(
            f"these are emissions or a model, not segments; give them with {flag('--emissions')}, or compare them "
            f"with `models` (as the reference of `relabel`, they need {flag('--emissions-a')} and no "
            f"{flag('--emissions-b')})"
        )
    if is_insulation(table) and not (options.columns or options.sample):
        raise table.error("it holds insulation scores, not states or an eigenvector; compare it with `tads`")
    columns = interval_columns(table, options)
    sample = options.sample if options.sample in table.header else None
    if sample:
        columns = columns._replace(label=table.header.index(sample))
    elif columns.label is None and not options.sample:
        columns = columns._replace(label=_label_column(table, columns))
    label = columns.label
    if label is not None and options.format is None and _holds_an_eigenvector(table, label):
        return _eigenvector(table, options)
    rows = pick_intervals(table, columns, label=label, color=_color_column(table), invalid=_is_cut(table, label or 0))
    return Layout(
        rows=rows,
        columns=columns,
        problem="a label holds a space or comma that also separates the columns; separate them by tabs",
        sample=sample or _chosen_header(table, options, label),
        warning="" if options.columns else _unused_values(table, columns),
    )


def _unused_values(table: Table, columns: Columns) -> str:
    values = table.find(*_EIGENVECTOR)
    if values in (None, columns.label):
        return ""
    option = columns._replace(label=values).as_option(table)
    return f"only the labels are read; to compare the eigenvector's values instead, give {option}"


def _is_a_model(table: Table) -> bool:
    return "order)" in "".join(table.header[:1]) or "probinit" in table.column(0)


def _chosen_header(table: Table, options: ReadOptions, label: int | None) -> str | None:
    """A column that --columns picks from several samples names the sample, as it would with --sample."""
    if options.columns and not options.sample and label and len(_alike_columns(table, label)) > 1:
        return table.header[label]
    return None


def _label_column(table: Table, columns: Columns) -> int:
    """The column that the header calls so, or else the first after the positions. A rival to it needs a choice."""
    named = table.find(*_LABEL)
    if named is not None and named not in columns[:3] and set(table.column(named)) - {".", ""}:
        return named
    other = {columns.chrom, *(at for at, name in enumerate(table.names) if name in _NO_LABEL)}
    other |= {at for at in range(table.width) if set(table.column(at)) in ({"+"}, {"+", "-"}) and at < table.width - 1}
    candidates = [at for at in range(columns.end + 1, table.width) if at not in other]
    words = [at for at in candidates if _holds_recurring_words(table, at)]
    if not candidates or not (words or set(table.column(candidates[0])) - {".", ""}):
        raise table.error("no state label: states need chrom, start, end and a label; compare domains with `tads`")
    label = candidates[0]
    if len(_alike_columns(table, label)) > 1:
        one_of(
            table, [table.header[at] for at in candidates if at < len(table.header)], None, flag("--sample"), "samples"
        )
    values = set(table.column(label)) - {""}
    is_score = numeric(table, label) and (len(values) == 1 or not all(map(str.isdecimal, values)))
    is_id = len(values) == len(table.sample) > 5
    if words and table.has_own_header and _holds_an_eigenvector(table, label):
        return words[0]
    if words and label not in words and (is_score or is_id or values <= {"."}):
        choice = columns._replace(label=words[0]).as_option(table)
        raise table.error(f"column {label + 1} holds no states, but column {words[0] + 1} may; give {choice}")
    return label


def _holds_recurring_words(table: Table, column: int) -> bool:
    values = set(table.column(column)) - {""}
    words = all(
        re.search(r"[^\W\d]", value) and not is_number(value) and not _COLOR.fullmatch(value) for value in values
    )
    return words and 1 < len(values) <= max(5, len(table.sample) // 2)


def _alike_columns(table: Table, label: int) -> list[int]:
    """The named columns from this one on that share a value with it: a column per sample."""
    if not table.has_own_header or label >= len(table.header):
        return []
    values = set(table.column(label)) - {""}
    named = range(3, min(table.width, len(table.header)))
    return [at for at in named if table.names[at] not in _NO_LABEL and not values.isdisjoint(table.column(at))]


def _is_cut(table: Table, label: int) -> pl.Expr | None:
    """Unless tabs separate the columns: the rows whose label runs on into the next cell."""
    if not table.dialect or table.dialect.separator == "\t" or len(table.dialect.header) > label + 1:
        return None
    runs_on = cell(label + 1).is_not_null()
    label_is_last = table.header or min(map(len, table.sample)) == label + 1
    if label_is_last:
        return runs_on
    return runs_on & _is_no_score(label + 1) if table.dialect.separator == " " else None


def _holds_an_eigenvector(table: Table, column: int) -> bool:
    """Fractions that are negative or hardly recur, among masked bins."""
    cells = [value for value in table.column(column) if value.lower() not in _MASKED]
    if not all(map(is_number, cells)) or 2 * sum(_FRACTION.search(value) is not None for value in cells) <= len(cells):
        return False
    return any(value.startswith("-") for value in cells) or len(set(cells)) > max(8, len(cells) // 2)


def _eigenvector_columns(table: Table, columns: Columns) -> list[int]:
    named = table.find(*_EIGENVECTOR)
    if named is not None:
        return [named]
    after = range(columns.end + 1, min(table.width, _MOST_SAMPLES_SEARCHED))
    found = [at for at in after if _holds_an_eigenvector(table, at) and table.names[at : at + 1] != ["weight"]]
    return found if table.has_own_header else found[:1]


def _is_eigenvector(table: Table) -> bool:
    """A column of text labels beside it wins, unless it only repeats the signs. So do state numbers before a score."""
    if table.width == 1:
        return _holds_an_eigenvector(table, 0)
    columns = interval_columns(table)
    found = _eigenvector_columns(table, columns)
    if _is_a_model(table) or is_insulation(table) or not found:
        return False
    later = range(columns.end + 1, table.width)
    after = [at for at in later if at != table.find(*_REGION) and not _repeats_the_signs(table, at, found[0])]
    if any(_holds_recurring_words(table, at) for at in after):
        return False
    first = next((at for at in after if not set(table.column(at)) <= set("+-.")), None)
    return table.find(*_EIGENVECTOR) is not None or first in found


def _repeats_the_signs(table: Table, labels: int, values: int) -> bool:
    """FAN-C writes A or B before each value, and A before the zeros of masked bins."""
    rows = zip(table.column(labels), numbers(table, values), strict=True)
    return all(label == ("A" if value > 0 else "B") for label, value in rows if value > 0 or value < 0)


def _per_line(table: Table, keep: pl.Expr | None = None, **columns: int | pl.Expr) -> pl.LazyFrame:
    """A row for each line, whose start and end are the number of its bin."""
    bin_number = pl.col("line").cast(pl.Int64) - _lines_of_text(table) - 1
    if table.dropped_columns:
        bin_number = pl.col("row_number")
    return pick(table, keep, start=bin_number, end=bin_number, **columns)


def _label_per_line(table: Table, _: ReadOptions) -> Layout:
    return Layout(rows=_per_line(table, label=0), coordinates="bins-inclusive")


def _eigenvector(table: Table, options: ReadOptions) -> Layout:
    """A single column, as Juicer writes it, has a value per bin."""
    if table.width == 1:
        has_value, signs = _signs(table, 0, options)
        rows = _per_line(table, has_value, **signs)
        return Layout(rows=rows, coordinates="bins-inclusive", is_eigenvector=True, problem=_NO_VALUE)

    columns = interval_columns(table, options)
    found = _eigenvector_columns(table, columns) or [columns.end + 1]
    column = found[0] if columns.label is None else columns.label
    sample = None
    if options.sample or (columns.label is None and len(found) > 1):
        sample = one_of(table, table.header[columns.end + 1 :], options.sample, flag("--sample"), "samples")
        column = table.header.index(sample)
    if column >= max(table.width, len(table.header)):
        raise table.error("an eigenvector needs chrom, start, end and a value")
    has_value, signs = _signs(table, column, options)
    rows = pick_intervals(table, columns, has_value, region=table.find(*_REGION), **signs)
    return Layout(rows=rows, columns=columns, is_eigenvector=True, sample=sample, problem=_NO_VALUE)


def _lines_of_text(table: Table) -> int:
    """Those above the values. The empty lines after them are masked bins."""
    above = table.dialect.head[: table.dialect.skip_lines] if table.dialect else []
    return max((number for number, line in enumerate(above, start=1) if line.strip(' "')), default=0)


def _signs(table: Table, column: int, options: ReadOptions) -> tuple[pl.Expr, dict[str, pl.Expr]]:
    """Which rows have a value, and their columns label, value and invalid."""
    values = [value for value in numbers(table, column) if value > 0 or value < 0]
    outer = [value for value in values if value <= -1]
    if options.format is None and len(outer) > 2 and len(set(outer)) == 1 and outer[0] % 1 == 0 and max(values) < 1:
        raise table.error(
            f"the value {outer[0]:g} recurs, and may mark masked bins; replace it with NaN, or give "
            f"{flag('--format eigenvector')} to read it as B"
        )
    signal = signal_value(column)
    label = pl.when(signal["value"] > 0).then(pl.lit("A")).otherwise(pl.lit("B"))
    return (signal["value"] != 0).fill_null(signal["invalid"]), {"label": label, **signal}


def _gff(table: Table, _: ReadOptions) -> Layout:
    label = gff_attribute("state", "label", "name").fill_null(text(2))
    return Layout(rows=pick(table, chrom=0, start=3, end=4, label=label), coordinates="gff")


def _is_no_score(column: int) -> pl.Expr:
    return ~text(column).str.contains(r"^(?:\.|[-+.\de]+)$")


def _color_column(table: Table) -> int | None:
    fullest = max(table.sample, key=len)
    return next((at for at, value in enumerate(fullest) if at > 3 and _COLOR.fullmatch(value)), None)


def _is_bed12(table: Table) -> bool:
    listed = all(re.fullmatch(r"[\d,]+", value[:100]) for at in (9, 10, 11) for value in table.column(at)[:3])
    return table.width >= 12 and listed and numeric(table, 1, 2) and set(table.column(5)) <= set("+-.")


def _bed12(table: Table, _: ReadOptions) -> Layout:
    """ChromHMM and Segway stretch each row over its chromosome with a block of at most one base at either end."""
    size, offset = pl.col("size"), pl.col("offset")
    start = pl.col("start").cast(pl.Int64, strict=False)
    rows = pick(table, chrom=0, start=1, end=2, label=3, color=_color_column(table), size=10, offset=11)
    listed = pl.col("size", "offset").cast(pl.String).str.strip_chars(", ").str.split(",")
    rows = rows.with_columns(listed.cast(pl.List(pl.Int64), strict=False))
    rows = rows.with_columns(invalid=size.list.len().ne_missing(offset.list.len()), padded=size.list.len() > 1)
    rows = rows.with_columns(offset=pl.when("invalid").then(size).otherwise(offset)).explode("size", "offset")
    at_edge = (offset == 0) | (start + offset + 1 == pl.col("end").cast(pl.Int64, strict=False))
    rows = rows.filter(~(pl.col("padded") & (size <= 1) & at_edge).fill_null(False) | pl.col("invalid"))
    rows = rows.with_columns(start=start + offset, end=start + offset + size).drop("size", "offset", "padded")
    return Layout(rows=rows, problem="the lists of block sizes and block starts differ in length")


def _is_statebyline(table: Table) -> bool:
    return table.dialect is not None and any(line.startswith("MaxState") for line in table.dialect.head[1:2])


def _statebyline(table: Table, options: ReadOptions) -> Layout:
    if not table.dialect or not _is_statebyline(table):
        raise table.error(
            f"state by line needs two first lines: a sample and a chromosome, then MaxState; check {flag('--format')}"
        )
    first_line = table.dialect.head[0]
    sample, _, chrom = " ".join(first_line.split()).rpartition(" ")
    keep = (pl.col("line") > 2) & (options.sample in (None, sample))
    bin_number = pl.col("line").cast(pl.Int64) - 3
    rows = pick(table, keep, chrom=pl.lit(chrom), start=bin_number, end=bin_number, label=0)
    return Layout(rows=rows, coordinates="bins-inclusive", sample=options.sample)


def _ideas(table: Table, options: ReadOptions) -> Layout:
    columns = interval_columns(table, options)
    samples = [name for name in table.header[columns.end + 1 :] if name != "PosClass"]
    sample = one_of(table, samples, options.sample, flag("--sample"), "samples")
    return Layout(rows=pick_intervals(table, columns, label=table.header.index(sample, columns.end)), sample=sample)


STATE_FORMATS = (
    Format("statebyline", "read as ChromHMM's state by line: a state per bin", _is_statebyline, _statebyline),
    Format("ideas", "read as IDEAS's state table", lambda table: {"posst", "posed"} <= {*table.names}, _ideas),
    Format("bed12", "read as BED12: each block is a segment, less the padding at a row's ends", _is_bed12, _bed12),
    Format("gff", "read as GFF", is_gff, _gff),
    Format("eigenvector", "", _is_eigenvector, _eigenvector),
    Format("labels", "read as a label per line and bin", lambda table: table.width == 1, _label_per_line),
    Format("bed", "", lambda _: True, _bed),
)
