"""Telling that inputs lie on different genome builds."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from segcompare.core.arrays import Ints
from segcompare.core.chromosomes import Chromosomes, chromosome_keys
from segcompare.core.inputs import InputExtent
from segcompare.units import format_bp

_OVERHANG_BP = 100_000
_END_SLACK_BP = 10_000
_MOST_USED_FIRST = ("hg38", "hg19", "mm10", "mm9", "mm39", "dm6", "dm3", "hs1", "hg18")

_HUMAN = (*map(str, range(1, 23)), "X", "Y")
_MOUSE = (*map(str, range(1, 20)), "X", "Y")
_FLY = ("2L", "2R", "3L", "3R", "4", "X")

# The lengths of the main chromosomes of common assemblies, as UCSC publishes them.
# fmt: off
_ASSEMBLIES = {
    "hg18": (_HUMAN, [
        247249719, 242951149, 199501827, 191273063, 180857866, 170899992, 158821424, 146274826, 140273252, 135374737,
        134452384, 132349534, 114142980, 106368585, 100338915, 88827254, 78774742, 76117153, 63811651, 62435964,
        46944323, 49691432, 154913754, 57772954,
    ]),
    "hg19": (_HUMAN, [
        249250621, 243199373, 198022430, 191154276, 180915260, 171115067, 159138663, 146364022, 141213431, 135534747,
        135006516, 133851895, 115169878, 107349540, 102531392, 90354753, 81195210, 78077248, 59128983, 63025520,
        48129895, 51304566, 155270560, 59373566,
    ]),
    "hg38": (_HUMAN, [
        248956422, 242193529, 198295559, 190214555, 181538259, 170805979, 159345973, 145138636, 138394717, 133797422,
        135086622, 133275309, 114364328, 107043718, 101991189, 90338345, 83257441, 80373285, 58617616, 64444167,
        46709983, 50818468, 156040895, 57227415,
    ]),
    "hs1": (_HUMAN, [
        248387328, 242696752, 201105948, 193574945, 182045439, 172126628, 160567428, 146259331, 150617247, 134758134,
        135127769, 133324548, 113566686, 101161492, 99753195, 96330374, 84276897, 80542538, 61707364, 66210255,
        45090682, 51324926, 154259566, 62460029,
    ]),
    "mm9": (_MOUSE, [
        197195432, 181748087, 159599783, 155630120, 152537259, 149517037, 152524553, 131738871, 124076172, 129993255,
        121843856, 121257530, 120284312, 125194864, 103494974, 98319150, 95272651, 90772031, 61342430, 166650296,
        15902555,
    ]),
    "mm10": (_MOUSE, [
        195471971, 182113224, 160039680, 156508116, 151834684, 149736546, 145441459, 129401213, 124595110, 130694993,
        122082543, 120129022, 120421639, 124902244, 104043685, 98207768, 94987271, 90702639, 61431566, 171031299,
        91744698,
    ]),
    "mm39": (_MOUSE, [
        195154279, 181755017, 159745316, 156860686, 151758149, 149588044, 144995196, 130127694, 124359700, 130530862,
        121973369, 120092757, 120883175, 125139656, 104073951, 98008968, 95294699, 90720763, 61420004, 169476592,
        91455967,
    ]),
    "dm3": (_FLY, [
        23011544, 21146708, 24543557, 27905053, 1351857, 22422827,
    ]),
    "dm6": (_FLY, [
        23513712, 25286936, 28110227, 32079331, 1348131, 23542271,
    ]),
}
# fmt: on

_keys_of = cache(chromosome_keys)


class BuildMismatch(NamedTuple):
    """What shows an input to be of another build, and the chain that would lift it over."""

    reason: str
    chain: str


def build_mismatches(extents: Sequence[InputExtent]) -> dict[int, BuildMismatch]:
    """The inputs that are of another build than the rest, by their index.

    Of two inputs that clash, the one that clashes with more of the others is blamed.
    """
    fits = [_fit(extent) for extent in extents]
    alike: dict[object, list[int]] = {}  # One input is checked for all that end alike, which is most of a cohort.
    for index, (extent, fit) in enumerate(zip(extents, fits, strict=True)):
        ends = (extent.chroms.keys, extent.ends.tobytes(), extent.bin_size) if extent.runs_to_the_ends else None
        alike.setdefault((fit, ends), []).append(index)

    clashes = np.zeros((len(extents), len(extents)), dtype=bool)
    for ours, theirs in combinations(alike.values(), 2):
        a, b = ours[0], theirs[0]
        if _clash(extents[a], fits[a], extents[b], fits[b]):
            clashes[np.ix_(ours, theirs)] = True
            clashes[np.ix_(theirs, ours)] = True

    blamed = {}
    blame = [(count, -index) for index, count in enumerate(clashes.sum(axis=1).tolist())]
    for index in np.flatnonzero(clashes.any(axis=1)).tolist():
        other = min(np.flatnonzero(clashes[index]).tolist(), key=lambda rival: blame[rival])
        if blame[other] < blame[index]:
            reason = _clash(extents[index], fits[index], extents[other], fits[other])
            blamed[index] = BuildMismatch(reason or "", _chain_between(fits[index].assemblies, fits[other].assemblies))
    return blamed


def chromosome_lengths(inputs: Sequence[InputExtent], chroms: Chromosomes) -> Ints:
    """The longest that each chromosome can be, as far as the inputs tell; 0 where they do not.

    They tell it by the assemblies that they fit, or by having no gap on several chromosomes. A single chromosome
    without a gap may be an excerpt.
    """
    lengths = np.zeros(len(chroms), dtype=np.int64)
    for extent in inputs:
        fit = _fit(extent)
        if extent.runs_to_the_ends and len(extent.chroms) > 1 and not fit.known_by_the_ends:
            candidates = [(extent.chroms.keys, extent.ends)]
        else:
            candidates = [
                (tuple(_keys_of(_ASSEMBLIES[name][0])), np.array(_ASSEMBLIES[name][1])) for name in fit.assemblies
            ]
        for keys, ends in candidates:
            index = chroms.find(keys)
            np.maximum.at(lengths, index[index >= 0], ends[index >= 0] + max(_OVERHANG_BP, extent.bin_size))
    return lengths


def _chain_between(sources: Sequence[str], targets: Sequence[str]) -> str:
    if not (sources and targets and set(sources).isdisjoint(targets)):
        return "a UCSC chain file"
    source, target = (min(fitting, key=_MOST_USED_FIRST.index) for fitting in (sources, targets))
    return f"UCSC's {source}To{target.capitalize()}.over.chain.gz"


class _Fit(NamedTuple):
    """The assemblies that an input may be of. If they are `known_by_the_ends`, its chromosomes end where theirs do."""

    assemblies: tuple[str, ...]
    known_by_the_ends: bool


def _fit(extent: InputExtent) -> _Fit:
    """An assembly must hold most of the input's bases, and no row may end further past a chromosome than a bin can."""
    offsets = {}
    for assembly, (names, lengths) in _ASSEMBLIES.items():
        index = extent.chroms.find(_keys_of(names))
        present = index[index >= 0]
        past_the_end = extent.ends[present] - np.array(lengths)[index >= 0]
        inside = (past_the_end <= max(_OVERHANG_BP, extent.bin_size)).all()
        if inside and 2 * extent.covered_bp[present].sum() > extent.covered_bp.sum():
            offsets[assembly] = np.median(np.abs(past_the_end))
    if extent.runs_to_the_ends:
        for slack in (extent.bin_size, max(_OVERHANG_BP, extent.bin_size)):  # Segway stops before a telomere's gap.
            if near := tuple(assembly for assembly, offset in offsets.items() if offset <= slack):
                return _Fit(near, known_by_the_ends=True)
    return _Fit(tuple(offsets), known_by_the_ends=False)


def _clash(a: InputExtent, fit_a: _Fit, b: InputExtent, fit_b: _Fit) -> str | None:
    """What shows `a` to be of another build than `b`, if anything does."""
    ours, theirs = fit_a.assemblies, fit_b.assemblies
    if ours and theirs and set(ours).isdisjoint(theirs):
        return f"fits the genome build {' or '.join(ours)}, but {b.origin.file} fits {' or '.join(theirs)}"
    if a.runs_to_the_ends and b.runs_to_the_ends and not (fit_a.known_by_the_ends and fit_b.known_by_the_ends):
        index = b.chroms.find(a.chroms.keys)
        slack = max(_END_SLACK_BP, 2 * a.bin_size, 2 * b.bin_size)
        apart = np.abs(a.ends[index >= 0] - b.ends[index[index >= 0]]) > slack
        if 2 * apart.sum() > len(apart):
            return (
                f"most chromosomes end over {format_bp(slack)} from where they end in {b.origin.file}, so these are "
                "two genome builds, or one is cut short"
            )
    return None
