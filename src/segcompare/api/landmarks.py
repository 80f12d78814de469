"""Reading the genes and features of a comparison, and adding them to its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from segcompare.annotate.features import Feature
from segcompare.annotate.genes import Genes
from segcompare.annotate.results import Landmarks
from segcompare.api.reading import with_names
from segcompare.core.builds import build_clashes
from segcompare.core.comparison import Comparison, InputFacts
from segcompare.core.inputs import Annotation, Features, InputExtent, Transcripts
from segcompare.core.options import LandmarkOptions
from segcompare.core.prepare import Genome, Scope, no_common_chromosome
from segcompare.errors import InputError
from segcompare.io.readers import read_features, read_transcripts

Found = TypeVar("Found", bound=Comparison[InputFacts])


@dataclass(frozen=True, eq=False)
class LandmarkFiles:
    transcripts: Transcripts | None
    features: list[Features]
    scope: Scope

    @classmethod
    def read(
        cls, options: LandmarkOptions, scope: Scope, inputs: Sequence[InputExtent], *, build_check: bool
    ) -> "LandmarkFiles":
        """They are refused like any input that is of another build, or names its chromosomes otherwise."""
        genome = Genome(aliases=scope.genome.aliases)
        transcripts = None if options.genes is None else read_transcripts(options.genes, genome)
        given = options.features or []
        sources = given.values() if isinstance(given, dict) else given
        names = list(given) if isinstance(given, dict) else None
        features = with_names([read_features(source, genome) for source in sources], names)
        files = cls(transcripts, features, scope)
        for one in files._all():
            if (scope.chroms.find(one.chroms.keys) < 0).all():
                raise InputError(no_common_chromosome(one.extent, inputs[0]))
            extents = [one.extent, *inputs]
            if build_check and (clashes := build_clashes(extents)):
                index, clash = min(clashes.items())
                raise InputError(
                    f"{extents[index].origin.file}: {clash.reason}; give genes and features of the build "
                    "that is compared, or --no-build-check if you are sure"
                )
        return files

    def _all(self) -> list[Annotation]:
        return [*([self.transcripts] if self.transcripts else []), *self.features]

    def placed(self) -> Landmarks:
        chroms = self.scope.chroms
        features = [Feature(one.name, chroms.adopt(one.spans, one.chroms)[0]) for one in self.features]
        return Landmarks(genes=Genes(self.transcripts, chroms) if self.transcripts else None, features=features)

    def recorded_in(self, found: Found) -> Found:
        records = {
            "genes": self.transcripts.origin.record() if self.transcripts else None,
            "features": [one.origin.record() for one in self.features] or None,
        }
        side_files = (*found.side_files, *(one.origin for one in self._all()))
        return replace(found, side_files=side_files, parameters=found.parameters | records)
