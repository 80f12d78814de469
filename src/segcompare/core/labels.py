"""State labels: their order, and when two spellings name one state."""

import fnmatch
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from segcompare.errors import InputError, flag
from segcompare.limits import MAX_PATTERN_TESTS
from segcompare.units import first_few

_DIGITS = re.compile(r"[0-9]+")
_NUMBERED = re.compile(r"(?:([ETUF])|[Ss](?:tate)?[ _]?)?([0-9]{1,9})(?:\.0|[_ ](.+))?")


class Label(NamedTuple):
    """The parts of a label such as E3, 3, 3_TssFlnk or TssFlnk."""

    letter: str | None
    number: int | None
    name: str | None


def parse_label(label: str) -> Label:
    parts = _NUMBERED.fullmatch(label)
    return Label(parts[1], int(parts[2]), parts[3]) if parts else Label(None, None, label)


def natural_key(text: str) -> str:
    """Sorts E2 before E10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), text.lower()) + "\0" + text


def natural_order(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(texts, key=natural_key))


def join_labels(left: Sequence[str], right: Sequence[str]) -> dict[int, int]:
    """Pair the labels that spell one state, by position in the two lists.

    Equal text pairs first, then equal names, then equal numbers where one side has no name. A name or number that
    several labels bear pairs none of them.

    >>> join_labels(["E1", "2_Enh", "Quies"], ["3_Quies", "2", "1_TssA"])
    {2: 0, 0: 2, 1: 1}
    """
    position = {label: index for index, label in enumerate(right)}
    joined = {index: position[label] for index, label in enumerate(left) if label in position}
    ours = [parse_label(label) for label in left]
    theirs = [parse_label(label) for label in right]

    for our, their in _unique_pairs([label.name for label in ours], [label.name for label in theirs], joined):
        joined[our] = their
    for our, their in _unique_pairs([label.number for label in ours], [label.number for label in theirs], joined):
        if ours[our].name is None or theirs[their].name is None:
            joined[our] = their
    return joined


def states_named(option: str, typed: str, labels: Sequence[str]) -> list[str]:
    """The labels that an option lists: each in any spelling, by a name that several bear, or by a pattern with *.

    >>> states_named("--to", "9,Enh,A.*", ["4_Enh", "5_Enh", "E9", "E10", "A.1"])
    ['E9', '4_Enh', '5_Enh', 'A.1']
    """
    chosen = []
    for state in [typed] if typed in labels else typed.split(","):
        if not (found := LabelMap({state.strip(): state}).applied_to(labels)):
            raise InputError(f"{flag(option)} names {state}, but the states are {first_few(labels, 25)}")
        chosen += list(found)
    return chosen


@dataclass(frozen=True)
class LabelMap:
    """New names by a label in any spelling, or by a pattern in which * is any text. None makes a gap."""

    entries: Mapping[str, str | None]

    def applied_to(self, labels: Sequence[str]) -> dict[str, str | None]:
        """The labels that it lists, each with its new name.

        >>> LabelMap({"A.*": "A", "A.2": None, "3": "Tss"}).applied_to(["A.1", "A.2", "B", "E3"])
        {'A.2': None, 'E3': 'Tss', 'A.1': 'A'}
        """
        return {label: self.entries[key] for label, key in self.entry_of(labels).items()}

    def entry_of(self, labels: Sequence[str]) -> dict[str, str]:
        """A label's own entry goes first, then that of its name, and then the first pattern that it fits."""
        keys = list(self.entries)
        patterns = [key for key in keys if "*" in key]
        if len(patterns) * len(labels) > MAX_PATTERN_TESTS:
            raise InputError(
                f"{len(patterns):,} patterns for {len(labels):,} labels are over the limit of {MAX_PATTERN_TESTS:,} "
                "pairs; list the labels themselves in the label map, or use fewer patterns"
            )
        entry = {labels[label]: keys[key] for label, key in join_labels(labels, keys).items()}
        name_of = {label: parse_label(label).name or label for label in labels if label not in entry}
        entry |= {label: name for label, name in name_of.items() if name in self.entries}
        for pattern in patterns:
            fits = re.compile(fnmatch.translate(re.sub(r"([\[?])", r"[\1]", pattern))).match
            name_of = {label: name for label, name in name_of.items() if label not in entry}
            entry |= {label: pattern for label, name in name_of.items() if fits(label) or fits(name)}
        return entry

    def unused(self, labels: Sequence[str]) -> list[str]:
        """The entries that rename none of these labels."""
        used = set(self.entry_of(labels).values())
        return [key for key in self.entries if key not in used]


def _unique_pairs(left: Sequence[object], right: Sequence[object], joined: dict[int, int]) -> list[tuple[int, int]]:
    """Among the labels that are not yet joined, those whose key occurs exactly once on each side."""
    ours = _unique_keys(left, set(joined))
    theirs = _unique_keys(right, set(joined.values()))
    return [(index, theirs[key]) for key, index in ours.items() if key in theirs]


def _unique_keys(keys: Sequence[object], taken: set[int]) -> dict[object, int]:
    free = [(key, index) for index, key in enumerate(keys) if key is not None and index not in taken]
    counts = Counter(key for key, _ in free)
    return {key: index for key, index in free if counts[key] == 1}


@dataclass(frozen=True)
class SharedLabels:
    """Labels that mean the same in several inputs: each state once, and where each input's own are among them."""

    labels: tuple[str, ...]
    indices: list[list[int]]

    def same_label(self) -> dict[int, int]:
        """For two inputs: the second one's index for each label of the first that it has too."""
        first, second = self.indices
        own_index = {shared: own for own, shared in enumerate(second)}
        return {own: own_index[shared] for own, shared in enumerate(first) if shared >= 0 and shared in own_index}


def _are_names(labels: Sequence[str]) -> bool:
    """Not E1 or 1, and not one prefix with a running number, such as CS1, CS2 and CS3."""
    if any(parse_label(label).name is None for label in labels):
        return False
    prefixes = Counter(numbered[1] for label in labels if (numbered := re.fullmatch(r"(\D+)\d+", label)))
    return max(prefixes.values(), default=0) < max(2, 0.75 * len(labels))


def shared_labels(inputs: Sequence[tuple[str, ...]], *, same_model: bool, gap_label: str | None) -> SharedLabels | None:
    """The states of all inputs, or None where their labels cannot be equated.

    They can if one model made them. They also can if all are names, and each input's all occur in the input that has
    the most. The gap label, which the user gave to all, has no say in that.
    """
    own_labels = {labels: [label for label in labels if label != gap_label] for labels in inputs}
    fullest = max(own_labels.values(), key=len)
    states = list(fullest)
    for own in own_labels.values():
        if not same_model and not (_are_names(own) and len(join_labels(own, fullest)) == len(own)):
            return None
        known = join_labels(own, states)
        states += [label for index, label in enumerate(own) if index not in known]

    if gap_label and any(gap_label in labels for labels in inputs):
        states.append(gap_label)
    ordered = natural_order(set(states))
    indices = {}
    for labels in own_labels:
        joined = join_labels(labels, ordered)
        indices[labels] = [joined.get(index, -1) for index in range(len(labels))]
    return SharedLabels(ordered, [indices[labels] for labels in inputs])
