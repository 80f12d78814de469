"""What every kind of result says alike: about its inputs, and about genes and features."""

from collections.abc import Mapping

import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.core.comparison import Comparison, InputFacts
from segcompare.core.prepare import Scope
from segcompare.report.summary import TextTable
from segcompare.units import count_of, first_few, format_bp, percent

_TOP_GENES = 8
_NO_SYMBOL = r"\.\d+$|^(ENS[A-Z]*|LOC|Gm)\d+$|\dRik$"
_LEAST_ACTIVITY = 0.1  # A gene may differ in its states, and hardly in how active they are.
_AS_STRONG = 0.1  # Halves of one library differ by less.


def place(chrom: str, start: int, end: int) -> str:
    return f"{chrom}:{start}" if end - start <= 1 else f"{chrom}:{start}-{end}"


def significance(p_or_q: float | None) -> str:
    return "-" if p_or_q is None else f"{p_or_q:.2g}"


def least_q_over(fdr: float, least_q: float) -> str:
    """Rounding must not make it seem to pass."""
    shown = significance(least_q)
    return f"the least q is {shown}" if float(shown) > fdr else f"the least q is just over {fdr:g}"


def times(fold: float | None, digits: int) -> str:
    return "-" if fold is None else f"{fold:.{digits}f}x"


def strength_sentences(medians: Mapping[str, float]) -> list[str]:
    """Whether the boundaries as a whole grew or shrank. The keys are words such as "in liver"."""
    if not medians:
        return []
    (first, before), *_, (last, after) = medians.items()
    if len(medians) > 2 or not min(before, after):
        each = [f"{value:.2f} {where}" for where, value in medians.items()]
        return [f"The median strength of the boundaries is {first_few(each, 10)}."]
    change = after / before - 1
    how = f"about as strong {last} as {first}"
    if abs(change) >= _AS_STRONG:
        how = f"{abs(change):.0%} {'stronger' if change > 0 else 'weaker'} {last} than {first}"
    return [f"As a whole, the boundaries are {how} (median {after:.2f} against {before:.2f})."]


def with_gene_names(table: TextTable, regions: pl.DataFrame) -> TextTable:
    """With a last column of genes, if the regions behind its rows have them."""
    if "genes" not in regions:
        return table
    rows = [
        [*row, first_few(names, 5) or "-"] for row, names in zip(table.rows, regions["genes"].to_list(), strict=True)
    ]
    return TextTable(table.caption, [*table.header, "genes"], rows, table.file)


def gene_sentences(
    gene_results: GeneResults, fdr: float | None = None, *, second: str = "", are_ranked_only: bool = False
) -> list[str]:
    """`fdr` is for a cohort, where genes have a q. `second` says where the changes lead, as in "in liver"."""
    genes = gene_results.genes
    if genes is None:
        return []
    if fdr is not None and "q" not in genes:
        return ["Genes were not tested, as there are no groups to compare."]
    if genes.is_empty() or (are_ranked_only and not genes["activity_change"].abs().sum()):
        return ["No gene lies at a change that was found."]
    if fdr is not None and genes["q"].count() and not (genes["q"] <= fdr).any():
        least_q = least_q_over(fdr, genes.select(pl.min("q")).item())
        return [f"These samples cannot tell which genes differ: {least_q}. The best candidates are {_top(genes)}."]
    if fdr is not None and genes["q"].count():
        genes = genes.filter(pl.col("q") <= fdr)
    count = genes.select("gene", "chrom", "start").n_unique()
    if "boundary" in genes:
        return [f"Genes next to a changed boundary: {count:,}. The nearest to the strongest changes are {_top(genes)}."]

    if are_ranked_only:
        opening = f"{count_of(count, 'gene is', 'genes are')} ranked by the change of PC1."
    elif fdr is None:
        opening = f"{count_of(count, 'gene')} changed."
        if (wholly := genes.filter(promoter_share=1, body_share=1).height) > _TOP_GENES:
            opening += f" Of these, {wholly:,} changed wholly; among equal ones, the longest are named."
    else:
        opening = f"Genes that differ at q {fdr:g}: {count:,}." if genes["q"].count() else "Genes have no q here."
    change = pl.col("activity_change")
    if second and genes.filter(change.abs() >= _LEAST_ACTIVITY).height:
        by_direction = {"More": change >= _LEAST_ACTIVITY, "Less": change <= -_LEAST_ACTIVITY}
        lists = {word: _top(genes.filter(is_so)) for word, is_so in by_direction.items()}
        return [opening, *(f"{word} active {second}: {names}." for word, names in lists.items() if names)]
    return [f"{opening} The largest changes are in {_top(genes)}."]


def _top(genes: pl.DataFrame) -> str:
    return ", ".join(symbols_first(genes.head(1_000).unique("gene", maintain_order=True))["gene"].head(_TOP_GENES))


