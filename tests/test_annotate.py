"""Genes and features."""

import gzip
import random
from itertools import pairwise

import polars as pl
import pytest
import twins
from hypothesis import assume, given
from hypothesis import strategies as st
from samples import EXAMPLES, frame, painted, read_tsv, scaled, segmentations, spans
from test_formats import lines

import segcompare as sc

TRANSCRIPTS = [
    ("chr1", 10_000, 20_000, "ONE", "+"),
    ("chr1", 14_000, 20_000, "ONE", "+"),
    ("chr1", 30_000, 38_000, "TWO", "-"),
]
FROM_1 = [(chrom, start + 1, *rest) for chrom, start, *rest in TRANSCRIPTS]
GTF = '{0}\tx\tKIND\t{1}\t{2}\t.\t{4}\t.\tgene_id "G_{3}"; transcript_id "T{n}"; gene_name "{3}";'
GENEPRED = "{0}\t{4}\t{1}\t{2}\t{1}\t{2}\t3\t{1},{1},{1},\t{2},{2},{2},"
GENE_FILES = {
    "bed": lines(TRANSCRIPTS, "{}\t{}\t{}\t{}\t0\t{}"),
    "table": "strand,symbol,chr,start,end\n" + lines(TRANSCRIPTS, "{4},{3},{0},{1},{2}"),
    "strands as numbers": lines(TRANSCRIPTS, "{}\t{}\t{}\t{}\t1\t{}1").replace("+", ""),
    "biomart": "Gene stable ID\tGene name\tGene start (bp)\tGene end (bp)\tChromosome/scaffold name\tStrand\n"
    + lines(FROM_1, "G_{3}\t{3}\t{1}\t{2}\t{0}\t{4}1").replace("+", ""),
    "scores of 1 and -1": lines(
        [(*row, (-1) ** at) for at, row in enumerate(TRANSCRIPTS)], "{0}\t{1}\t{2}\t{3}\t{5}\t{4}"
    ),
    "the name first": lines(TRANSCRIPTS, "{3}\t{0}\t{1}\t{2}\t{4}"),
    "granges": "seqnames\tstart\tend\twidth\tstrand\ttx_name\n" + lines(TRANSCRIPTS, "{0}\t{1}\t{2}\t9\t{4}\t{3}"),
    "table browser": "#hg19.knownGene.name\thg19.knownGene.chrom\thg19.knownGene.strand\thg19.knownGene.txStart\t"
    + "hg19.knownGene.txEnd\thg19.kgXref.geneSymbol\n"
    + lines(TRANSCRIPTS, "uc{n}\t{0}\t{4}\t{1}\t{2}\t{3}"),
    "biomart's transcripts": "Gene name,Chromosome/scaffold name,Strand,Gene start (bp),Gene end (bp),"
    + "Transcript start (bp),Transcript end (bp),Transcript length\n"
    + lines(FROM_1, "{3},{0},{4}1,1,99999,{1},{2},500"),
    "refGene": lines(TRANSCRIPTS, "585\tNM_{n}\t" + GENEPRED + "\t0\t{3}\tcmpl\tcmpl\t0,1,2,"),
    "refFlat": lines(TRANSCRIPTS, "{3}\tNM_{n}\t" + GENEPRED),
    "gtf": "#!genome-build x\n" + lines(FROM_1, GTF.replace("KIND", "transcript") + "\n" + GTF.replace("KIND", "exon")),
    "gtf of exons": lines(
        FROM_1,
        GTF.replace("KIND", "exon").replace("{2}", "{1}") + "\n" + GTF.replace("KIND", "exon").replace("{1}", "{2}"),
    ),
    "gff3": "##gff-version 3\nchr1\tx\tchromosome\t1\t99999\t.\t.\t.\tID=chr1\n"
    + lines(FROM_1[::2], "{0}\tx\tgene\t{1}\t{2}\t.\t{4}\t.\tID=gene:{3};Name={3}")
    + "###\n"
    + lines(FROM_1, "{0}\tx\tmRNA\t{1}\t{2}\t.\t{4}\t.\tID=t{n};Parent=gene:{3};Name={3}-20{n}"),
}
A = frame(painted("Off " * 20, step=2_000))
B = frame(painted("Off " * 4 + "On " * 2 + "Off " * 12 + "On On", step=2_000))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", GENE_FILES)
def test_each_gene_format_gives_the_same_genes(form, pack, write):
    assert sc.compare_states(A, B, genes=write(pack(GENE_FILES[form].encode()))).genes.drop(
        "activity_change", "gene_id"
    ).rows() == [
        ("TWO", "chr1", 30_000, 38_000, 1, 4_000, "Off", "On", 0.25, 2_000, "Off", "On"),
        ("ONE", "chr1", 10_000, 20_000, 0.5, 4_000, "Off", "On", 0.2, 2_000, "Off", "On"),
    ]


