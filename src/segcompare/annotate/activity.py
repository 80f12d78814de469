"""How active each state is, which gives the change of a gene a sign."""

import re
from collections.abc import Sequence

import numpy as np

from segcompare.core.arrays import Floats
from segcompare.core.labels import parse_label, states_named
from segcompare.errors import flag

NO_ACTIVITY = (
    f"activity_change is empty, as the states' names do not say which are active; name them with {flag('--active')}"
)
_ACTIVE = re.compile(r"tss|prom|enh|tx|transcr|elon|activ|^open$|^a[\d.]*$", re.IGNORECASE)
_WEAK = re.compile(r"(?i:weak|wk)|W\d?$")
_SILENT = re.compile(r"(?i:biv|pois|repr|het|rpt|repeat|quies|inactiv|polycomb)|[a-z]P$")


def activity_of(labels: Sequence[str], active: str | None) -> Floats | None:
    """1 for the `active` states, or else by the names: a half for weak ones. None if no state is known to be active.

    >>> activity_of(["1_TssA", "EnhWk", "TssBiv", "PromP", "Quies"], None).tolist()
    [1.0, 0.5, 0.0, 0.0, 0.0]
    """
    if active is not None:
        return np.isin(labels, states_named("--active", active, labels)).astype(float)
    activity = np.zeros(len(labels))
    for index, label in enumerate(labels):
        name = parse_label(label).name or ""
        if _ACTIVE.search(name) and not _SILENT.search(name):
            activity[index] = 0.5 if _WEAK.search(name) else 1
    return activity if activity.any() else None
