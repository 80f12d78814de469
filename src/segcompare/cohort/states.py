"""A cohort of state segmentations."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from segcompare.cohort.compare import Consensus, GroupFacts, Kind, SampleTrack
from segcompare.cohort.loci import Loci
from segcompare.cohort.pc1_loci import BinLoci
from segcompare.cohort.state_consensus import consensus_of
from segcompare.cohort.state_loci import SharedStates, StateLoci
from segcompare.cohort.state_pairs import StateContext, block_size, score_state_pairs
from segcompare.cohort.streams import Block, Member, PackedRuns, StateSample, StreamAxis
from segcompare.cohort.workers import PairScores, Workers
from segcompare.core.arrays import Floats, Ints, sum_by
from segcompare.core.chromosomes import chromosome_of
from segcompare.core.compartments import labels_by_sign
from segcompare.core.inputs import InputExtent
from segcompare.core.intervals import Intervals, intersect
from segcompare.core.labels import states_named
from segcompare.core.options import StateCohortOptions
from segcompare.core.origin import Record
from segcompare.core.palette import state_colors
from segcompare.core.prepare import LABELS_MAY_DIFFER, WHY_UNRELATED, Scope, equate_labels, label_warnings, place_states
from segcompare.core.runs import Runs
from segcompare.core.scores import NMI, STATE_SCORES, UNRELATED_NMI, VI, Score
from segcompare.core.threads import map_threads
from segcompare.errors import InputError, flag
from segcompare.states.pc1 import Pc1
from segcompare.units import count_of

STATES = Kind(
    name="states",
    samples_are="state annotations",
    made_of="states",
    scores=STATE_SCORES,
    leading=(NMI, VI),
    per_sample_file="state_coverage.tsv",
)


class StateCohort:
    """The samples as blocks of events. It empties `samples` as it goes, so that they are in memory only once."""

    kind = STATES

    def __init__(self, samples: list[StateSample], scope: Scope, options: StateCohortOptions, workers: Workers) -> None:
        self.scope = scope
        self.extents = [sample.extent for sample in samples]
        self.counts = [len(sample.labels) for sample in samples]
        given_colors = {label: color for sample in reversed(samples) for label, color in sample.colors.items()}
        self._options = options
        self._axis = StreamAxis(scope.lengths)

        self.pc1 = Pc1.of(self.extents, scope) if len({sample.labels for sample in samples}) == 1 else None
        self._bins = None
        if self.pc1 and (signal := self.extents[0].signal):
            self._bins = BinLoci.of(self.pc1, labels_by_sign(samples[0].segments(), signal))

        pending = dict(enumerate(samples))
        samples.clear()
        ranges = workers.blocks(len(pending), block_size(max(self.counts)))
        self._blocks = map_threads(lambda block: self._merged(block, pending), ranges, workers.threads)
        self.track_rows = sum(len(block.events) for block in self._blocks)
        self._members = [member for block in self._blocks for member in block.members]
        self.selected_bp = [member.selected_bp for member in self._members]

        own_labels = [member.labels for member in self._members]
        self._shared = equate_labels(own_labels, same_model=options.same_model, gap_label=options.gap_label)
        self.resolved_parameters: Record = {"same_model": self._shared is not None}
        self.states = None
        self.colors: dict[str, str] = {}
        if self._shared:
            self.colors = dict(zip(self._shared.labels, state_colors(self._shared.labels, given_colors), strict=True))
            bin_size = min(extent.bin_size for extent in self.extents)
            self.states = SharedStates(self._blocks, self._axis, self._shared, scope.kept, bin_size)
        given = {
            "--from": options.from_state,
            "--to": options.to_state,
            "--genes": options.genes,
            "--loci": options.loci or None,
        }
        if self.states is None and (needing := [option for option, value in given.items() if value is not None]):
            raise InputError(f"{flag(needing[0])} needs labels that all samples share, but {LABELS_MAY_DIFFER}")
        wishes = [
            pl.col(column).is_in(states_named(f"--{column}", typed, self._shared.labels))
            for column, typed in (("from", options.from_state), ("to", options.to_state))
            if typed is not None and self._shared
        ]
        self.wanted = pl.all_horizontal(wishes) if wishes else None

    def _merged(self, samples: range, pending: dict[int, StateSample]) -> Block:
        members, streams = [], []
        for slot, index in enumerate(samples):
            sample = pending.pop(index)
            placed = place_states(sample.segments(), self.scope, self._options.gap_label)
            bases = placed.runs.bases_per_state(len(placed.labels))
            tails = _tails(sample.extent, self.scope)
            streams.append(self._axis.events(PackedRuns.of(placed.runs), slot))
            members.append(
                Member(
                    labels=placed.labels,
                    bases=bases,
                    tails=tails,
                    selected_bp=placed.selected_bp,
                    events=len(streams[-1]),
                )
            )
        events = np.concatenate(streams)
        events.sort(kind="stable")  # This merges the sorted streams, and is several times quicker than the default.
        return Block(first=samples.start, members=members, events=events)

    def labels_of(self, sample: int) -> tuple[str, ...]:
        """In the spelling that all samples share, if they share one."""
        if self._shared is None:
            return self._members[sample].labels
        return tuple(self._shared.labels[index] for index in self._shared.indices[sample])

    def runs_of(self, sample: int) -> Runs:
        return next(block for block in self._blocks if sample in block.samples).runs_of(sample, self._axis)

    def score_pairs(self, workers: Workers) -> PairScores:
        options = self._options
        context = StateContext(
            axis_length=self._axis.length,
            same_model=options.same_model,
            gap_label=options.gap_label,
            log_base=options.log_base,
        )
        return workers.score_all_pairs(score_state_pairs, context, self._blocks, len(self._members))

    def consensus(self, groups: Mapping[str, list[int]]) -> Consensus | None:
        if self.states is None:
            return None
        names = [extent.origin.name for extent in self.extents]
        threads = self._options.thread_count
        rows, *of_groups = consensus_of(self.states, names, list(groups.values()), self.scope.chroms, threads)
        return Consensus(rows=rows, of_groups=dict(zip(groups, of_groups, strict=True)))

    def loci(self) -> Loci | None:
        if self._bins or self.states is None:
            return self._bins
        return StateLoci(self.states, self._options.thread_count)

    def facts_of_groups(self, _members: Mapping[str, list[int]], /) -> GroupFacts:
        return GroupFacts()

    def track(self, sample: int) -> SampleTrack:
        runs = self.runs_of(sample)
        track = SampleTrack(spans=runs.spans, states=runs.state, labels=self.labels_of(sample))
        if self.pc1 and self.pc1.has_direction and self._bins:
            return replace(track, signal=self.pc1.signals[sample], signs=self._bins.labels)
        return track

    def per_sample_table(self) -> pl.DataFrame:
        rows = [
            (extent.origin.name, label, bases)
            for sample, (extent, member) in enumerate(zip(self.extents, self._members, strict=True))
            for label, bases in zip(self.labels_of(sample), member.bases.tolist(), strict=True)
        ]
        table = pl.DataFrame(rows, schema=["sample", "state", "bp"], orient="row")
        return table.with_columns(share=(pl.col("bp") / pl.col("bp").sum().over("sample")).fill_nan(None))

    def warnings(self, scores: Mapping[Score, Floats], _leading_score: Score, /) -> list[str]:
        name_of = {
            member.labels: extent.origin.name for member, extent in zip(self._members, self.extents, strict=True)
        }
        warnings = [warning for labels, name in name_of.items() for warning in label_warnings(name, labels)][:3]
        if self.pc1:
            warnings += self.pc1.warnings([extent.origin.name for extent in self.extents], self.scope.chroms)
        if unrelated := int((scores[NMI] < UNRELATED_NMI).sum()):
            pairs = count_of(unrelated, "pair")
            warnings.append(f"nmi is as low as between unrelated annotations in {pairs}; {WHY_UNRELATED}")
        if single := int((np.isnan(scores[NMI]) & ~np.isnan(scores[VI])).sum()):
            warnings.append(f"nmi, ari and kappa can be undefined in {count_of(single, 'pair')} with one state a side")
        if self._shared is None:
            warnings.append(
                f"no consensus and no group differences, nor agreement and kappa for all pairs: {LABELS_MAY_DIFFER}"
            )
        return warnings


def _tails(extent: InputExtent, scope: Scope) -> Ints:
    """Per chromosome of unknown size, the kept bases between the sample's last row and the cohort's."""
    row = extent.chroms.find(scope.chroms.keys)
    is_filled = (row >= 0) & ~scope.size_known & (extent.no_data is None)
    after_last_row = Intervals(scope.whole.start + extent.ends[row], scope.whole.end)[is_filled]
    tails = intersect(after_last_row.without_empty(), scope.kept)
    return sum_by(chromosome_of(tails.start), tails.size, len(scope.chroms))