def test_a_gtf_file_as_pyranges_reads_it_gives_the_same_genes(write):
    header = ["Chromosome", "Source", "Feature", "Start", "End", "Score", "Strand", "Frame", "gene_id", "gene_name"]
    rows = [
        (chrom, "x", feature, start + offset, end, ".", strand, ".", f"G_{name}", name)
        for chrom, start, end, name, strand in TRANSCRIPTS
        for feature, offset in (("transcript", 0), ("exon", 3_000))
    ]
    genes = sc.compare_states(A, B, genes=pl.DataFrame(rows, schema=header, orient="row")).genes
    assert genes.equals(sc.compare_states(A, B, genes=write(GENE_FILES["gtf"])).genes)


def test_genes_without_strands_are_pointed_out(write):
    assert sc.compare_states(B, B, genes=write(GENE_FILES["bed"])).warnings == []
    (warning,) = sc.compare_states(B, B, genes=write([row[:4] for row in TRANSCRIPTS])).warnings
    assert "no strand" in warning


@given(
    segmentations(labels=("x", "y")),
    segmentations(labels=("x", "y")),
    st.lists(st.tuples(spans(1), st.sampled_from("FGH"), st.sampled_from("+-")), min_size=1, max_size=5),
)
def test_the_changed_share_of_each_gene_equals_the_count_bin_by_bin(a, b, transcripts):
    left, right = twins.paint(a), twins.paint(b)
    transcripts = [(*span, name, strand) for (span,), name, strand in transcripts]
    assume(left.keys() & right.keys() and set(left.values()) == set(right.values()) and transcripts[0][0] == "chr1")
    changed = {base for base in left.keys() & right.keys() if left[base] != right[base]}
    expected = {}
    for chrom, name in {(row[0], row[3]) for row in transcripts}:
        own = [row for row in transcripts if (row[0], row[3]) == (chrom, name)]
        starts = [end if strand == "-" else start for _, start, end, _, strand in own]
        promoter = twins.bases([(chrom, max(0, start - 2_000), start + 2_000) for start in starts], 1_000)
        body = twins.bases(own, 1_000)
        if changed & (promoter | body):
            expected[name, chrom] = len(changed & promoter) / len(promoter), len(changed & body) / len(body)

    in_kb = (
        frame([(chrom, start * 1_000, end * 1_000, state) for chrom, start, end, state in rows]) for rows in (a, b)
    )
    genes = pl.DataFrame(transcripts, schema=["chrom", "start", "end", "name", "strand"], orient="row")
    genes = genes.with_columns(gene_id="id_" + pl.col("name"))
    rows = (
        sc.compare_states(*in_kb, genes=genes, build_check=False)
        .genes.select("gene", "chrom", "promoter_share", "body_share")
        .rows()
    )
    assert {row[:2]: pytest.approx(row[2:]) for row in rows} == expected


