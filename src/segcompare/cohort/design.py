"""The study design: which samples are compared, which count as one, and how their labels may be permuted."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress

import numpy as np

from segcompare.core.arrays import Array, Ints
from segcompare.errors import InputError
from segcompare.limits import MAX_GROUPS
from segcompare.units import first_few

Column = Sequence[str | None]


@dataclass(frozen=True, eq=False, kw_only=True)
class Replicates:
    """Each replicate is the mean of some `samples`. It has a `label`, and may swap that within its `block`.

    They are in the order of the samples' names. `joined_by` is the column, if any, by which samples count as one, and
    `blocked_by` are those that make the blocks.
    """

    samples: list[list[int]]
    label: Ints
    block: Ints
    joined_by: str | None
    blocked_by: Sequence[str] = ()

    def labellings(self, most: int, seed: int) -> Array:
        """The true labels, and then all other ways to divide the replicates; or a random draw, if those are more.

        A division is the same one if its groups merely trade their names.
        """
        blocks = [rows for rows in _grouped(enumerate(self.block.tolist())) if len(rows) > 1]
        true = _division(self.label)
        # These two moves in each block lead to every order of it.
        moves = [move for rows in blocks for move in (rows[:2], rows)]
        found, pending = {true: None}, [true]
        while pending and len(found) <= most:
            labels = np.frombuffer(pending.pop(), dtype=np.uint8)
            for rows in moves:
                moved = labels.copy()
                moved[rows] = labels[[*rows[1:], rows[0]]]
                if (division := _division(moved)) not in found:
                    found[division] = None
                    pending.append(division)
        if len(found) > most:
            random = np.random.default_rng(seed)
            labels, found = np.frombuffer(true, dtype=np.uint8), {true: None}
            by_block = np.argsort(self.block, kind="stable")
            while len(found) < most:
                moved = labels.copy()
                moved[by_block] = labels[np.lexsort((random.random(len(labels)), self.block))]
                found[_division(moved)] = None
        return np.frombuffer(b"".join(found), dtype=np.uint8).reshape(len(found), -1)


def _division(labels: Array) -> bytes:
    """The labels, numbered in the order in which they first occur."""
    text = labels.astype(np.uint8).tobytes()
    order = bytes(dict.fromkeys(text))
    return text.translate(bytes.maketrans(order, bytes(range(len(order)))))


def _grouped[Item](items: Iterable[tuple[Item, Hashable]]) -> list[list[Item]]:
    by_key = defaultdict(list)
    for item, key in items:
        by_key[key].append(item)
    return list(by_key.values())


@dataclass(frozen=True, eq=False, kw_only=True)
class Contrast:
    """Two sides, with the labels 0 and 1. `problem` says why they cannot be tested, if they cannot.

    `groups` has the group of each replicate, as one side may be made of several. `left_out` names the samples whose
    block has none of the other side.
    """

    names: tuple[str, str]
    replicates: Replicates
    groups: Column
    problem: str | None
    left_out: list[str]

    def labellings(self, most: int, seed: int) -> Array:
        """The true one first. Others that keep every group whole are left out, as they show no noise."""
        found = self.replicates.labellings(1 if self.problem else most, seed)
        first_of_group = [self.groups.index(group) for group in self.groups]
        splits_a_group = (found != found[:, first_of_group]).any(axis=1)
        return np.concatenate([found[:1], found[1:][splits_a_group[1:]]])

    def samples(self, label: int) -> list[int]:
        own = np.flatnonzero(self.replicates.label == label)
        return [sample for replicate in own for sample in self.replicates.samples[replicate]]


class Design:
    """`columns` holds the sheet's group, time, donor and batch, each with a text or None per sample.

    `groups` is what is compared: the sheet's groups or, in a time course, the times. `members` lists their samples.
    """

    def __init__(self, names: Sequence[str], columns: Mapping[str, Column]) -> None:
        self._names = names
        self.groups, times = columns["group"], columns["time"]
        self._blocks = {name: columns[name] for name in ("donor", "time", "batch") if any(columns[name])}
        self.is_time_course = _is_time_course(self.groups, times)
        order = list(dict.fromkeys(group for group in self.groups if group))
        if self.is_time_course:
            spelling = {_as_number(time): time for time in reversed(times) if time}
            self.groups = [spelling[_as_number(time)] if time else None for time in times]
            order = [spelling[time] for time in sorted(spelling)]
            del self._blocks["time"]
        if len(order) > MAX_GROUPS:
            raise InputError(f"{len(order):,} groups or times, over the limit of {MAX_GROUPS}; check the sample sheet")
        self.members = {name: [at for at, group in enumerate(self.groups) if group == name] for name in order}

    @property
    def block_columns(self) -> list[str]:
        return list(self._blocks)

    def spoken(self, group: str) -> str:
        """A group's name in a sentence, where a bare time would read as a count."""
        return f"time {group}" if self.is_time_course else group

    def where(self, group: str) -> str:
        return f"at time {group}" if self.is_time_course else f"in {group}"

    def contrasts(self) -> list[Contrast]:
        """Each later time against the first, or else each two groups."""
        pairs = list(combinations(self.members, 2))
        if self.is_time_course:
            pairs = pairs[: len(self.members) - 1]
        return [self._contrast(one, other, self.members[one]) for one, other in pairs]

    def against_the_rest(self) -> list[Contrast]:
        """With more than two groups: from all the others to each."""
        if self.is_time_course or len(self.members) < 3:
            return []
        rest = "others"
        while rest in self.members:
            rest = f"all {rest}"
        return [
            self._contrast(rest, name, [at for at, group in enumerate(self.groups) if group not in (name, None)])
            for name in self.members
        ]

    def _contrast(self, one: str, other: str, first: list[int]) -> Contrast:
        replicates = self.replicates([first, self.members[other]])
        has_partner = np.array(_in_mixed_blocks(replicates.label.tolist(), replicates.block.tolist()))
        counts = np.bincount(replicates.label[has_partner], minlength=2)
        problem = None
        if counts.min() < 2:
            side = int(np.bincount(replicates.label).argmin())
            group, samples = self.spoken((one, other)[side]), (first, self.members[other])[side]
            if len(samples) < 2:
                problem = f"{group} has only one sample, and a q needs two a side"
            elif replicates.joined_by and np.count_nonzero(replicates.label == side) == 1:
                column = replicates.joined_by
                problem = (
                    f"all samples of {group} are of one {column} that has no others, so group and {column} cannot be "
                    "told apart"
                )
            else:
                problem = (
                    f"too few samples of {one} and {other} share a {' and '.join(self._blocks)}; a q needs two a side"
                )

        left_out = []
        if not problem:
            left_out = [self._names[sample] for own in compress(replicates.samples, ~has_partner) for sample in own]
            kept = list(compress(replicates.samples, has_partner))
            label, block = replicates.label[has_partner], replicates.block[has_partner]
            replicates = replace(replicates, samples=kept, label=label, block=block)
        groups = [self.groups[own[0]] for own in replicates.samples]
        return Contrast(names=(one, other), replicates=replicates, groups=groups, problem=problem, left_out=left_out)

    def replicates(self, groups: Sequence[Sequence[int]]) -> Replicates:
        """Donors, times and batches are blocks. If none holds two groups, the samples of each count as one."""
        label_of = {sample: label for label, group in enumerate(groups) for sample in group}
        samples = sorted(label_of, key=self._names.__getitem__)
        replicates, joined_by = [[sample] for sample in samples], None
        crossing = {}
        for name, column in self._blocks.items():
            levels: list[Hashable] = [column[sample] or sample for sample in samples]
            joined = _grouped(zip(samples, levels, strict=True))
            if any(_in_mixed_blocks([label_of[sample] for sample in samples], levels)):
                crossing[name] = column
            elif len(joined) < len(replicates):
                replicates, joined_by = joined, name

        labels = [label_of[own[0]] for own in replicates]
        blocks: list[Hashable] = [None] * len(replicates)
        blocked_by = []
        for name, column in crossing.items():
            finer = [
                (block, frozenset(column[sample] for sample in own))
                for block, own in zip(blocks, replicates, strict=True)
            ]
            is_mixed = _in_mixed_blocks(labels, finer)
            if not any(blocks) or all(is_mixed):
                # Those whose block holds one group only are compared among themselves.
                blocks = [block if mixed else None for block, mixed in zip(finer, is_mixed, strict=True)]
                blocked_by.append(name)
        number = {block: at for at, block in enumerate(dict.fromkeys(blocks))}
        block = np.array([number[block] for block in blocks])
        return Replicates(
            samples=replicates, label=np.array(labels), block=block, joined_by=joined_by, blocked_by=blocked_by
        )


