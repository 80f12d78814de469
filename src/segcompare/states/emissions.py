"""The emissions of two models, side by side over the marks that they share."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segcompare.core.arrays import Floats, Mask, ratio
from segcompare.core.inputs import AppliedLabelMap, Emissions, Segmentation
from segcompare.core.labels import join_labels, natural_order, parse_label
from segcompare.core.origin import Record
from segcompare.errors import InputError, flag
from segcompare.units import count_of, first_few

_ORDERS = {"E": "Emission", "T": "Transition", "U": "User", "F": "Fixed"}
_SMALL_DIFFERENCE = 0.25  # This is a share of the strongest emission.


@dataclass(frozen=True, eq=False, kw_only=True)
class SharedMarks:
    """`a` and `b` hold a row per state and a column per shared mark. A gap label's row is NaN.

    `unshared_a` and `unshared_b` hold the marks `only_a` and `only_b` alike.
    """

    marks: tuple[str, ...]
    only_a: tuple[str, ...]
    only_b: tuple[str, ...]
    a: Floats
    b: Floats
    unshared_a: Floats
    unshared_b: Floats
    are_probabilities: bool

    @cached_property
    def distance(self) -> Floats:
        """Euclidean, for every pair of states."""
        return np.array([np.sqrt(((self.b - row) ** 2).sum(axis=1)) for row in self.a])

    @cached_property
    def similarity(self) -> Floats:
        """1 - distance / largest distance: 1 throughout if all are 0, and 0 where the distance is undefined."""
        largest = float(np.nan_to_num(self.distance).max()) or 1
        return np.nan_to_num(1 - self.distance / largest)

    @cached_property
    def largest_difference(self) -> Floats:
        """For every pair of states, how far apart they are in the mark in which they differ most."""
        return _largest_differences(self.a, self.b)

    @cached_property
    def pearson(self) -> Floats:
        """NaN for a state whose marks are all equal."""
        a, b = _centred(self.a), _centred(self.b)
        spread = np.sqrt(np.outer((a * a).sum(axis=1), (b * b).sum(axis=1)))
        return np.clip(ratio(np.einsum("am,bm->ab", a, b), spread), -1, 1)

    @cached_property
    def defining_marks_a(self) -> list[str | None]:
        """For each state of A, the unshared mark that it mainly consists of, if it does.

        That mark is at least twice as strong as any shared one. A state with no mark at all has none: one whose marks
        all stay under 3% of the model's strongest, or under 10% if it is the model's emptiest state.
        """
        if not self.only_a:
            return [None] * len(self.a)
        shared, unshared = np.nan_to_num(self.a), np.nan_to_num(self.unshared_a)
        strongest = unshared.max(axis=1)
        background = np.full(len(shared), 0.03)
        background[np.nanargmin(self.a.sum(axis=1) + self.unshared_a.sum(axis=1))] = 0.1
        defined = (strongest >= 2 * shared.max(axis=1)) & (strongest > background * max(shared.max(), unshared.max()))
        return [self.only_a[mark] if yes else None for mark, yes in zip(unshared.argmax(axis=1), defined, strict=True)]

    @property
    def alike(self) -> Mask:
        """The pairs of states that hardly differ in the shared marks."""
        return np.asarray(self.largest_difference <= _SMALL_DIFFERENCE * max(np.nanmax(self.a), np.nanmax(self.b)))

    def leaves_a_trace(self, state: int, mix: int, share: float) -> bool:
        """Whether B's `mix` has any mark of A's `state` at half of what that share of it would give.

        If not, the marks are gone from those bases, which is a change and no merge.
        """
        has_mark = self.a[state] >= 0.5
        return bool((2 * self.b[mix] >= share * self.a[state])[has_mark].any() or not has_mark.any())

    def share_in_mix(self, state: int, other: int, mix: int) -> float:
        """The share of A's `state` in B's `mix`, if that is a mix of it and A's `other`; or else 0."""
        step = self.a[state] - self.a[other]
        share = float(np.clip((self.b[mix] - self.a[other]) @ step / (step @ step or 1), 0, 1))
        misfit = np.abs(self.a[other] + share * step - self.b[mix]).max()
        return share if misfit <= _SMALL_DIFFERENCE else 0

    @cached_property
    def similar_states_b(self) -> Mask:
        """The pairs of B's states that differ mainly in an unshared mark, so that A's emissions cannot choose."""
        if not self.only_b:
            return np.zeros((len(self.b), len(self.b)), dtype=bool)
        in_shared = _largest_differences(self.b, self.b)
        in_unshared = _largest_differences(self.unshared_b, self.unshared_b)
        small = _SMALL_DIFFERENCE * np.nanmax(self.b)
        return np.asarray((in_shared <= small) & (in_unshared > np.maximum(small, 2 * in_shared)))

    @cached_property
    def swapped(self) -> "SharedMarks":
        return replace(
            self,
            a=self.b,
            b=self.a,
            only_a=self.only_b,
            only_b=self.only_a,
            unshared_a=self.unshared_b,
            unshared_b=self.unshared_a,
        )

    def record(self) -> Record:
        return {"used": list(self.marks), "left_out_a": list(self.only_a), "left_out_b": list(self.only_b)}

    def warnings(self, name_a: str, name_b: str) -> list[str]:
        return [
            f"{name}: {count_of(len(marks), 'mark')} that {other} lacks left out ({first_few(marks, 8)}); "
            f"if one is only spelled differently, give {flag('--marks')} OLD=NEW"
            for name, other, marks in ((name_a, name_b, self.only_a), (name_b, name_a, self.only_b))
            if marks
        ]