def symbols_first(genes: pl.DataFrame) -> pl.DataFrame:
    """A clone's name or an id tells a reader nothing."""
    return genes.sort(pl.col("gene").str.contains(_NO_SYMBOL), maintain_order=True)


def gene_tables(gene_results: GeneResults, names_after: Mapping[str, str] | None = None) -> list[TextTable]:
    tables = []
    if gene_results.genes is not None and gene_results.genes.height:
        tables.append(_gene_table(with_names_after(gene_results.genes, names_after)))
    if gene_results.features is not None:
        rows = [
            (feature, sample, subset, percent(observed), percent(expected), times(fold, 2))
            for feature, sample, subset, observed, expected, fold in gene_results.features.rows()
        ]
        header = ("feature", "sample", "of", "observed", "expected", "enrichment")
        tables.append(TextTable("Enrichment for features", header, rows, "features.tsv"))
    return tables


def with_names_after(genes: pl.DataFrame, names: Mapping[str, str] | None) -> pl.DataFrame:
    return genes.with_columns(pl.col("promoter_to", "body_to").replace(names)) if names else genes


def _gene_table(genes: pl.DataFrame) -> TextTable:
    top = genes.head(_TOP_GENES)
    columns = {
        "gene": top["gene"].to_list(),
        "place": [place(*row) for row in top.select("chrom", "start", "end").rows()],
    }
    if "boundary" in top:
        columns["boundary"] = [f"{change} at {at}" for change, at in top.select("change", "boundary").rows()]
        columns["from promoter"] = [format_bp(distance) for distance in top["promoter_distance"]]
    else:
        for part in ("promoter", "body"):
            changes = top.select(f"{part}_share", f"{part}_from", f"{part}_to").rows()
            columns[part] = [
                f"{percent(share)}: {before} to {after}" if share else "-" for share, before, after in changes
            ]
        if top["activity_change"].count():
            columns["activity"] = ["-" if change is None else f"{change:+.2f}" for change in top["activity_change"]]
    if "q" in top:
        columns["groups"] = [f"{one} to {other}" for one, other in top.select("group_from", "group_to").rows()]
        columns["q"] = [significance(q) for q in top["q"]]
    return TextTable("The most changed genes", list(columns), list(zip(*columns.values(), strict=True)), "genes.tsv")


def input_methods(result: Comparison[InputFacts], scope: Scope, gap_label: str | None = None) -> list[str]:
    """What was done to the inputs before they were compared."""
    sentences = []
    for option, done in (("chain", "lifted over with"), ("label_map", "relabelled by")):
        names_by_file: dict[str, list[str]] = {}
        for facts in result.inputs:
            if option in facts.origin.transformed_by:
                names_by_file.setdefault(facts.origin.transformed_by[option].file_name, []).append(facts.name)
        for file, names in names_by_file.items():
            sentences.append(f"{first_few(names)} {'was' if len(names) == 1 else 'were'} {done} {file}.")
    if any(facts.origin.format == "eigenvector" for facts in result.inputs):
        signs = "turned to rise with the density of genes" if result.parameters.get("genes") else "aligned"
        sentences.append(f"Eigenvectors were {signs}, and read as A where positive and B where negative.")
    if scope.genome.regions:
        sentences.append(f"Only the regions in {scope.genome.regions.origin.file_name} were compared.")
    if scope.genome.exclude:
        sentences.append(f"The regions in {scope.genome.exclude.origin.file_name} were excluded.")
    if gap_label:
        sentences.append(f"Bases without a state were taken as the state {gap_label}.")
    return sentences


def gene_methods(gene_results: GeneResults, *, by_pc1: bool = False) -> list[str]:
    genes, features = gene_results.genes, gene_results.features
    sentences = []
    if genes is not None and "boundary" in genes:
        sentences.append("A changed boundary was assigned to the genes of the domains on either side of it.")
        sentences.append("These were ranked by the distance of their promoters, and then by the size of the change.")
    elif genes is not None and genes.height:
        how = "ranked by the change of the mean PC1" if by_pc1 else "ranked by the changed shares"
        how = "tested in the same way, by the mean values" if "q" in genes else how
        sentences.append(
            f"Genes were {how} of their promoters (2 kb on either side of each transcript's start) and of their bodies."
        )
        if "q" in genes:
            sentences.append("The statistic of a gene was halved inside a longer gene.")
            sentences += [] if by_pc1 else ["For a body under 4 kb, it was reduced in proportion, by up to a half."]
    if features is not None:
        enrichment = "the share of a state's bases inside the feature, divided by that share of all compared bases"
        if "all" in features["subset"]:
            enrichment = (
                "the share of boundaries with the feature within the tolerance, divided by that share by chance"
            )
        sentences.append(f"Enrichment for {', '.join(gene_results.given.features)} is {enrichment}.")
    return sentences
