"""The files that each command will write, so that it can refuse a folder before the work. A test holds them true."""

from typing import NamedTuple

from segcompare.core.options import CohortOptions, LandmarkOptions, StateOptions, TadCohortOptions, TadOptions

_EVERY_RESULT = ["summary.json", "segcompare_mqc.json"]


class Foreseen(NamedTuple):
    """`figures` are those that are drawn whatever the data. Any other is checked when it is written."""

    files: list[str]
    figures: list[str]


MODEL_FILES = Foreseen([*_EVERY_RESULT, "pairs.tsv", "matches.tsv", "fates.tsv"], ["distance"])


def state_files(options: StateOptions) -> Foreseen:
    names = [*_common(options), "pairs.tsv", "matches.tsv", "chromosomes.tsv"]
    if options.changes:
        names += ["changes.bed", "changes.tsv"]
    return Foreseen(names, ["score", "sankey", "enrichment"])


def tad_files(options: TadOptions) -> Foreseen:
    names = ["domains.tsv", "chromosomes.tsv", "boundaries.tsv", "changes.bed", "difference.bedgraph"]
    return Foreseen(_common(options) + names, ["chance", "domains", "changes", "chromosomes", "boundaries", "sizes"])


def cohort_files(options: CohortOptions) -> Foreseen:
    from segcompare.core.scores import STATE_SCORES, TAD_SCORES

    names = [*_common(options), "pairs.tsv", "sample_summary.tsv", "neighbours.tsv", "consensus.bed"]
    is_of_tads = isinstance(options, TadCohortOptions)
    names.append("boundaries.tsv" if is_of_tads else "state_coverage.tsv")
    names += [f"matrix_{score.name}.tsv" for score in (TAD_SCORES if is_of_tads else STATE_SCORES)]
    if options.samples is not None:
        names += ["differences.tsv", "differences.bed", "particular.bed"]
    return Foreseen(names, ["heatmap", "map", "spread"])


def _common(options: LandmarkOptions) -> list[str]:
    asked = {"genes.tsv": options.genes, "features.tsv": options.features}
    return [*_EVERY_RESULT, *(name for name, given in asked.items() if given is not None)]