def test_a_changed_boundary_counts_for_the_genes_of_both_its_domains_the_nearest_first(write):
    apart, merged = scaled([(0, 10), (10, 20), (20, 30), (30, 40)]), scaled([(0, 10), (10, 30), (30, 40)])
    genes = write(
        [("chr1", 100_000, 110_000, "OUT"), ("chr1", 450_000, 460_000, "FAR"), ("chr1", 820_000, 900_000, "NEAR")]
    )
    result = sc.compare_tads(frame(apart), frame(merged), genes=genes, tolerance="40kb", permutations=0)
    expected = [("NEAR", "lost", 800_000, 20_000), ("FAR", "lost", 800_000, 340_000)]
    assert result.genes.select("gene", "change", "boundary", "distance").rows() == expected
    assert result.summary["most_changed"][0]["genes"] == ["NEAR", "FAR"]
    cohort = sc.compare_cohort(
        "tads", map(frame, [apart, apart, merged, merged]), groups="a,a,b,b", genes=genes, tolerance="40kb"
    )
    assert cohort.genes.select("gene", "change", "boundary", "distance").rows() == expected


def test_genes_at_a_boundary_rank_by_their_promoter_and_not_by_their_length(write):
    apart, merged = scaled([(0, 10), (10, 20), (20, 30), (30, 40)]), scaled([(0, 10), (10, 30), (30, 40)])
    genes = write([("chr1", 500_000, 1_100_000, "LONG", 0, "+"), ("chr1", 810_000, 820_000, "SHORT", 0, "-")])
    result = sc.compare_tads(frame(apart), frame(merged), genes=genes, tolerance="40kb", permutations=0)
    rows = result.genes.select("gene", "distance", "promoter_distance").rows()
    assert rows == [("SHORT", 10_000, 18_000), ("LONG", 0, 298_000)]


@pytest.mark.parametrize(("count", "is_said"), [(8, False), (9, True)])
def test_the_answer_says_when_the_top_genes_tie(count, is_said, write):
    genes = write([("chr1", 10_000 * at, 10_000 * at + 5_000, f"G{at}") for at in range(1, count + 1)])
    before, after = (frame(painted(states, 200_000)) for states in ("closed open", "open closed"))
    result = sc.compare_states(before, after, genes=genes)
    assert ("9 changed wholly" in str(result)) == is_said
    assert result.genes["activity_change"].to_list() == [1] * count


@pytest.mark.parametrize("option", ["genes", "features"])
@pytest.mark.parametrize(
    ("row", "message"),
    [(("NC_01", 0, 900, "G"), "no chromosome in common"), (("chr17", 83_000_000, 83_100_000, "G"), "hg38")],
)
def test_files_of_another_build_or_naming_are_refused(option, row, message, write):
    hg19 = frame([("chr1", 40_000, 249_240_000), ("chr17", 40_000, 80_000)])
    with pytest.raises(sc.InputError, match=message):
        sc.compare_tads(hg19, hg19, permutations=0, **{option: write([row])})


@given(segmentations(), spans(step=1))
def test_the_enrichment_of_states_equals_the_count_base_by_base(rows, peaks):
    painting, inside = twins.paint(rows), twins.bases(peaks)
    assume(peaks[0][0] == "chr1")
    features = {"peaks": frame(peaks)}
    pair = sc.compare_states(frame(rows), frame(rows), features=features).features.filter(sample="a")
    for _, _, state, observed, expected, _ in pair.rows():
        own = {base for base in painting if painting[base] == state}
        assert observed == len(own & inside) / len(own)
        assert expected == len(painting.keys() & inside) / len(painting)
    cohort = sc.compare_cohort("states", {"a": frame(rows), "b": frame(rows)}, features=features)
    assert cohort.features.filter(sample="a").equals(pair)


def test_the_share_of_boundaries_near_a_feature():
    a, b = frame(scaled([(0, 10), (10, 20), (20, 40)])), frame(scaled([(0, 10), (10, 40)]))
    peak = frame([("chr1", 430_000, 430_100)])
    rows = sc.compare_tads(a, b, features=peak, tolerance="40kb", permutations=0).features.filter(sample="a")
    assert rows.select("subset", "observed").rows() == [("all", 1 / 3), ("matched", 0.5), ("unmatched", 0)]
    assert rows["expected"][0] == 80_100 / 1_600_000


