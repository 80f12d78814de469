"""One model's states under another's names and colours."""

from collections.abc import Mapping
from typing import NamedTuple

from segcompare.core.inputs import Emissions
from segcompare.core.labels import join_labels, parse_label
from segcompare.core.palette import NEUTRAL, state_colors
from segcompare.errors import InputError
from segcompare.states.matches import Matches
from segcompare.units import first_few

_UNMATCHED = "_unmatched"


class Renaming(NamedTuple):
    """`rank` sorts states in the order of their partners, those with none last."""

    name: str
    color: str
    rank: int


def renamings(matches: Matches, names: Mapping[str, str], colors: Mapping[str, str]) -> dict[str, Renaming]:
    """For each state of A: its counterpart's name and colour, or its own name, marked, in grey.

    `names` and `colors` go by B's labels.
    """
    labels_b = [match.state for match in matches.b]
    new_names = [names.get(label, label) for label in labels_b]
    of_reference = {
        label: Renaming(name, colors.get(label, color), rank)
        for rank, (label, name, color) in enumerate(zip(labels_b, new_names, state_colors(new_names, {}), strict=True))
    }
    taken = {renaming.name for renaming in of_reference.values()}
    renamed = {}
    for match in matches.a:
        if match.counterpart is not None:
            renamed[match.state] = of_reference[match.counterpart]
            continue
        marked = match.state + _UNMATCHED
        while marked in taken:
            marked += _UNMATCHED
        renamed[match.state] = Renaming(marked, NEUTRAL, len(labels_b))
    return renamed


def reordering(renamed: Mapping[str, Renaming], model: Emissions) -> dict[int, Renaming]:
    """Every state of a ChromHMM model, by its old number, in the new order. States that no segment has come last."""
    numbers = [parse_label(state).number for state in model.states]
    if numbers != list(range(1, len(numbers) + 1)):
        raise InputError(
            f"{model.origin.file}: ChromHMM numbers its states from 1, but these are {first_few(model.states)}"
        )
    labels = list(renamed)
    label_of_row = join_labels(model.states, labels)
    last_rank = 1 + max(renaming.rank for renaming in renamed.values())
    by_number = {}
    for row, state in enumerate(model.states):
        unused = Renaming(state + _UNMATCHED, NEUTRAL, last_rank)
        by_number[row + 1] = renamed[labels[label_of_row[row]]] if row in label_of_row else unused
    return dict(sorted(by_number.items(), key=lambda entry: entry[1].rank))
