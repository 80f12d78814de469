"""Each producer's format and each way of saving a file, on tiny files of our own."""

import gzip
import io
import sys
import zipfile

import pytest
import xlsxwriter

import segcompare as sc

STATES = [
    ("chr1", 0, 400, "NA"),
    ("chr1", 400, 500_000, "5_Tx5'"),
    ("chr2", 0, 200, "1.0"),
    ("chr2", 600, 800, "Rpt/é#"),
]
TADS = [("chr1", 100_000, 500_000), ("chr1", 500_000, 800_000), ("chr1", 900_000, 1_500_000)]


def lines(rows, template):
    return "".join(template.format(*row, n=at + 1) + "\n" for at, row in enumerate(rows))


def zipped(data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("folder/x", data)
        archive.writestr("__MACOSX/folder/._x", b"\0")
    return packed.getvalue()


def workbook(rows):
    with xlsxwriter.Workbook(packed := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    return packed.getvalue()


CLEAN = lines(STATES, "{}\t{}\t{}\t{}")
SAVED = {
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip members": b"".join(gzip.compress(line.encode()) for line in CLEAN.splitlines(keepends=True)),
    "zip": zipped(CLEAN),
    "xlsx": workbook([("My states",), ("chrom", "start", "end", "state"), *STATES]),
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")},
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "mixed line ends": CLEAN.replace("\n", "\r", 2),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n\t\t\n \n"),
    "empty columns": lines(STATES, "\t\t{}\t{}\t{}\t{}\t"),
    "unsorted": lines(STATES[::-1], "{}\t{}\t{}\t{}"),
    "spaces": lines(STATES, " {}  {} \t{} {} "),
    "commas": lines(STATES, "{}, {}, {}, {}"),
    "semicolons": "sep=;\nchr;from;to;label\n" + lines(STATES, "{};{};{};{};;"),
    "comments": "Liver, run 2\nbrowser hide all\ntrack name='x y'\n#chr1\t0\t9\tx\n"
    + CLEAN
    + "#chr1\t0\t9\tx\ntrack name=y\n",
    "repeated header": lines(STATES, "chrom\tstart\tend\tstate\n{}\t{}\t{}\t{}"),
    "glued track line": 'track name="x" visibility=1 itemRgb="On"' + CLEAN,
    "columns by name": "State\tEnd (bp)\tStart (bp)\tChromosome\n" + lines(STATES, "{3}\t{2}\t{1}\t{0}"),
    "write.csv": '"","chr","start","end","name"\n' + lines(STATES, '"{n}","{}",{},{},"{}"').replace("500000", "5e+05"),
    "write.table": '"V1" "V2" "V3" "V4"\n' + lines(STATES, '"{n}" "{}" {} {} "{}"'),
    "pandas with spaces": " 0 1 2 3\n" + lines(STATES, "{n} {} {} {} {}"),
    "other column names": "id\tchr\tfirst\tlast\tstates\n" + lines(STATES, "10{n}\t{}\t{}\t{}\t{}"),
    "row names alone": lines(STATES, "{n}\t{}\t{}\t{}\t{}"),
    "pandas": ",0,1,2,3\n" + lines(STATES, "{n},{},{}.0,{}.0,{}"),
    "thousands": lines(STATES, "{}\t{:,}\t{:,}\t{}"),
    "1-based": lines([(c, s + 1, e, label) for c, s, e, label in STATES], "{}\t{}\t{}\t{}"),
    "both ends 1-based": lines([(c, s + 1, e + 1, label) for c, s, e, label in STATES], "{}\t{}\t{}\t{}"),
    "inclusive": lines([(c, s, e - 1, label) for c, s, e, label in STATES], "{}\t{}\t{}\t{}"),
    "split and repeated rows": CLEAN + "chr1\t0\t200\tNA\n" + CLEAN,
    "two spellings": CLEAN.replace("chr1\t400", "1\t400"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(form, write):
    assert sc.read_states(write(SAVED[form], "misleading.gz")).to_frame().rows() == STATES


BINS = [(start // 100_000, end // 100_000) for _, start, end in TADS]
IN_BINS = {"chrom": "chr1", "bin_size": "100kb"}
CALLERS = {
    "arrowhead": ("chr1\tx1\tx2\tchr2\ty1\ty2\tcolor\n" + lines(TADS, "{0}\t{1}\t{2}\t{0}\t{1}\t{2}\t255,255,0"), {}),
    "arrowhead new": (
        "#chr1\tx1\tx2\tchr2\ty1\ty2\tscore\tscore\n# v2\n" + lines(TADS, "{0}\t{1}\t{2}\t{0}\t{1}\t{2}\t.\t1.5"),
        {},
    ),
    "arrowhead by name": ("Y2,Y1,CHR2,X2,X1,CHR1\n" + lines(TADS, "{2},{1},{0},{2},{1},{0}"), {}),
    "topdom": (
        "chr\tfrom.id\tfrom.coord\tto.id\tto.coord\ttag\tsize\nchr1\t1\t0\t1\t1e+05\tgap\t1\n"
        + lines(TADS, "{}\t{n}\t{}\t9\t{}\tdomain\t1"),
        {},
    ),
    "topdom bed": (lines(TADS, "{}\t{}\t{}\tdomain") + "chr1\t8e+05\t9e+05\tboundary\n", {}),
    "armatus": (lines([(start, end - 1) for _, start, end in TADS], "N/A\t{}\t{}"), {"chrom": "chr1"}),
    "armatus bins": (lines([(start, end - 1) for start, end in BINS], "N/A\t{}\t{}"), IN_BINS),
    "ontad": ("1\t20\t0\t0.2\t8.0\n" + lines(BINS, "{}\t{}\t1\t2.2\t4.8"), IN_BINS),
    "supertad": (
        lines([(c, s, s + 100_000, e - 100_000, e) for c, s, e in TADS], "{0}\t1\t{1}\t{2}\t{0}\t9\t{3}\t{4}"),
        {},
    ),
    "spectraltad": (
        '"","Level_1.chr","Level_1.start","Level_1.end","Level_1.Level"\n' + lines(TADS, '"{n}","{}",{},{},1'),
        {},
    ),
    "bed from rGMAP": ('"start" "end"\n' + lines(TADS, '"{n}" {1} {2}'), {"chrom": "chr1"}),
    "bed from HiTAD": (lines(TADS, "{}\t{}\t{}\t0"), {}),
    "bed from HiCExplorer": (lines(TADS * 2, "{}\t{}\t{}\tID_0.01_{n}\t-0.5\t."), {}),
}


@pytest.mark.parametrize("caller", CALLERS)
def test_each_callers_domains(caller, write):
    content, options = CALLERS[caller]
    domains = sc.read_tads(write(content), **options)
    assert (domains.origin.format, domains.to_frame().rows()) == (caller.split()[0], TADS)


@pytest.mark.parametrize("caller", ["arrowhead", "armatus", "ontad", "supertad", "bed from HiTAD"])
def test_row_names_do_not_hide_the_caller(caller, write):
    content, options = CALLERS[caller]
    rows = [line.split("\t") for line in content.splitlines()]
    header = rows.pop(0) if caller == "arrowhead" else range(len(rows[0]))
    saved = write([("", *header), *((at, *row) for at, row in enumerate(rows))])
    assert sc.read_tads(saved, **options).to_frame().rows() == TADS


@pytest.mark.parametrize(
    "rows",
    [
        [("chr1", 0, 100_000), ("chr1", 300_000, 400_000), ("chr1", 900_000, 1_000_000)],
        [("chr1", 0, 1000), ("chr2", 5000, 6000), ("chr3", 0, 1000)],
        [("1", 0, 200_000), ("2", 0, 300_000), ("3", 0, 500_000)],
        [("1", 400_000, 800_000), ("1", 800_000, 1_500_000), ("2", 100_000, 1_900_000)],
    ],
)
def test_tiny_sets_are_read_as_typed(rows, write):
    for saved in (rows, [(*row, 0) for row in rows], [(5 + 2 * at, *row) for at, row in enumerate(rows)]):
        assert sc.read_tads(write(saved)).to_frame().rows() == rows


@pytest.mark.parametrize("label", ["\u03b2", "\u00b5", "\u5f37"])
def test_utf8_is_never_taken_for_another_encoding(label, write):
    assert label in sc.read_states(write(f"chr1\t0\t200\t{label}\nchr1\t200\t400\tx\n")).labels


def test_a_clipped_row_does_not_hide_a_boundary_list(write):
    rows = [("chr1", at * 10**6, at * 10**6 + 10_000 - 3000 * (at == 9), "boundary") for at in range(1, 10)]
    assert sc.read_tads(write(rows)).to_frame().height == 8


def test_a_boundary_list_gives_the_domains_between_its_midpoints(write):
    path = write(
        [("chr1", at - 5000, at + 5000, "b") for at in (105_000, 505_000, 805_000)] + [("chr2", 0, 10_000, "b")]
    )
    domains = sc.read_tads(path)
    assert domains.to_frame().rows() == [("chr1", 105_000, 505_000), ("chr1", 505_000, 805_000)]
    assert "boundaries" in domains.origin.notes[0]
    assert sc.read_tads(path, format="bed").to_frame().height == 4


def test_an_insulation_table_with_several_windows_needs_one_named(write):
    rows = [("chr1", at * 100, at * 100 + 100, at in (1, 5), at in (2, 8)) for at in range(10)]
    path = write([("chrom", "start", "end", "is_boundary_3000", "is_boundary_5000"), *rows])
    assert sc.read_tads(path, window="5kb").to_frame().rows() == [("chr1", 250, 850)]
    with pytest.raises(sc.InputError, match=r"3000, 5000.*`window`"):
        sc.read_tads(path)


def test_a_folder_is_one_sample(write):
    write(lines(BINS, "{}\t{}\t1\t2.2\t4.8"), "liver/run_chr1.tad")
    write(b"\0", "liver/.DS_Store")
    domains = sc.read_tads(write("1\t5\t1\t2.2\t4.8\n", "liver/run_chrX.tad").parent, bin_size=100_000)
    assert (domains.name, domains.to_frame().rows()) == ("liver", [*TADS, ("chrX", 100_000, 500_000)])


TWO_STATES = [("chr1", 0, 400, "1"), ("chr1", 400, 600, "2"), ("chr1", 600, 800, "1")]
BED12 = "chr1\t0\t800\t{}\t0\t.\t0\t800\t0,0,255\t{}\t{}\t{}"
STATE_FILES = {
    "bed12 from ChromHMM": (lines([(1, 4, "0,400,200,1", "0,0,600,799"), (2, 3, "0,200,1", "0,400,799")], BED12), {}),
    "bed12 from Segway": (lines([(1, 2, "400,200,", "0,600,"), (2, 3, "1,200,1", "0,400,799")], BED12), {}),
    "statebyline": ("liver\tchr1\nMaxState E\n1\n1\n2\n1\n", {"bin_size": 200}),
    "ideas from pandas": (
        ",#ID,CHR,POSst,POSed,ERY,MEP\n" + lines(TWO_STATES, "{n},R{n},{},{},{},0,{}"),
        {"sample": "MEP"},
    ),
    "bed with a column per sample": (
        "chrom\tstart\tend\tERY\tMEP\n" + lines(TWO_STATES, "{}\t{}\t{}\t0\t{}"),
        {"sample": "MEP"},
    ),
    "ideas": ("#ID CHR POSst POSed ERY MEP PosClass\n" + lines(TWO_STATES, "R{n} {} {} {} 0 {} 7"), {"sample": "MEP"}),
}


@pytest.mark.parametrize("producer", STATE_FILES)
def test_each_producers_states(producer, write):
    content, options = STATE_FILES[producer]
    segments = sc.read_states(write(content), **options)
    assert (segments.origin.format, segments.to_frame().rows()) == (producer.split()[0], TWO_STATES)
    assert not segments.origin.warnings


def test_one_sample_of_a_statebyline_folder(write):
    write("liver\t1\nMaxState E\n1\n1\n", "calls/a")
    folder = write("lung\t1\nMaxState E\n2\n2\n", "calls/b").parent
    assert sc.read_states(folder, bin_size=200, sample="lung").to_frame().rows() == [("1", 0, 400, "2")]
    with pytest.raises(sc.InputError, match="`sample`"):
        sc.read_states(folder, bin_size=200)


def test_bigbed(tmp_path):
    pybigtools = pytest.importorskip("pybigtools")
    pybigtools.open(str(tmp_path / "x.bb"), "w").write({"chr1": 800}, iter(TWO_STATES))
    assert sc.read_states(tmp_path / "x.bb").to_frame().rows() == TWO_STATES


def test_bigbed_without_its_library_says_how_to_go_on(tmp_path, monkeypatch):
    (tmp_path / "x.bb").write_bytes(b"\xeb\xf2\x89\x87" + bytes(60))
    monkeypatch.setitem(sys.modules, "pybigtools", None)
    with pytest.raises(sc.InputError, match=r"need the package pybigtools.*Python 3\.13.*bigBedToBed"):
        sc.read_states(tmp_path / "x.bb")


def test_a_few_bad_rows_are_left_out_and_counted(write):
    rows = [("chr1", at * 200, at * 200 + 200, f"E{at % 2}") for at in range(300)]
    segments = sc.read_states(write([*rows, ("chr8", 5000, 0, "E9"), ("chr1", 150, 200, "E1")]))
    assert segments.origin.left_out == {"empty_rows": 1, "conflicting_bp": 50}
    assert ("line 301" in segments.origin.warnings[0], "line 302" in segments.origin.warnings[1]) == (True, True)
    assert (segments.to_frame().row(0), segments.labels, segments.chroms.names) == (
        ("chr1", 0, 150, "E0"),
        ("E0", "E1"),
        ("chr1",),
    )


def test_a_clipped_chromosome_end_does_not_hide_one_based_starts(write):
    rows = [("chr1", 1, 400_000), ("chr1", 400_001, 520_000), ("chr1", 520_001, 912_345)]
    assert sc.read_tads(write(rows)).to_frame().rows() == [(chrom, start - 1, end) for chrom, start, end in rows]


def test_aliases_settle_other_names(write):
    aliases = write("# ucsc\tassembly\trefseq\nchr1\t\tNC_000001.11\nchrM\tMT\tNC_012920.1\n", "chromAlias.txt")
    a, b = write("chr1\t0\t200\tx\nchrM\t0\t400\ty\n", "a"), write("NC_000001.11\t0\t200\tx\nMT\t0\t400\ty\n", "b")
    assert sc.compare_states(a, b, chrom_aliases=aliases).compared_bp == 600


TABLE = [("State (Emission order)", "H3K4me3", "CTCF"), (1, 0.5, 1.25e-12), (2, 0.25, 1)]
CELLS = [(row[0], at, mark, row[at + 1]) for row in TABLE[1:] for at, mark in enumerate(TABLE[0][1:])]
EMISSION_FILES = {
    "table": lines(TABLE, "{}\t{}\t{}"),
    "table with spaces": lines(TABLE, "{} {} {}"),
    "table with decimal commas": lines(TABLE, "{};{};{}").replace(".", ","),
    "table in another order": lines(TABLE, "{1}\t{0}\t\tremark\t{2}"),
    "table from R": "H3K4me3 CTCF\n" + lines(TABLE[1:], '"{}" {} {}'),
    "table in a workbook": workbook(TABLE),
    "model": "2\t2\tE\t-9.5\t200\nprobinit\t1\t1\n"
    + lines(CELLS, "emissionprobs\t{0}\t{1}\t{2}\t0\t0.1\nemissionprobs\t{0}\t{1}\t{2}\t1\t{3}"),
    "segway": "label\ttrackname\tmean\tsd\tn\n" + lines(CELLS[2:] + CELLS[:2], "{0}\t{2}\t{3}\t0.1\t9"),
    "ideas": "#count H3K4me3 CTCF CTCF*CTCF \n2 1 2.5e-12 9 \n4 1 4 9 \n",
}


@pytest.mark.parametrize("producer", EMISSION_FILES)
def test_each_producers_emissions(producer, write):
    read = sc.read_emissions(write(EMISSION_FILES[producer]))
    assert (read.origin.format, read.marks) == (producer.split()[0], ("H3K4me3", "CTCF"))
    assert read.states == (("0", "1") if producer == "ideas" else ("1", "2"))
    assert read.values.tolist() == [[0.5, 1.25e-12], [0.25, 1]]
    assert read.kind == ("signal" if producer in ("segway", "ideas") else "probability")


@pytest.mark.parametrize("file", ["liver.pc1.bedgraph.gz", "liver.pc1.bdg.gz", "liver.pc1.wig.gz"])
def test_a_name_has_none_of_the_extensions_of_tracks(write, file):
    assert sc.read_states(write(TWO_STATES, file)).name == "liver.pc1"