@pytest.mark.parametrize("kind", ["states", "tads"])
def test_the_simulated_groups_give_genes_and_features(kind, cli, tmp_path):
    folder = EXAMPLES / "simulated"
    options = ["--genes", folder / "genes.bed", "--features", folder / "ctcf.bed", "--no-report", "-o", tmp_path]
    outcome = cli("cohort", kind, "--samples", folder / f"{kind}.tsv", *options)
    top = read_tsv(tmp_path / "genes.tsv")[0]
    assert float(top["q"]) <= 0.05
    assert top["gene"] in outcome.out
    assert list(read_tsv(tmp_path / "features.tsv")[0]) == [
        "feature",
        "sample",
        "subset",
        "observed",
        "expected",
        "fold_enrichment",
    ]


def genes_at(*bins):
    return frame([("chr1", 40_000 * at - 500, 40_000 * at + 500, f"G{at}") for at in bins]).rename({"state": "gene"})


def test_a_boundary_that_only_lost_its_partner_to_a_neighbour_changes_no_gene():
    a, b = frame(scaled([(0, 10), (10, 11), (11, 30)])), frame(scaled([(0, 10), (10, 30)]))
    result = sc.compare_tads(a, b, genes=genes_at(11), tolerance="40kb", permutations=0)
    assert result.boundaries["partner"].null_count() == 1
    assert result.genes.is_empty()


def test_of_genes_that_span_a_boundary_the_one_furthest_from_any_other_comes_first():
    a, b = frame(scaled(pairwise([0, 10, 13, 20, 30, 40]))), frame(scaled(pairwise([0, 10, 20, 40])))
    more = scaled(pairwise(range(40, 200, 10)))
    a, b = (frame([*one.rows(), *more]) for one in (a, b))
    result = sc.compare_tads(a, b, genes=genes_at(13, 30), tolerance="40kb", permutations=0)
    assert result.genes["gene"].to_list() == ["G30", "G13"]


def test_random_peaks_are_not_enriched_at_boundaries_that_are_gaps():
    domains = frame(scaled([(at, at + 8) for at in range(0, 30_000, 10)]))
    starts = random.Random(0).sample(range(1_200_000_000), 3_000)
    peaks = frame([("chr1", start, start + 200) for start in starts])
    result = sc.compare_tads(domains, domains, features=peaks, tolerance="40kb", permutations=0)
    assert result.features["fold_enrichment"][0] == pytest.approx(1, abs=0.1)


def test_a_column_of_names_that_holds_only_dots_is_refused(write):
    with pytest.raises(sc.InputError, match="have no names"):
        sc.compare_states(
            A, B, genes=write("chrom\tstart\tend\tname\tstrand\n" + lines(TRANSCRIPTS, "{0}\t{1}\t{2}\t.\t{4}"))
        )


def listed(text, write):
    before, after = frame(painted("x y", step=10**6)), frame(painted("y x", step=10**6))
    return sorted(sc.compare_states(before, after, genes=write(text)).genes.select("gene", "start", "gene_id").rows())


GENE_ROW = "chr1\tx\tgene\t{}\t{}\t.\t+\t.\t{}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            lines([(1, 90, 'gene_id "A"; gene_name "U6"'), (51, 99, 'gene_id "B"; gene_name "U6"')], GENE_ROW),
            [("U6", 0, "A"), ("U6", 50, "B")],
        ),
        (
            lines([(1, 90, 'gene_id "U6"; gene_name "U6"'), (501, 599, 'gene_id "U6"; gene_name "U6"')], GENE_ROW),
            [("U6", 0, "U6"), ("U6", 500, "U6")],
        ),
        (lines([(0, 90), (50, 200), (900, 990)], "chr1\t{}\t{}\tU6\t0\t+"), [("U6", 0, None), ("U6", 900, None)]),
        (GENE_ROW.format(1, 90, 'gene_id "A"; gene_name "PIP1;2";'), [("PIP1;2", 0, "A")]),
        (
            GENE_ROW.format(1, 90, "ID=A;Name=mir-1\n")
            + GENE_ROW.replace("gene", "miRNA").format(9, 30, "ID=B;Derives_from=A"),
            [("mir-1", 0, "A")],
        ),
        (GENE_ROW.format(1, 90, 'gene_id "A"; gene_symbol "CG11023";'), [("CG11023", 0, "A")]),
        (
            "##gff-version 3\n" + GENE_ROW.format(1, 90, "ID=A;Name=PIP1%3B2") + "\n##FASTA\n>chr1\nACGT\n",
            [("PIP1;2", 0, "A")],
        ),
        (
            "ensembl_gene_id,chromosome_name,start_position,end_position,strand,mgi_symbol\nA,1,1,90,1,\nB,1,51,99,1,Xkr4\n",
            [("A", 0, "A"), ("Xkr4", 50, "B")],
        ),
    ],
)
def test_genes_go_by_their_ids_and_keep_their_names_whole(text, expected, write):
    assert listed(text, write) == expected


