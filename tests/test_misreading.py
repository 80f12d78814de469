"""Files that parse as something they are not. Each is read as what it is, or refused with advice that works."""

import io
import random
import re
from itertools import pairwise

import pytest
import xlsxwriter
from samples import frame, painted, tiling
from test_formats import lines

import segcompare as sc
from segcompare.errors import with_flags

BIN = 40_000
_sizes = random.Random(0).choices(range(8, 30), k=60)
EDGES = [BIN * (10 + sum(_sizes[:count])) for count in range(61)]
DOMAINS = [("chr1", start, end) for start, end in pairwise(EDGES)]
BINS = [(start // BIN, end // BIN) for start, end in pairwise(EDGES)]
STATES = [("chr1", start, end, f"E{at % 3}") for at, (_, start, end) in enumerate(DOMAINS)]


def around(half_widths):
    return [(edge - half, edge + half) for edge, half in zip(EDGES, half_widths * 61, strict=False)]


READ_AS_THEY_ARE = {
    "boundaries, one wider": lines(around([5_000] * 30 + [7_500]), "chr1\t{}\t{}"),
    "boundaries of mixed widths": lines(around([20_000, 40_000, 20_000, 60_000]), "chr1\t{}\t{}"),
    "boundaries of one to seven bins": lines(
        around([BIN // 2 * bins for bins in (1, 2, 3, 4, 5, 6, 7)]), "chr1\t{}\t{}"
    ),
    "boundaries that overlap": lines(around([180_000]), "chr1\t{}\t{}"),
    "points": lines(zip(EDGES), "chr1\t{}"),
    "points with a header": "chr,position,score\n" + lines(zip(EDGES), "chr1,{},0.5"),
    "points as empty rows": lines(zip(EDGES), "chr1\t{0}\t{0}"),
    "points in one cell": "position left right\n" + lines(zip(EDGES), "chr1-{} 0.5 1.5"),
    "a locus in one cell": lines(DOMAINS, "{}:{:,}-{:,}"),
    "a locus in an id": "header\tstart\tend\n" + lines(around([20_000]), "boundary.{n}|hg19|chr1:{0}-{1}\t{0}\t{1}"),
    "an id first": lines(DOMAINS, "tad_{n}\t{}\t{}\t{}"),
    "gff": "##gff-version 3\n"
    + lines([(start + 1, end) for _, start, end in DOMAINS], "chr1\tx\tTAD\t{}\t{}\t.\t.\t.\tID={n}"),
    "gff of boundaries": lines(around([20_000]), "chr1\tx\tboundary\t{}\t{}\t-0.5\t.\t.\tID=B{n}"),
    "old armatus": lines([(start, end - BIN) for _, start, end in DOMAINS], "N/A\t{}\t{}"),
    "supertad's bedpe": "#SuperTAD\n"
    + lines([(start, end - BIN) for _, start, end in DOMAINS], "chr1\t{0}\t{1}\tchr1\t{0}\t{1}"),
    "empty domains": lines([*DOMAINS, *[("chr1", edge, edge) for edge in EDGES[:5]]], "{}\t{}\t{}"),
    "a row of units": "chrom\tstart\tend\n\tbp\tbp\n" + lines(DOMAINS, "{}\t{}\t{}"),
    "capitalised tags": "chr1\t0\t400000\tGap\n" + lines(DOMAINS, "{}\t{}\t{}\tDomain"),
}


@pytest.mark.parametrize("kind", READ_AS_THEY_ARE)
def test_what_is_plain_is_read(kind, write):
    assert sc.read_tads(write(READ_AS_THEY_ARE[kind]), chrom="chr1").to_frame().rows() == DOMAINS


def two_sheets():
    with xlsxwriter.Workbook(packed := io.BytesIO()) as book:
        for name, rows in (("liver", DOMAINS[:9]), ("lung", DOMAINS)):
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return packed.getvalue()


ASKED = {
    "bins": ("tads", lines(BINS, "chr1\t{}\t{}")),
    "bins from 1, after an index": (
        "tads",
        "#\tstart\tend\tscore\n" + lines([(s + 1, e) for s, e in BINS], "{n}\t{}\t{}\t7.0"),
    ),
    "pairs of bins": ("tads", lines([(start + 1, end) for start, end in BINS], "{},{}")),
    "kb": ("tads", lines([(start * 40, end * 40) for start, end in BINS], "chr1\t{}\t{}")),
    "Mb in the header": (
        "tads",
        "chr,start (Mb),end (Mb)\n" + lines([(s / 25, e / 25) for s, e in BINS], "chr1,{},{}"),
    ),
    "bins beside bases": ("tads", "a b c d\n" + lines([(s, s * BIN, e, e * BIN) for s, e in BINS], "{} {} {} {}")),
    "bins before bases": ("tads", lines([(s, e, s * BIN, e * BIN) for s, e in BINS], "chr1\t{}\t{}\t{}\t{}")),
    "ids for chromosomes": ("tads", lines(DOMAINS, "tad{n}\t{1}\t{2}")),
    "a score before the bins": ("tads", lines(BINS, "chr1\t0.65\t{}\t{}")),
    "points in bins": ("tads", lines([(edge // BIN,) for edge in EDGES], "{}\t1\t0.01")),
    "a vector from R": ("tads", '"x"\n' + "".join(f'"{at}" {edge // BIN}\n' for at, edge in enumerate(EDGES, start=1))),
    "Mb under the header": (
        "tads",
        "chr,start,end\n,Mb,Mb\n" + lines([(s / 25, e / 25) for s, e in BINS], "chr1,{},{}"),
    ),
    "wide boundaries": ("tads", lines(around([140_000, 160_000]), "chr1\t{}\t{}")),
    "ontad": ("tads", "1\t2000\t0\t0.2\t8.0\n" + lines(BINS, "{}\t{}\t1\t2.2\t4.8")),
    "the chromosome apart from chr": ("tads", lines(DOMAINS, "chr 1 {1}.0 {2}.0")),
    "a domain per gene": (
        "tads",
        "gene,at,chromosome_name,first,last\n" + lines([(s + 7, s, e) for _, s, e in DOMAINS], "G{n},{},chr1,{},{}"),
    ),
    "sheets": ("tads", two_sheets()),
    "states in bins": (
        "states",
        lines(
            [(s // BIN + k, s // BIN + k + 1, x) for _, s, e, x in STATES for k in range((e - s) // BIN)],
            "chr1\t{}\t{}\t{}",
        ),
    ),
    "a score before the label": ("states", lines(STATES, "{}\t{}\t{}\t0\t{}")),
    "an id before the label": ("states", lines(STATES, "{}\t{}\t{}\tid{n}\t{}")),
    "a column per sample": ("states", "chrom\tstart\tend\tliver\tlung\n" + lines(STATES, "{}\t{}\t{}\tE1\t{}")),
}
KNOWN_TO_THE_USER = {"--chrom": "chr1", "--bin-size": "40kb", "--sheet": "lung", "--sample": "lung"}


@pytest.mark.parametrize("kind", ASKED)
def test_the_advice_of_a_refusal_gives_the_right_rows(kind, write, cli):
    content, text = ASKED[kind]
    refusal = cli("convert", content, write(text))
    assert (refusal.code, refusal.out) == (1, "")
    advice = re.split(r" \(|, or ", refusal.err.rpartition("give ")[2])[0]
    options = []
    for flag, value in re.findall(r"(--[a-z-]+) ?(\S*)", advice):
        options += [flag, KNOWN_TO_THE_USER.get(flag, value)]
    followed = cli("convert", content, write(text), *options)
    assert re.sub(r"(?m)^1\t", "chr1\t", followed.out) == (
        lines(DOMAINS, "{}\t{}\t{}") if content == "tads" else lines(STATES, "{}\t{}\t{}\t{}")
    )


def test_a_sample_sheet_takes_every_option_of_reading(write):
    write(two_sheets(), "book.xlsx")
    write(ASKED["pairs of bins"][1], "pairs.csv")
    rows = [
        ("file", "sheet", "columns", "coordinates", "bin_size", "chrom"),
        ("book.xlsx", "lung", "", "", "", ""),
        ("pairs.csv", "", "-,1,2", "bins-from-1", "40kb", "chr1"),
    ]
    assert sc.compare_cohort("tads", samples=write(rows, "sheet.tsv")).pairs["jaccard"].item() == 1


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"columns": "chrom,first,end"}, "names first, but the table has the columns chrom, start"),
        ({"columns": [1, 2, 9]}, "names 9"),
        ({"sample": "lnug"}, "names lnug.*liver, lung"),
        ({"sheet": "lung"}, "no workbook"),
    ],
)
def test_an_option_that_names_what_the_file_lacks_is_an_error(option, message, write):
    with pytest.raises(sc.InputError, match=message):
        sc.read_states(write(ASKED["a column per sample"][1]), **option)


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (
            sc.read_tads,
            "chrom\tstart\tend\tlog2_insulation_score_200000\nchr1\t0\t40000\t0.2\n",
            "no boundaries were called",
        ),
        (sc.read_states, "2\t1\tE\t-100.5\t20\nprobinit\t1\t0.5\nprobinit\t2\t0.5\n", "a model"),
        (
            sc.read_states,
            "chrom start end state\nchr1 0 200 Active Promoter\nchr1 200 400 Active Enhancer\n",
            "holds a space",
        ),
        (sc.read_states, lines(STATES, "{}\t{}\t{}\tpeak_{n}"), "names, not states"),
        (sc.read_states, f"chr1\t0\t200\t{'x' * 201}\n", "limit of 200 characters"),
    ],
)
def test_what_is_something_else_is_called_that(read, text, message, write):
    with pytest.raises(sc.InputError, match=message):
        read(write(text))


def test_odd_but_real_sets_are_domains(write):
    rng = random.Random(1)
    edges = [BIN * bins for bins in range(5_000) if rng.random() < 0.7]
    tiny = [("chr1", start, end) for start, end in pairwise(edges) if rng.random() < 0.7]
    for rows in (tiny, tiling(1, 600)[::20]):
        assert sc.read_tads(write(rng.sample(rows, len(rows)))).to_frame().rows() == rows


def test_states_from_gff_and_from_a_named_column(write):
    gff = lines(
        [(start + 1, end, state) for _, start, end, state in STATES], "chr1\tx\tregion\t{}\t{}\t.\t.\t.\tName={}"
    )
    named = "chrom\tstart\tend\tscore\tchromHMM\n" + lines(STATES, "{}\t{}\t{}\t0\t{}")
    for text in (gff, named):
        assert sc.read_states(write(text)).to_frame().rows() == STATES


def test_a_tab_in_a_label_or_a_group_breaks_no_row(write, cli):
    assert cli("convert", "states", write('chr1,0,200,"Weak\tEnh"\n')).out == "chr1\t0\t200\tWeak Enh\n"
    assert sc.read_states(frame([("chr1", 0, 200, "a\nb")])).labels == ("a b",)


def test_a_folder_of_replicates_is_no_sample(write):
    write(tiling(1), "control/1.bed")
    with pytest.raises(sc.InputError, match="`cohort`"):
        sc.read_tads(write(tiling(2), "control/2.bed").parent)


def test_one_prefix_with_a_running_number_is_no_name():
    a, b = frame(painted("CS1 CS1 CS2 CS3")), frame(painted("CS2 CS2 CS3 CS1"))
    assert sc.compare_states(a, b, changes=True).changes.regions.is_empty()


def test_the_bin_size_of_few_rows_and_of_cut_rows():
    assert sc.read_tads(frame([("chr2", 60_960_000, 64_120_000), ("chr2", 64_240_000, 64_760_000)])).bin_size == 40_000
    edges = [150 * (edge // BIN) + (7 if at % 9 == 0 else 0) for at, edge in enumerate(EDGES)]
    cut = [("chr1", start, end, f"E{at % 3}") for at, (start, end) in enumerate(pairwise(edges))]
    assert sc.read_states(frame(cut)).bin_size == 150


HG19 = [("chr1", 250_000, 249_500_000), ("chr17", 250_000, 81_250_000)]
HG38 = [("chr1", 250_000, 249_000_000), ("chr17", 250_000, 83_500_000)]


@pytest.mark.parametrize(
    "aliases",
    [
        None,
        "# refseq\tncbi\tucsc\nNC_000001.11\t1\tchr1\nNC_000017.11\t17\tchr17\n",
        "1\tchr1\tassembly\nNC_000001.11\tchr1\trefseq\n",
    ],
)
def test_two_builds_are_told_despite_an_overhanging_bin_and_aliases(aliases, write):
    with pytest.raises(sc.InputError, match=r"hg19.*hg38"):
        sc.compare_tads(frame(HG19), frame(HG38), chrom_aliases=aliases and write(aliases))


def test_states_that_stop_before_the_telomere_are_of_the_same_build():
    short, whole = ([("chr19", 0, 200, "x"), ("chr19", 200, end, "y")] for end in (58_590_605, 58_617_600))
    assert sc.compare_states(frame(short), frame(whole)).compared_bp == 58_590_605


def test_chromosome_23_beside_x_is_pointed_out(write):
    a, b = (frame(tiling(1) + tiling(2, chrom=name)) for name in ("23", "chrX"))
    assert any("chrX 23" in warning for warning in sc.compare_tads(a, b, permutations=0).warnings)
    assert sc.compare_tads(a, b, permutations=0, chrom_aliases=write("chrX 23\n")).chromosomes.height == 2


def test_unrelated_sets_may_be_of_two_builds():
    assert any(
        "two genome builds" in warning for warning in sc.compare_tads(frame(tiling(1)), frame(tiling(2))).warnings
    )


def test_state_by_line_without_its_two_first_lines_is_refused(write):
    with pytest.raises(sc.InputError, match="needs two first lines"):
        sc.read_states(write("1\n1\n2\n2\n"), format="statebyline", chrom="chr1", bin_size=200)


def test_units_and_colours_beside_emissions_are_no_marks(write):
    table = "state\tcolour\tH3K4me3\tH3K27ac\n\t\tprob\tprob\n1\t255,0,0\t0.9\t0.5\n2\t0,128,0\t0.1\t0.2\n"
    assert sc.read_emissions(write(table)).to_frame().columns == ["state", "H3K4me3", "H3K27ac"]


def test_regions_in_megabases_are_read_as_their_header_says(write):
    states = frame(painted("x y", step=2_000_000))
    exclude = write("chrom\tstart (Mb)\tend (Mb)\nchr1\t0.5\t3\n")
    assert sc.compare_states(states, states, exclude=exclude).compared_bp == 1_500_000


def test_the_advice_does_not_pile_two_chromosomes_on_one(write):
    text = "start,end,name\n" + lines(DOMAINS[:6], "{1},{2},4") + lines(DOMAINS[:6], "{1},{2},5")
    with pytest.raises(sc.InputError, match='columns="name,start,end"'):
        sc.read_tads(write(text))


def test_values_that_lose_to_labels_are_pointed_out_with_the_way_to_read_them(write):
    rows = [("chr1", at * 1_000, at * 1_000 + 1_000, at / 7 - 1.1, "open" if at < 8 else "closed") for at in range(16)]
    file = write([("chr", "start", "end", "eigen", "domain"), *rows])
    assert "--columns chr,start,end,eigen" in with_flags(sc.read_states(file).origin.warnings[0])
    values = sc.read_states(file, columns="chr,start,end,eigen")
    assert (values.labels, values.origin.warnings) == (("A", "B"), ())
