"""The matrices of a state comparison, and the combined score that weighs them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from segcompare.core.arrays import Floats, Ints
from segcompare.core.inputs import label_column
from segcompare.core.scores import jaccard
from segcompare.errors import UsageError, flag
from segcompare.states.emissions import SharedMarks

_EMISSION_WEIGHT = 0.65
_POSITION_WEIGHT = 0.35


@dataclass(frozen=True)
class Weights:
    emission: float | None
    margins: tuple[float, ...]

    @classmethod
    def resolve(cls, given: Sequence[float] | None, margins: int, *, emissions: bool) -> "Weights":
        """The user's weights, or the defaults.

        >>> Weights.resolve(None, 3, emissions=True).as_list()
        [0.65, 0.2, 0.1, 0.05]
        """
        if given is None:
            return cls(_EMISSION_WEIGHT if emissions else None, _halving(margins))
        if emissions and len(given) == margins + 1:
            return cls(given[0], tuple(given[1:]))
        if not emissions and len(given) == margins:
            return cls(None, tuple(given))
        which = "one for emissions and one per margin" if emissions else "without emissions, one per margin"
        raise UsageError(f"{flag('--weights')} takes {margins + emissions} values here ({which}), not {len(given)}")

    def as_list(self) -> list[float]:
        return list(self.margins) if self.emission is None else [self.emission, *self.margins]

    def factors(self) -> tuple[float, float]:
        """The weight on emissions, and that on position."""
        return self.emission or 0.0, sum(self.margins)

    @property
    def emission_share(self) -> float:
        return self.factors()[0] / sum(self.factors())

    def with_emission_share(self, share: float) -> "Weights":
        """The margins divide the rest in their own proportions."""
        return Weights(share, tuple((1 - share) * float(part) for part in self.proportions()))

    def proportions(self) -> list[float]:
        """Each margin's share of the weight on position."""
        shares = np.array(self.margins if any(self.margins) else _halving(len(self.margins)))
        return list(shares / shares.sum())


def _halving(margins: int) -> tuple[float, ...]:
    """The weight on position, divided so that each margin gets half of what the one before it gets."""
    parts = [2**step for step in reversed(range(margins))]
    return tuple(float(f"{_POSITION_WEIGHT * part / sum(parts):.15g}") for part in parts)


def _weighted_sum(weights: Sequence[float], terms: Sequence[Floats]) -> Floats:
    """An undefined term adds 0."""
    return np.asarray(sum(weight * np.nan_to_num(term) for weight, term in zip(weights, terms, strict=True)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence:
    """The matrices behind the matches: A's states in rows, B's in columns, and one enrichment matrix per margin."""

    labels_a: tuple[str, ...]
    labels_b: tuple[str, ...]
    overlap_bp: Ints
    margins: tuple[int, ...]
    enrichment: Floats
    emissions: SharedMarks | None
    weights: Weights

    @cached_property
    def by_emissions(self) -> Floats | None:
        """Emission similarity, on the scale of the largest enrichment at any margin."""
        return np.nanmax(self.enrichment) * self.emissions.similarity if self.emissions else None

    @cached_property
    def by_position(self) -> Floats:
        """The mean enrichment, with the margins weighted in their own proportions."""
        return _weighted_sum(self.weights.proportions(), list(self.enrichment))

    @property
    def terms(self) -> list[Floats]:
        """What the weights multiply."""
        return list(self.enrichment) if self.by_emissions is None else [self.by_emissions, *self.enrichment]

    @cached_property
    def score(self) -> Floats:
        return _weighted_sum(self.weights.as_list(), self.terms)

    @cached_property
    def highest_enrichment(self) -> Floats:
        """Each pair's highest, over the margins."""
        return np.asarray(self.enrichment.max(axis=0))

    @cached_property
    def bases_a(self) -> Ints:
        return np.asarray(self.overlap_bp.sum(axis=1))

    @cached_property
    def bases_b(self) -> Ints:
        return np.asarray(self.overlap_bp.sum(axis=0))

    @cached_property
    def npmi(self) -> Floats:
        """Normalised pointwise mutual information: -1 for no overlap, 0 by chance, 1 for states that coincide.

        Unlike fold enrichment, it does not favour a rare state for being rare.
        """
        joint = self.overlap_bp / self.overlap_bp.sum()
        by_chance = np.outer(joint.sum(axis=1), joint.sum(axis=0))
        npmi = np.where(joint > 0, 1.0, -1.0)
        partly = (joint > 0) & (joint < 1)
        npmi[partly] = np.log(joint[partly] / by_chance[partly]) / -np.log(joint[partly])
        return npmi

    def swapped(self) -> "Evidence":
        return replace(
            self,
            labels_a=self.labels_b,
            labels_b=self.labels_a,
            overlap_bp=self.overlap_bp.T,
            enrichment=self.enrichment.swapaxes(1, 2),
            emissions=self.emissions.swapped if self.emissions else None,
        )

    def pair_table(self) -> pl.DataFrame:
        row, column = np.indices(self.overlap_bp.shape).reshape(2, -1)
        shared = self.overlap_bp.ravel()
        has_bases = self.bases_a[row] + self.bases_b[column] > 0
        folds = zip(self.margins, self.enrichment, strict=True)
        columns = {
            "state_a": label_column(self.labels_a, row),
            "state_b": label_column(self.labels_b, column),
            "overlap_bp": shared,
            "jaccard": jaccard(shared, self.bases_a[row], np.where(has_bases, self.bases_b[column], np.nan)),
            **{f"fold_enrichment_{margin}": fold.ravel() for margin, fold in folds},
            "emission_distance": self.emissions.distance.ravel() if self.emissions else np.full(len(row), np.nan),
            "score": self.score.ravel(),
        }
        return pl.DataFrame(columns, nan_to_null=True)
