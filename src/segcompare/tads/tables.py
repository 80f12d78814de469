"""The tables of a TAD comparison, on the genome's own coordinates."""

import numpy as np
import polars as pl

from segcompare.core.arrays import Array, Floats, Ints, Mask, distinct, inverse, ratio
from segcompare.core.chromosomes import Chromosomes, base_of
from segcompare.core.inputs import label_column
from segcompare.core.intervals import Intervals, between, overlaps
from segcompare.tads.axis import ComparedAxis
from segcompare.tads.boundaries import nearest_partners
from segcompare.tads.changes import CHANGES, DomainGroups
from segcompare.tads.scores import ChromosomeScores, DomainOverlaps
from segcompare.tads.strength import change_of
from segcompare.units import NATS_PER_UNIT


def domain_table(axis: ComparedAxis, sets: DomainOverlaps, groups: DomainGroups) -> pl.DataFrame:
    """Each domain with its best match: by trimmed Jaccard index, then by untrimmed, then the first."""
    a, b = axis.ruler.expand(sets.a), axis.ruler.expand(sets.b)
    merits = [sets.trimmed.jaccard(sets.pairs), sets.whole.jaccard(sets.pairs)]
    row_a, row_b, _ = sets.pairs

    def rows(side: str, ours: Intervals, theirs: Intervals, match: Ints, trimmed: Floats, group: Ints) -> pl.DataFrame:
        if_matched = pl.when(pl.Series(match >= 0))
        table = axis.scope.chroms.frame(ours).with_columns(
            match_start=if_matched.then(pl.Series(base_of(theirs.start[match]))),
            match_end=if_matched.then(pl.Series(base_of(theirs.end[match]))),
            jaccard=if_matched.then(pl.Series(trimmed)),
            change=label_column(CHANGES, np.append(groups.change, -1)[group]),
            group=pl.when(pl.Series(group >= 0)).then(pl.Series(group + 1)),
        )
        return table.select(pl.lit(side).alias("side"), pl.all())

    of_a = rows("a", a, b, _best_match(row_a, row_b, len(a), merits), sets.trimmed.best_a, groups.of_a)
    of_b = rows("b", b, a, _best_match(row_b, row_a, len(b), merits), sets.trimmed.best_b, groups.of_b)
    return pl.concat([of_a, of_b]).with_columns(jaccard_untrimmed=np.append(sets.whole.best_a, sets.whole.best_b))


def _best_match(own_row: Ints, other_row: Ints, rows: int, merits: list[Floats]) -> Ints:
    """For each row, the other row of its pair with the highest merits; -1 for a row in no pair."""
    candidates = np.arange(len(own_row))
    for merit in [*merits, -other_row.astype(float)]:
        highest = np.full(rows, -np.inf)
        np.maximum.at(highest, own_row[candidates], merit[candidates])
        candidates = candidates[merit[candidates] == highest[own_row[candidates]]]
    best = np.full(rows, -1)
    best[own_row[candidates]] = other_row[candidates]
    return best


def change_table(axis: ComparedAxis, sets: DomainOverlaps, groups: DomainGroups) -> pl.DataFrame:
    """Each group that is not conserved. `unmatched_bp` sums its domains' sizes times one minus their best Jaccard."""
    size = np.append(sets.a.size, sets.b.size)
    best = np.append(sets.whole.best_a, sets.whole.best_b)
    group = np.append(groups.of_a, groups.of_b)
    unmatched_bp = np.bincount(group[group >= 0], (size * (1 - best))[group >= 0])
    table = axis.scope.chroms.frame(groups.spans).with_columns(
        change=label_column(CHANGES, groups.change),
        group=np.arange(1, len(groups.change) + 1),
        unmatched_bp=unmatched_bp.round().astype(np.int64),
    )
    return table.filter(pl.col("change") != "conserved")


def ranked_changes(changed_regions: pl.DataFrame, near_a_gap: Mask) -> pl.DataFrame:
    """The groups with the most unmatched bases first, but those beside a gap in the data last."""
    flagged = changed_regions.with_columns(near_a_gap=near_a_gap[changed_regions["group"].to_numpy() - 1])
    return flagged.sort("near_a_gap", -pl.col("unmatched_bp"), maintain_order=True)


