"""The loci as tables: each sample's value, and in a time course each locus's pattern and path."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from segcompare.cohort.design import Design
from segcompare.cohort.differences import Differences, passes
from segcompare.cohort.loci import Loci, LocusValues, in_parts
from segcompare.cohort.statistic import statistics
from segcompare.core.arrays import Ints, distinct
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.threads import map_threads
from segcompare.limits import MAX_LOCI_CELLS

PATTERNS = ("early", "late", "transient")


def in_table(
    loci: Loci, rows: Ints, columns_of: Callable[[LocusValues], list[pl.Series]], threads: int
) -> pl.DataFrame:
    """Columns for these loci, built a part at a time."""
    parts = in_parts(len(rows), loci.cells // 8 + 1)  # Large parts, as each column of each costs a call to Polars.
    return pl.concat(map_threads(lambda part: pl.DataFrame(columns_of(loci.at(rows[part]))), parts, threads))


def titles_beside(taken: Sequence[str], names: Sequence[str]) -> list[str]:
    """The names as titles of columns. One that a fixed column has gains an underscore."""
    titles = []
    for name in names:
        title = name
        while title in taken or (title != name and title in names):
            title += "_"
        titles.append(title)
    return titles


@dataclass(frozen=True, eq=False)
class TimeCourse:
    """`changing` has each locus that passes at any time, and its pattern. `trajectories` counts their paths."""

    changing: pl.DataFrame
    trajectories: pl.DataFrame

    @property
    def counts(self) -> dict[str, int]:
        return {pattern: self.changing.filter(pattern=pattern).height for pattern in PATTERNS}

    @classmethod
    def of(cls, loci: Loci, design: Design, differences: Differences, threads: int) -> "TimeCourse":
        rows = distinct(differences.rows.filter(passes(differences.fdr))["locus"].to_numpy())
        contrasts = design.contrasts()
        times = titles_beside(("loci", "bases", "pattern"), list(design.members))

        def pattern_and_path(values: LocusValues) -> list[pl.Series]:
            tested = values.tested([sample for samples in design.members.values() for sample in samples])
            effects = [statistics(tested, one.replicates, one.replicates.label[None], 0).effect[0] for one in contrasts]
            has_half = np.nan_to_num(effects) >= np.nan_to_num(effects).max(axis=0) / 2 - 1e-6
            pattern = np.select([~has_half[-1], has_half[0]], ["transient", "early"], "late")
            path = [
                values.main(samples).alias(time) for time, samples in zip(times, design.members.values(), strict=True)
            ]
            return [pl.Series("pattern", pattern, dtype=pl.String), *path]

        table = in_table(loci, rows, pattern_and_path, threads).with_columns(bases=loci.spans.size[rows])
        paths = table.group_by(times, maintain_order=True).agg(loci=pl.len(), bases=pl.sum("bases"))
        changing = table.select("pattern").with_columns(locus=rows)
        return cls(changing, paths.sort("bases", descending=True, maintain_order=True))


def most_loci(samples: int) -> int:
    return MAX_LOCI_CELLS // samples


def loci_table(
    loci: Loci, names: Sequence[str], chroms: Chromosomes, course: TimeCourse | None, threads: int
) -> pl.DataFrame:
    """Past its limit, the most variable loci."""
    variability = loci.variability
    rows = np.arange(len(variability))
    if len(rows) > most_loci(len(names)):
        rows = np.sort(np.argsort(-variability, kind="stable")[: most_loci(len(names))])
    table = chroms.frame(loci.spans[rows]).with_columns(variability=variability[rows].round(6))
    if course:
        patterns = pl.DataFrame({"locus": rows}).join(course.changing, "locus", how="left", maintain_order="left")
        table = table.with_columns(patterns["pattern"])
    titles = titles_beside(table.columns, names)

    def columns(values: LocusValues) -> list[pl.Series]:
        return [values.column(sample).alias(title) for sample, title in enumerate(titles)]

    return table.hstack(in_table(loci, rows, columns, threads))
