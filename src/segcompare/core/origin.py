"""The record of where an input came from."""

from dataclasses import dataclass, field, replace
from pathlib import Path

Record = dict[str, object]  # An object of summary.json. It is only written, never read back.


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where an input came from, and what the reader did to it. `left_out` counts rows or bases by the reason."""

    name: str
    file: str
    checksum: str | None = None
    format: str = ""
    paths: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    left_out: dict[str, int] = field(default_factory=dict)
    sample: str | None = None
    transformed_by: dict[str, "Origin"] = field(default_factory=dict)

    @property
    def file_name(self) -> str:
        """Without its folder, which no output names."""
        return Path(self.file).name

    def record(self) -> Record:
        return {
            "name": self.name,
            "file": self.file_name,
            "checksum": self.checksum,
            "format": self.format,
            "sample": self.sample,
            **{option: origin.record() for option, origin in self.transformed_by.items()},
        }

    def after(self, option: str, side_file: "Origin", note: str, left_out: dict[str, int]) -> "Origin":
        """With the account of a lift-over or a label map."""
        return replace(
            self,
            paths=self.paths + side_file.paths,
            notes=(*self.notes, note),
            left_out=self.left_out | left_out,
            transformed_by=self.transformed_by | {option: side_file},
        )
