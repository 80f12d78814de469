"""The test, run over all loci and contrasts; and what it found."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np
import polars as pl

from segcompare.cohort.design import Contrast
from segcompare.cohort.loci import Loci, LocusKind, Values, in_parts
from segcompare.cohort.statistic import STEPS, q_values, statistics, steps_of
from segcompare.core.arrays import Array, Floats, Ints, Mask
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.options import CohortOptions
from segcompare.core.threads import map_threads
from segcompare.limits import MAX_DIFFERENCES

COLUMNS = ("chrom", "start", "end", "from", "to", "support_from", "support_to", "group_from", "group_to", "effect", "q")
# A p pools all loci, so with many loci few labellings are needed.
_PERMUTED_STATISTICS = 5_000_000
_LABELLINGS = range(36, 1_001)
_LOCI_AT_A_TIME = 20_000_000
_CONTRASTS_AT_A_TIME = 200


class ContrastTest:
    """One contrast, tested part by part. It keeps the loci with enough effect or, if it `keeps_all`, every one.

    The statistic is weighted by the square root of each locus's size.
    """

    def __init__(
        self, contrast: Contrast, sizes: Array, kind: LocusKind, options: CohortOptions, *, keeps_all: bool
    ) -> None:
        self.contrast = contrast
        self._sizes = sizes
        self._least_effect = least_effect(kind, options)
        self._keeps_all = keeps_all
        most = np.clip(_PERMUTED_STATISTICS // max(len(sizes), 1), _LABELLINGS[0], _LABELLINGS[-1])
        self.labellings = contrast.labellings(int(most), options.seed)
        self._has_all_labellings = len(self.labellings) < most
        self._adding = Lock()
        self._permuted_by_step = np.zeros(STEPS, dtype=np.int64)
        self._permuted = self._tested = 0
        self._amounts = np.zeros(len(self.labellings))
        self._found: dict[int, pl.DataFrame] = {}

    def add(self, loci: Ints, values: Values) -> None:
        first, second = self.contrast.samples(0), self.contrast.samples(1)
        tested = values.tested(first + second)
        effect, statistic, is_tested = statistics(tested, self.contrast.replicates, self.labellings, self._least_effect)
        sizes = self._sizes[loci].astype(np.float32)
        statistic *= np.sqrt(sizes)
        differs = statistic > 0
        rows = np.arange(len(loci)) if self._keeps_all else np.flatnonzero(differs[0])
        found = values.change(first, second, rows).with_columns(
            locus=loci[rows],
            effect=pl.Series(effect[0, rows].astype(float).round(6), nan_to_null=True),
            statistic=statistic[0, rows],
            is_tested=is_tested[0, rows],
        )
        permuted = np.bincount(steps_of(statistic[1:][differs[1:] & is_tested[1:]]), minlength=STEPS)
        amounts = (differs * sizes).sum(axis=1, dtype=float)
        with self._adding:
            self._found[int(loci[0]) if len(loci) else 0] = found
            self._permuted_by_step += permuted
            self._permuted += int(np.count_nonzero(is_tested[1:]))
            self._tested += int(np.count_nonzero(is_tested[0]))
            self._amounts += amounts

    def found(self) -> pl.DataFrame:
        """The columns of `Values.change`, with locus, effect, statistic, is_tested, q, group_from and group_to."""
        rows = pl.concat(self._found[first] for first in sorted(self._found))
        q = np.full(rows.height, np.nan if self.contrast.problem else 1.0)
        statistic = rows["statistic"].to_numpy()
        counts = rows["is_tested"].to_numpy() & (statistic > 0)
        if not self.contrast.problem:
            q[counts] = q_values(
                statistic[counts], self._permuted_by_step, permuted=self._permuted, tested=self._tested
            )
        one, other = self.contrast.names
        return rows.with_columns(q=pl.Series(q, nan_to_null=True), group_from=pl.lit(one), group_to=pl.lit(other))

    def beats_all_permutations(self, statistic: Array) -> bool:
        """Whether the best of these does, of all that there are. Its p is then the least that the samples allow."""
        if not (self._has_all_labellings and statistic.any()):
            return False
        return not self._permuted_by_step[steps_of(statistic).max() :].any()

    def mixed_amounts(self) -> Floats:
        """How much differs under the labellings that mix the groups most evenly. Others still hold some signal."""
        centred = self.labellings - self.labellings.mean(axis=1, keepdims=True)
        unevenness = np.abs(centred[1:] @ centred[0]).round(6)
        is_even: Mask = unevenness == unevenness.min(initial=np.inf)
        return self._amounts[1:][is_even]


def least_effect(kind: LocusKind, options: CohortOptions) -> float:
    return kind.least_effect if options.min_effect is None else options.min_effect


def run_tests(
    contrasts: Sequence[Contrast],
    values_at: Callable[[Ints], Values],
    *,
    sizes: Array,
    cells: int,
    kind: LocusKind,
    options: CohortOptions,
    keeps_all: bool = False,
) -> Iterator[ContrastTest]:
    """The values are built a part at a time, and each part serves many contrasts."""
    at_a_time = min(_CONTRASTS_AT_A_TIME, _LOCI_AT_A_TIME // (len(sizes) + 1) + 1)
    for first in range(0, len(contrasts), at_a_time):
        tests = [ContrastTest(one, sizes, kind, options, keeps_all=keeps_all) for one in contrasts[first:][:at_a_time]]

        def add(loci: Ints, tests: list[ContrastTest] = tests) -> None:
            values = values_at(loci)
            for test in tests:
                test.add(loci, values)

        map_threads(add, in_parts(len(sizes), max(cells, 8 * len(tests[0].labellings))), options.thread_count)
        yield from tests


@dataclass(frozen=True, kw_only=True)
class DifferenceTotal:
    """What has enough effect between two groups, what has it with the groups mixed, and what passes --fdr.

    Of those that pass, the second group `gains` some and loses the others. Without a q, all candidates are counted.
    """

    group_from: str
    group_to: str
    unit: str
    total: int
    noise_floor: float | None
    mixed_labellings: int
    candidates: int
    passing: int | None
    passing_total: int | None
    gains: int
    losses: int
    least_q: float | None
    beats_all_permutations: bool
    problem: str | None
    within: list[str]
    averaged_by: str | None
    left_out: list[str]


def passes(fdr: float) -> pl.Expr:
    """Without replicates there is no q, and the least effect decides."""
    return (pl.col("q") <= fdr).fill_null(pl.col("statistic") > 0)


def ranked(rows: pl.DataFrame) -> pl.DataFrame:
    """By q, and those of one q by their statistic. Those with too little effect go by that effect."""
    return rows.sort(
        -pl.col("q").fill_null(1), "statistic", "effect", descending=True, nulls_last=True, maintain_order=True
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Differences:
    """`rows` has the COLUMNS and those of `ContrastTest.found`, by position. If they are too many, none `is_listed`."""

    kind: LocusKind
    rows: pl.DataFrame
    is_listed: bool
    totals: list[DifferenceTotal]
    fdr: float

    @cached_property
    def by_kind(self) -> pl.DataFrame:
        """The bases or boundaries of each (from, to) between each two groups, in all and at --fdr; largest first."""
        size = pl.col("end") - pl.col("start")
        passing = pl.col("q") <= self.fdr
        kinds = self.rows.group_by("group_from", "group_to", "from", "to", maintain_order=True)
        totals = kinds.agg(
            total=size.sum(), regions=pl.len(), passing_total=(size * passing).sum(), passing=passing.sum()
        )
        return totals.sort("passing_total", "total", descending=True, maintain_order=True)

    @cached_property
    def strongest(self) -> pl.DataFrame:
        return ranked(self.rows)


def find_differences(
    loci: Loci, contrasts: Sequence[Contrast], chroms: Chromosomes, options: CohortOptions, wanted: pl.Expr | None
) -> Differences:
    """`wanted` picks the rows that the user asked to see, if not all."""
    all_rows, totals = [], []
    listed = 0
    for test in run_tests(contrasts, loci.at, sizes=loci.spans.size, cells=loci.cells, kind=loci.kind, options=options):
        rows = test.found() if wanted is None else test.found().filter(wanted)
        rows = rows.hstack(chroms.frame(loci.spans[rows["locus"].to_numpy()]))
        listed += rows.height
        all_rows.append(rows if listed <= MAX_DIFFERENCES else rows.clear())
        totals.append(_total(test, rows, loci.kind, options.fdr, has_floor=wanted is None))
    is_listed = listed <= MAX_DIFFERENCES
    rows = pl.concat(all_rows).sort("locus", maintain_order=True) if is_listed else all_rows[-1]
    return Differences(kind=loci.kind, rows=rows, is_listed=is_listed, totals=totals, fdr=options.fdr)


def _total(test: ContrastTest, rows: pl.DataFrame, kind: LocusKind, fdr: float, *, has_floor: bool) -> DifferenceTotal:
    passing, mixed, problem = rows.filter(passes(fdr)), test.mixed_amounts(), test.contrast.problem
    gains = int(passing["is_gain"].sum())
    return DifferenceTotal(
        group_from=test.contrast.names[0],
        group_to=test.contrast.names[1],
        unit=kind.unit,
        total=int((rows["end"] - rows["start"]).sum()),
        noise_floor=float(mixed.mean()) if len(mixed) and has_floor else None,
        mixed_labellings=len(mixed),
        candidates=rows.height,
        passing=None if problem else passing.height,
        passing_total=None if problem else int((passing["end"] - passing["start"]).sum()),
        gains=gains,
        losses=passing.height - gains,
        least_q=rows.select(pl.min("q")).item(),
        beats_all_permutations=test.beats_all_permutations(rows["statistic"].filter(rows["is_tested"]).to_numpy()),
        problem=problem,
        within=list(test.contrast.replicates.blocked_by),
        averaged_by=test.contrast.replicates.joined_by,
        left_out=test.contrast.left_out,
    )