def chromosome_table(axis: ComparedAxis, sets: DomainOverlaps, scores: ChromosomeScores) -> pl.DataFrame:
    def coverage(spans: Intervals) -> Floats:
        blocks = spans.merged(touching=False)
        return ratio(scores.sums.shared_bp, axis.by_chromosome(blocks).sum(blocks.size))

    columns: dict[str, Array | pl.Series] = {
        "chrom": pl.Series(axis.scope.chroms.names),
        "compared_bp": scores.sums.shared_bp.astype(np.int64),
        **scores.columns(),
        "coverage_a": coverage(sets.a),
        "coverage_b": coverage(sets.b),
        "domains_a": axis.by_chromosome(sets.a).count,
        "domains_b": axis.by_chromosome(sets.b).count,
    }
    return pl.DataFrame(columns, nan_to_null=True).filter(np.diff(axis.borders) > 0)


def boundary_table(axis: ComparedAxis, a: Intervals, b: Intervals, tolerance: int) -> pl.DataFrame:
    """Each boundary's middle, that of its partner, and how far on the partner lies; then the boundary's span."""

    def rows(side: str, ours: Intervals, theirs: Intervals, partner: Ints) -> pl.DataFrame:
        position = pl.Series(base_of(ours.middle))
        of_partner = pl.Series([*base_of(theirs.middle).tolist(), None], dtype=pl.Int64).gather(partner)
        table = axis.scope.chroms.frame(ours).with_columns(
            side=pl.lit(side), position=position, partner=of_partner, offset=of_partner - position
        )
        return table.select("side", "chrom", "position", "partner", "offset", "start", "end")

    partner_of_a = nearest_partners(a, b, tolerance)
    return pl.concat([rows("a", a, b, partner_of_a), rows("b", b, a, inverse(partner_of_a, len(b)))])


def measured_at(boundaries: pl.DataFrame, chroms: Chromosomes) -> Ints:
    """Two boundaries that match are both measured where A's lies."""
    at = pl.when(pl.col("side") == "a").then("position").otherwise(pl.coalesce("partner", "position"))
    return chroms.spans_of(boundaries.select("chrom", start=at, end=at)).start


def with_strengths(boundaries: pl.DataFrame, before: Floats, after: Floats) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The table of boundaries with both strengths; and that table with each boundary once, the largest change first."""
    columns = pl.DataFrame({"strength_a": before, "strength_b": after}, nan_to_null=True)
    table = boundaries.hstack(columns.with_columns(change_of(before, after)))
    once = table.filter((pl.col("side") == "a") | pl.col("partner").is_null())
    difference = (pl.col("strength_b") - pl.col("strength_a")).abs()
    return table, once.sort(
        pl.col("change") != "same", difference, descending=True, nulls_last=True, maintain_order=True
    )


def difference_table(axis: ComparedAxis, sets: DomainOverlaps, log_base: str) -> pl.DataFrame:
    """Flat sets: each overlap's part of vi. Nested sets: one minus the best Jaccard of the innermost domain."""
    if sets.flat:
        row_a, row_b, shared = sets.pairs
        start = np.maximum(sets.a.start[row_a], sets.b.start[row_b])
        spans = Intervals(start, start + shared)
        value = sets.vi_terms() / (shared.sum() * NATS_PER_UNIT[log_base])
        rows = np.argsort(start)
    else:
        spans = between(distinct(sets.a.start, sets.a.end, sets.b.start, sets.b.end))
        best_a = _of_innermost(spans, sets.a, sets.whole.best_a)
        best_b = _of_innermost(spans, sets.b, sets.whole.best_b)
        value = 1 - np.fmin(best_a, best_b)
        rows = np.flatnonzero(~np.isnan(value))
    return axis.scope.chroms.frame(axis.ruler.expand(spans[rows])).with_columns(difference=value[rows])


def _of_innermost(stretches: Intervals, domains: Intervals, values: Floats) -> Floats:
    """The value of the smallest domain over each stretch, or NaN."""
    by_size = np.argsort(domains.size, kind="stable")
    size_rank = np.argsort(by_size)
    pairs = overlaps(stretches, domains)
    smallest = np.full(len(stretches), len(domains))
    np.minimum.at(smallest, pairs.a, size_rank[pairs.b])
    return np.asarray(np.append(values[by_size], np.nan)[smallest])