def _largest_differences(a: Floats, b: Floats) -> Floats:
    return np.array([np.abs(b - row).max(axis=1) for row in a])


def _centred(values: Floats) -> Floats:
    """Each row less its mean. A constant row becomes exactly 0, whatever the rounding."""
    varies = np.ptp(values, axis=1, keepdims=True) > 0
    return np.where(varies, values - values.mean(axis=1, keepdims=True), 0)


def mark_key(mark: str) -> str:
    """Equal for the usual spellings of one mark.

    >>> mark_key("H3K04me1") == mark_key("H3k4me1"), mark_key("H2A.Z") == mark_key("H2az")
    (True, True)
    """
    unpunctuated = re.sub(r"[\s._-]", "", mark.lower())
    return re.sub(r"(?<=\dk)0+(?=\d)", "", unpunctuated)


def share_marks(a: Emissions, b: Emissions, renames: Mapping[str, str] | None) -> SharedMarks:
    """Join the marks of two models by name."""
    if a.kind != b.kind:
        signal, probabilities = (a, b) if a.kind == "signal" else (b, a)
        raise InputError(
            f"{signal.origin.file} holds signal means and {probabilities.origin.file} probabilities, and a distance "
            "between them means nothing; compare these segmentations without emissions"
        )
    columns_a, columns_b = _columns(a, renames or {}), _columns(b, renames or {})
    shared = [key for key in columns_a if key in columns_b]
    if not shared:
        raise InputError(
            f"no mark in common: {a.origin.file} has {first_few(a.marks)}, and {b.origin.file} has "
            f"{first_few(b.marks)}; if these are the same under other names, give {flag('--marks')} OLD=NEW"
        )
    only_a = [column for key, column in columns_a.items() if key not in columns_b]
    only_b = [column for key, column in columns_b.items() if key not in columns_a]
    return SharedMarks(
        marks=tuple(a.marks[columns_a[key]] for key in shared),
        only_a=tuple(a.marks[column] for column in only_a),
        only_b=tuple(b.marks[column] for column in only_b),
        a=a.values[:, [columns_a[key] for key in shared]],
        b=b.values[:, [columns_b[key] for key in shared]],
        unshared_a=a.values[:, only_a],
        unshared_b=b.values[:, only_b],
        are_probabilities=a.kind == "probability",
    )


def _columns(emissions: Emissions, renames: Mapping[str, str]) -> dict[str, int]:
    """The column of each mark, by its key."""
    renamed = {mark_key(old): mark_key(new) for old, new in renames.items()}
    columns: dict[str, int] = {}
    for column, mark in enumerate(emissions.marks):
        key = renamed.get(mark_key(mark), mark_key(mark))
        if key in columns:
            first = emissions.marks[columns[key]]
            raise InputError(f"{emissions.origin.file}: {first} and {mark} are one mark; keep one")
        columns[key] = column
    return columns


def under_labels(emissions: Emissions, segments: Segmentation) -> Emissions:
    """The emissions with their states spelled as the segments spell them, also those that no segment has."""
    if not segments.label_maps:
        return _spelled_as(emissions, segments.labels, segments.origin.file)
    first = segments.label_maps[0]
    new_names = first.label_map.applied_to(list(first.bases))
    kept = [label for label in first.bases if new_names.get(label, label) is not None]
    emissions = _spelled_as(emissions, kept, segments.origin.file)
    for applied in segments.label_maps:
        emissions = _merged(emissions, applied)
    return emissions


def _merged(emissions: Emissions, applied: AppliedLabelMap) -> Emissions:
    """States of one new name are averaged by their bases; if none of them has any, alike."""
    new_names = applied.label_map.applied_to(emissions.states)
    rows_of = defaultdict(list)
    for row, state in enumerate(emissions.states):
        if name := new_names.get(state, state):
            rows_of[name].append(row)
    bases = np.array([applied.bases.get(state, 0) for state in emissions.states])
    states = natural_order(rows_of)
    values = []
    for state in states:
        rows = rows_of[state]
        weights = bases[rows] if len(rows) > 1 and bases[rows].any() else None
        values.append(np.average(emissions.values[rows], axis=0, weights=weights))
    return replace(emissions, states=states, values=np.array(values))


def _spelled_as(emissions: Emissions, labels: Sequence[str], file: str) -> Emissions:
    letters = {parse_label(label).letter for label in labels}
    letter = letters.pop() if len(letters) == 1 else None
    if letter and emissions.order and letter != emissions.order:
        raise InputError(
            f"{file} has {letter} labels, but {emissions.origin.file} is in "
            f"{_ORDERS[emissions.order]} order: one was reordered and the other not; run MakeSegmentation with the "
            "reordered model, or give the emissions that belong to these segments"
        )
    row_of_label = join_labels(labels, emissions.states)
    if unknown := [label for index, label in enumerate(labels) if index not in row_of_label]:
        raise InputError(
            f"{file}: {emissions.origin.file} has no row of its own for the label "
            f"{first_few(unknown)} (its rows are {first_few(emissions.states)}); give the emissions of the same model"
        )
    states = [f"{letter}{state}" if letter and state.isdecimal() else state for state in emissions.states]
    for index, row in row_of_label.items():
        states[row] = labels[index]
    return in_order(replace(emissions, states=tuple(states)), natural_order(states))


def in_order(emissions: Emissions, states: Sequence[str]) -> Emissions:
    """The rows of these states. One that the model lacks, such as a gap label, gets a row of NaN."""
    row_of = dict(zip(emissions.states, emissions.values, strict=True))
    missing = np.full(len(emissions.marks), np.nan)
    return replace(emissions, states=tuple(states), values=np.array([row_of.get(state, missing) for state in states]))