TWO_CHROMOSOMES = frame(painted("x y", step=10**6) + painted("x y", step=10**6, chrom="chr2"))


@pytest.mark.parametrize("option", ["genes", "features"])
def test_files_that_run_past_the_chromosomes_are_refused(option, write):
    def compare(states, end, **options):
        rows = write([("chr1", 0, 900, "G", 0, "+"), ("chr2", 0, end, "H", 0, "+")])
        return sc.compare_states(states, states, bin_size=200, **{option: rows}, **options)

    assert compare(TWO_CHROMOSOMES, 2_100_000).warnings == []
    assert compare(TWO_CHROMOSOMES.filter(chrom="chr2"), 9_000_000).warnings == []
    assert compare(TWO_CHROMOSOMES, 9_000_000, build_check=False).warnings == []
    with pytest.raises(sc.InputError, match="on chr2, past the end"):
        compare(TWO_CHROMOSOMES, 2_100_001)
    with pytest.raises(sc.InputError, match="on chr2, past the end"):
        compare(TWO_CHROMOSOMES.filter(chrom="chr2"), 9_000_000, chrom_sizes={"chr2": 2_000_000})


@pytest.mark.parametrize(("lacking_bp", "is_named"), [(40_000, False), (50_000, True)])
def test_genes_that_cover_only_some_chromosomes_are_pointed_out(lacking_bp, is_named, write):
    states = frame([*painted("x y", step=500_000), ("chr2", 0, lacking_bp, "x")])
    warnings = sc.compare_states(states, states, genes=write(GENE_FILES["bed"])).warnings
    assert any("only 1 of the 2 compared chromosomes" in warning for warning in warnings) == is_named


def test_genes_are_limited_by_their_total_length(write):
    states = frame(painted("x y", step=10**8))
    rows = [("chr1", 0, 2 * 10**8, f"G{number}", 0, "+") for number in range(501)]
    assert sc.compare_states(states, frame(painted("y x", step=10**8)), genes=write(rows[:500])).genes.height == 500
    with pytest.raises(sc.InputError, match="over the limit of 100 Gb"):
        sc.compare_states(states, states, genes=write(rows))


def test_of_genes_that_change_wholly_in_a_cohort_tiny_and_nested_ones_come_last():
    def sample(state):
        return frame([("chr1", 0, 100_000, state), ("chr1", 100_000, 200_000, "Quies")])

    genes = {
        "tiny": (10_000, 10_100),
        "just_short": (20_000, 23_900),
        "full": (30_000, 34_000),
        "host": (40_000, 60_000),
        "nested": (45_000, 55_000),
    }
    rows = [("chr1", start, end, name, "+") for name, (start, end) in genes.items()]
    table = pl.DataFrame(rows, schema=["chrom", "start", "end", "name", "strand"], orient="row")
    samples = list(map(sample, ["Quies", "Quies", "Tx", "Tx"]))
    found = sc.compare_cohort("states", samples, groups=[*"aabb"], genes=table, bin_size=200).genes
    assert found["gene"].to_list() == ["full", "host", "just_short", "tiny", "nested"]
