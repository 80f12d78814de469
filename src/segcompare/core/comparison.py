"""What every comparison returns."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from segcompare.core.origin import Origin, Record
from segcompare.units import first_few


@dataclass(frozen=True, kw_only=True)
class BaseAccount:
    """What became of an input's bases: each is compared, or left out for one reason."""

    bin_size: int
    covered_bp: int
    compared_bp: int
    unshared_chromosomes: list[str]
    unshared_chromosomes_bp: int
    outside_regions_bp: int
    uncovered_by_other_bp: int

    @property
    def selected_bp(self) -> int:
        """The bases on compared chromosomes, within --regions and not in --exclude."""
        return self.compared_bp + self.uncovered_by_other_bp

    @property
    def coverage(self) -> float:
        return self.compared_bp / self.covered_bp

    def record(self, left_out_by_reader: dict[str, int]) -> Record:
        left_out = {
            "chromosomes": self.unshared_chromosomes,
            "unshared_chromosomes_bp": self.unshared_chromosomes_bp,
            "outside_regions_bp": self.outside_regions_bp,
            "uncovered_by_other_bp": self.uncovered_by_other_bp,
        }
        return {
            "bin_size": self.bin_size,
            "covered_bp": self.covered_bp,
            "coverage": self.coverage,
            "left_out": left_out | left_out_by_reader,
        }


@dataclass(frozen=True, kw_only=True)
class InputFacts:
    """What a result says of one input. Each kind of comparison adds fields, which summary.json gains too."""

    origin: Origin

    @property
    def name(self) -> str:
        return self.origin.name

    def record(self) -> Record:
        record = self.origin.record()
        for field in fields(self)[1:]:
            value = getattr(self, field.name)
            if isinstance(value, BaseAccount):
                record |= value.record(self.origin.left_out)
            else:
                record[field.name] = value.record() if isinstance(value, Origin) else value
        return record


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison[Facts: InputFacts]:
    """`side_files` are the other files that were read. `own_warnings` come on top of those of the readers."""

    inputs: tuple[Facts, ...]
    side_files: tuple[Origin, ...]
    parameters: Record
    own_notes: tuple[str, ...] = ()
    own_warnings: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [facts.name for facts in self.inputs]

    @property
    def origins(self) -> list[Origin]:
        return [*(facts.origin for facts in self.inputs), *self.side_files]

    @property
    def notes(self) -> list[str]:
        names_by_note: dict[str, dict[str, None]] = {}
        for origin in self.origins:
            for note in origin.notes:
                names_by_note.setdefault(note, {})[origin.name] = None
        of_readers = [f"{first_few(list(names))}: {note}" for note, names in names_by_note.items()]
        return _each_once([*of_readers, *self.own_notes])

    @property
    def warnings(self) -> list[str]:
        of_readers = (f"{origin.name}: {warning}" for origin in self.origins for warning in origin.warnings)
        return _each_once([*of_readers, *self.own_warnings])


def _each_once(messages: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(messages))
