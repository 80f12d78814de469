"""Compare genome segmentations: chromatin states and TADs.

compare_states    which state of one annotation is which state of another
relabel           an annotation under the state names and colours of another
compare_models    the same question by emissions alone
compare_tads      how alike two TAD sets are, and where they differ
compare_cohort    all pairs of many samples, and what differs between their groups
run_chromcompare  a ChromCompare configuration
read_states, read_tads, read_emissions
                  an input as it is understood, to look at or to use many times

Bad data raises InputError, and a bad keyword UsageError. Nothing is printed: see each result's `warnings`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from segcompare.errors import InputError, UsageError
from segcompare.version import __version__

if TYPE_CHECKING:
    from segcompare.api.chromcompare import run_chromcompare
    from segcompare.api.cohort import compare_cohort
    from segcompare.api.cohort_result import CohortResult
    from segcompare.api.models import ModelsResult, compare_models
    from segcompare.api.reading import read_emissions, read_states, read_tads
    from segcompare.api.relabelling import Relabelled, relabel
    from segcompare.api.states import StatesResult, compare_states
    from segcompare.api.tads import TadsResult, compare_tads
    from segcompare.core.inputs import DomainSet, Emissions, Segmentation

__all__ = [
    "CohortResult",
    "DomainSet",
    "Emissions",
    "InputError",
    "ModelsResult",
    "Relabelled",
    "Segmentation",
    "StatesResult",
    "TadsResult",
    "UsageError",
    "__version__",
    "compare_cohort",
    "compare_models",
    "compare_states",
    "compare_tads",
    "read_emissions",
    "read_states",
    "read_tads",
    "relabel",
    "run_chromcompare",
]

_MODULES = ("api.reading", "api.states", "api.tads", "api.models", "api.relabelling", "api.chromcompare", "api.cohort")


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that the command starts without NumPy or Polars."""
    if name in __all__:
        for path in _MODULES:
            module = import_module(f"segcompare.{path}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module 'segcompare' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
