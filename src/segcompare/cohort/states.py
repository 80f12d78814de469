"""A cohort of state segmentations."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from segcompare.cohort.compare import Kind
from segcompare.cohort.state_pairs import StateContext, StateMember, end_to_end, score_state_pairs
from segcompare.cohort.state_votes import StateVotes
from segcompare.cohort.tracks import StateSample, Track, grid_of
from segcompare.cohort.workers import PairScores, Workers
from segcompare.core.arrays import Floats, Ints, sum_by
from segcompare.core.chromosomes import chromosome_of
from segcompare.core.inputs import InputExtent
from segcompare.core.intervals import Intervals, intersect
from segcompare.core.labels import join_labels
from segcompare.core.options import StateCohortOptions
from segcompare.core.origin import Record
from segcompare.core.prepare import Scope, equate_labels, place_states
from segcompare.core.scores import NMI, STATE_SCORES, UNRELATED_NMI, VI, Score
from segcompare.core.threads import map_threads
from segcompare.errors import InputError
from segcompare.units import count_of, first_few

STATES = Kind(
    name="states", samples_are="state annotations", made_of="states", unit="bp", scores=STATE_SCORES, leading=(NMI, VI)
)
_LABELS_MAY_DIFFER = "the labels may not mean the same in every sample; if one model made them all, give --same-model"


class StateCohort:
    """The samples as tracks on one grid. It empties `samples` as it goes, so that they are in memory only once."""

    kind = STATES

    def __init__(self, samples: list[StateSample], scope: Scope, options: StateCohortOptions) -> None:
        self.scope = scope
        self.extents = [sample.extent for sample in samples]
        self.counts = [len(sample.labels) for sample in samples]
        self._options = options
        threads = options.thread_count

        pending = dict(enumerate(samples))
        samples.clear()
        self._members = map_threads(lambda index: self._placed(pending.pop(index)), list(pending), threads)
        self.selected_bp = [member.selected_bp for member in self._members]
        own_labels = [member.labels for member in self._members]
        self._shared = equate_labels(own_labels, same_model=options.same_model, gap_label=options.gap_label)
        self.resolved_parameters: Record = {"same_model": self._shared is not None}
        self._wanted = self._code_of(options.from_state, "--from"), self._code_of(options.to_state, "--to")

        self._grid = grid_of([member.track for member in self._members], threads)
        map_threads(self._move_to_grid, range(len(self._members)), threads)

    def _placed(self, sample: StateSample) -> StateMember:
        placed = place_states(sample.segments(), self.scope, self._options.gap_label)
        tails = _tails(sample.extent, self.scope)
        return StateMember(
            labels=placed.labels, track=Track.of(placed.runs), tails=tails, selected_bp=placed.selected_bp
        )

    def _move_to_grid(self, index: int) -> None:
        member = self._members[index]
        self._members[index] = replace(member, track=member.track.on_grid(self._grid))

    def _code_of(self, state: str | None, option: str) -> int:
        if state is None:
            return 0
        if self._shared is None:
            raise InputError(f"{option} needs labels that all samples share, but {_LABELS_MAY_DIFFER}")
        if not (found := join_labels([state], self._shared.labels)):
            raise InputError(f"{option} names {state}, but the states are {first_few(self._shared.labels, 25)}")
        return found[0] + 1

    def score_pairs(self, workers: Workers) -> PairScores:
        context = StateContext(
            positions=end_to_end(self._grid),
            code_count=max(len(member.labels) for member in self._members) + 1,
            same_model=self._options.same_model,
            gap_label=self._options.gap_label,
            log_base=self._options.log_base,
        )
        return workers.score_all_pairs(score_state_pairs, context, self._members, context.block_size)

    def votes(self) -> StateVotes | None:
        if self._shared is None:
            return None
        own_and_shared = zip(self._members, self._shared.indices, strict=True)
        return StateVotes(
            grid=self._grid,
            tracks=[member.track.recoded(indices) for member, indices in own_and_shared],
            labels=self._shared.labels,
            chroms=self.scope.chroms,
            min_support=self._options.min_support,
            wanted=self._wanted,
            threads=self._options.thread_count,
        )

    def warnings(self, scores: Mapping[Score, Floats], _leading_score: Score, /) -> list[str]:
        warnings = []
        if unrelated := int((scores[NMI] < UNRELATED_NMI).sum()):
            pairs = count_of(unrelated, "pair")
            warnings.append(f"nmi is as low as between unrelated annotations in {pairs}; check the builds")
        if single := int((np.isnan(scores[NMI]) & ~np.isnan(scores[VI])).sum()):
            warnings.append(f"nmi, ari and kappa can be undefined in {count_of(single, 'pair')} with one state a side")
        if self._shared is None:
            warnings.append(
                f"no consensus and no group differences, nor agreement and kappa for all pairs: {_LABELS_MAY_DIFFER}"
            )
        return warnings


def _tails(extent: InputExtent, scope: Scope) -> Ints:
    """Per chromosome of unknown size, the kept bases between the sample's last row and the cohort's."""
    row = extent.chroms.find(scope.chroms.keys)
    after_last_row = Intervals(scope.whole.start + extent.ends[row], scope.whole.end)[(row >= 0) & ~scope.size_known]
    tails = intersect(after_last_row.without_empty(), scope.kept)
    return sum_by(chromosome_of(tails.start), tails.size, len(scope.chroms))
