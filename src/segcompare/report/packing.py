"""A frame as the page holds it. assets/frames.js reads it back."""

import base64
from dataclasses import dataclass

import numpy as np
import polars as pl
from isal import igzip

from segcompare.core.arrays import Array

_MOST_LISTED = 100
_WHOLE_TYPES = ("uint8", "uint16", "int32")


@dataclass(frozen=True, eq=False)
class PackedFrame:
    """`header` names the columns. `text` is their bytes, deflated and in base 64.

    A column of texts holds each text once, and a code per row. All first bytes of a column's numbers come first, then
    all second bytes and so on, as like bytes pack several times better.
    """

    header: dict[str, object]
    text: str

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "PackedFrame":
        columns, planes = [], []
        for values in frame:
            texts, numbers = _coded(values)
            columns.append({"name": values.name, "type": numbers.dtype.name, "texts": texts})
            planes.append(np.ascontiguousarray(numbers).view(np.uint8).reshape(-1, numbers.itemsize).T.tobytes())
        packed = igzip.compress(b"".join(planes), 2, mtime=0)
        return cls({"length": frame.height, "columns": columns}, base64.b64encode(packed).decode())


def _coded(values: pl.Series) -> tuple[list[object] | None, Array]:
    """The texts, if the column has any, and its numbers in the least type that holds them. Null is NaN."""
    if values.dtype == pl.List:
        values = values.list.head(_MOST_LISTED).list.join(", ")
    if values.dtype == pl.String:
        values = values.cast(pl.Enum(values.drop_nulls().unique(maintain_order=True)))
    if isinstance(values.dtype, pl.Enum):
        texts: list[object] = [*values.dtype.categories, None]
        return texts, _narrowed(values.to_physical().fill_null(len(texts) - 1).to_numpy())
    if values.dtype == pl.Boolean:
        return [False, True, None], values.cast(pl.UInt8).fill_null(2).to_numpy()
    if values.dtype.is_integer():
        return None, values.cast(pl.Float64).to_numpy() if values.null_count() else _narrowed(values.to_numpy())
    return None, values.cast(pl.Float32).to_numpy()


def _narrowed(numbers: Array) -> Array:
    low, high = numbers.min(initial=0), numbers.max(initial=0)
    fitting = (kind for kind in _WHOLE_TYPES if np.iinfo(kind).min <= low and high <= np.iinfo(kind).max)
    return numbers.astype(next(fitting, "float64"), copy=False)