def _in_mixed_blocks(labels: Sequence[int], blocks: Sequence[Hashable]) -> list[bool]:
    """Whether the block of each holds more than one label."""
    labels_of = defaultdict(set)
    for label, block in zip(labels, blocks, strict=True):
        labels_of[block].add(label)
    return [len(labels_of[block]) > 1 for block in blocks]


def _as_number(time: str) -> float:
    try:
        return float(time.replace(",", "."))
    except ValueError:
        return math.nan


def _is_time_course(groups: Column, times: Column) -> bool:
    """Without groups; or with groups that only name the times, of which the first is the first time alone."""
    pairs = {(_as_number(time), group) for group, time in zip(groups, times, strict=True) if time}
    has_groups = len({group for group in groups if group}) > 1
    if words := [time for time in dict.fromkeys(times) if time and not math.isfinite(_as_number(time))]:
        if has_groups:
            return False
        raise InputError(
            f"the sample sheet's times must be numbers in one unit, not {first_few(words)}; number the stages in "
            "their order, or call the column group"
        )
    if not pairs or not has_groups:
        return bool(pairs)
    first_group = min(pairs, key=lambda pair: pair[0])[1]
    each_time_has_one_group = len({time for time, _ in pairs}) == len(pairs)
    return each_time_has_one_group and sum(group == first_group for _, group in pairs) == 1
