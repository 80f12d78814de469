"""The files that each command will write, so that it can refuse a folder before the work. A test holds them true."""

from segcompare.core.options import CohortOptions, LandmarkOptions, StateOptions, TadCohortOptions, TadOptions

_EVERY_RESULT = ["summary.json", "segcompare_mqc.json"]
MODEL_FILES = [*_EVERY_RESULT, "pairs.tsv", "matches.tsv", "fates.tsv"]


def state_files(options: StateOptions) -> list[str]:
    names = [*_common(options), "pairs.tsv", "matches.tsv", "chromosomes.tsv"]
    if options.changes:
        names += ["changes.bed", "changes.tsv"]
    return names


def tad_files(options: TadOptions) -> list[str]:
    return [*_common(options), "domains.tsv", "chromosomes.tsv", "boundaries.tsv", "changes.bed", "difference.bedgraph"]


def cohort_files(options: CohortOptions) -> list[str]:
    """Less the matrices, whose names no file of a user's is likely to have. They are checked when they are written."""
    names = [*_common(options), "pairs.tsv", "sample_summary.tsv", "neighbours.tsv", "consensus.bed"]
    names.append("boundaries.tsv" if isinstance(options, TadCohortOptions) else "state_coverage.tsv")
    if options.samples is not None:
        names += ["differences.tsv", "differences.bed", "particular.bed"]
    return names


def _common(options: LandmarkOptions) -> list[str]:
    asked = {"genes.tsv": options.genes, "features.tsv": options.features}
    return [*_EVERY_RESULT, *(name for name, given in asked.items() if given is not None)]
