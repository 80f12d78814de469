"""Empty and surplus cells, and each rule by which rows are read, refused or asked about: on both sides of its limit."""

from itertools import accumulate, cycle, islice

import pytest
from test_formats import lines

import segcompare as sc

BIN = 10_000


def bins(values, first=0):
    return "".join(f"chr1\t{at * BIN}\t{(at + 1) * BIN}\t{cells}\n" for at, cells in enumerate(values, start=first))


@pytest.mark.parametrize("masked", [1, 300])
@pytest.mark.parametrize(
    ("header", "empty", "a", "b", "options"),
    [
        ("chrom\tstart\tend\tweight\tE1\tE2\n", "\t\t", "0.01\t0.5\t-0.1", "0.02\t-0.4\t0.1", {}),
        ("chrom\tstart\tend\tliver\tlung\n", "\t", "-0.5\t0.5", "0.4\t-0.4", {"sample": "lung"}),
        ("chrom\tstart\tend\tcluster\tname\tcolor\n", "9.0\t\t", "0.0\tA\t#ff0000", "1.0\tB\t#0000ff", {}),
        ("", "", "0.5", "-0.4", {}),
        ("", "A\t0.0\t.", "A\t0.5\t.", "B\t-0.4\t.", {}),
    ],
)
def test_masked_first_bins_cost_neither_the_header_nor_the_column(masked, header, empty, a, b, options, write):
    rows = sc.read_states(write(header + bins([empty] * masked + [a, b, empty])), **options).to_frame().rows()
    assert rows == [
        ("chr1", masked * BIN, (masked + 1) * BIN, "A"),
        ("chr1", (masked + 1) * BIN, (masked + 2) * BIN, "B"),
    ]


def test_labels_that_differ_from_the_signs_win(write):
    read = sc.read_states(write(bins(["B\t0.5", "A\t-0.4"])))
    assert read.to_frame()["state"].to_list() == ["B", "A"]


def test_empty_labels_are_gaps(write):
    read = sc.read_states(write(bins(["x", "", " ", "y"])))
    assert read.to_frame()["start"].to_list() == [0, 3 * BIN]
    assert "2 rows without a label" in read.origin.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "chrom,start,end,state\nchr1,0,200,Promoter, poised\nchr1,200,400,Quiet\n",
        "chrom,start,end,state\nchr1,0,200,Promoter, poised, weak\nchr1,200,400,Promoter, active, weak\n",
        "chrom,start,end,remark,state\nchr1,0,200,none,x\nchr1,200,400,one, two,y\n",
        "chrom\tstart\tend\tstate\n" + bins(["x", "y"] * 150 + ["Promoter\tpoised"]),
        "chr1,0,200,Promoter, poised\nchr1,200,400,Quiet\n",
    ],
)
def test_a_row_with_surplus_cells_is_never_cut(text, write):
    with pytest.raises(sc.InputError, match=r"line \d+: .*separat"):
        sc.read_states(write(text))


def test_surplus_cells_of_side_files_are_refused_too(write):
    states = write(bins(["E1", "E2"]))
    with pytest.raises(sc.InputError, match="line 1: the row has more than 2 cells"):
        sc.read_states(states, label_map=write("E1,Promoter, poised\nE2,Quiet\n", "map.csv"))
    with pytest.raises(sc.InputError, match="line 3: the row has more than 2 cells"):
        sc.compare_cohort("states", samples=write("file,group\ninput.bed,T\ninput.bed,T, resting\n", "sheet.csv"))


def test_a_header_need_not_name_the_last_columns(write):
    assert sc.read_states(write("#chrom\tstart\tend\tname\n" + bins(["x\t0\t.", "y\t0\t."]))).labels == ("x", "y")
    assert sc.read_states(write("chrom,start,end,state,\nchr1,0,200,x,\nchr1,200,400,y,see\n")).labels == ("x", "y")


@pytest.mark.parametrize(
    ("cells", "unit", "expected"),
    [
        ("0,750;1,125", "Mb", (750_000, 1_125_000)),
        ("1,125;2,500", "Mb", (1_125_000, 2_500_000)),
        ("0,750;1,125", "kb", (750, 1_125)),
        ("750;1,125", "kb", (750_000, 1_125_000)),
    ],
)
def test_a_comma_is_decimal_where_it_cannot_mark_thousands(cells, unit, expected, write):
    read = sc.read_tads(write(f"c;s;e\n1;{cells}\n"), columns="c,s,e", coordinates=unit)
    assert read.to_frame().row(0)[1:] == expected


def test_a_locus_may_start_at_base_1(write):
    read = sc.read_tads(write("locus\nchr1:1-1200000\nchr1:1200001-1800000\n"))
    assert read.to_frame()["start"].to_list() == [0, 1_200_000]


@pytest.mark.parametrize(
    "text", ["1.0\n1.0\n\n-1.0\n", "x\n1.0\n1.0\n\n-1.0\n", "A\nA\n\nB\n", "1 A1\n2 A1\n3\n4 B1\n"]
)
def test_a_label_per_line_has_a_bin_each(text, write):
    with pytest.raises(sc.InputError, match="give `chrom` and `bin_size`"):
        sc.read_states(write(text))
    rows = sc.read_states(write(text), chrom="chr1", bin_size=100).to_frame().select("start", "end").rows()
    assert rows == [(0, 200), (300, 400)]


def test_numbered_lines_keep_their_bins_past_a_gap(write):
    text = lines(zip([*range(1, 301), 400]), "{}\tA1")
    assert sc.read_states(write(text), chrom="chr1", bin_size=100).to_frame()["end"].to_list() == [30_000, 40_000]


def test_an_insulation_table_is_no_state_file(write):
    header = "chrom\tstart\tend\tis_bad_bin\tlog2_insulation_score_50000\tis_boundary_50000\n"
    with pytest.raises(sc.InputError, match="`tads`"):
        sc.read_states(write(header + bins(["True\tnan\tFalse", "False\t-0.4\tTrue"])))


@pytest.mark.parametrize(
    ("bad", "message"), [(1, "remove the row"), (2, "as in 2 of 4 rows"), (3, "3 of 4 rows fail alike.*`columns`")]
)
def test_where_most_rows_fail_alike_no_row_is_blamed(bad, message, write):
    text = "chr1\t0\t40000\n" * (4 - bad) + "chr1\tx\t40000\n" * bad
    with pytest.raises(sc.InputError, match=message):
        sc.read_tads(write(text))


def rows_of(count, widths, gaps, scale=1, more=""):
    """Widths and gaps repeat in turn."""
    steps = [step * scale for pair in islice(zip(cycle(gaps), cycle(widths)), count) for step in pair]
    edges = list(accumulate(steps))
    return "".join(
        f"chr1\t{start}\t{end}{more.format(at % 3)}\n"
        for at, (start, end) in enumerate(zip(edges[::2], edges[1::2], strict=True))
    )


def outcome(read, text, write):
    try:
        return read(write(text)).origin.format
    except sc.InputError as error:
        return next(
            word
            for word in ("or peaks", "per bin", "chromatin states", "like", "names", "measure")
            if word in str(error)
        )


DOMAINS, BOUNDARIES, ASKED = "bed", "boundaries", "or peaks"
FAR = [400, 530, 610, 770, 850]
SHAPES = [
    (rows_of(2, [1], FAR, BIN), DOMAINS),
    (rows_of(3, [1], FAR, BIN), BOUNDARIES),
    (rows_of(9, [1], [9, 10], BIN), BOUNDARIES),
    (rows_of(9, [1], [8, 9], BIN), DOMAINS),
    (rows_of(10, [1], [8, 9], BIN), BOUNDARIES),
    (rows_of(31, [1], [3, 4], BIN), BOUNDARIES),
    (rows_of(31, [1], [2, 3], BIN), ASKED),
    (rows_of(30, [1], [0, 90, 70], BIN), BOUNDARIES),
    (rows_of(49, [7], FAR, BIN), ASKED),
    (rows_of(50, [7], [0, 90, 70], BIN), BOUNDARIES),
    (rows_of(50, [28], [40, -4, 20], BIN), BOUNDARIES),
    (rows_of(50, [28], [4], BIN), DOMAINS),
    (rows_of(30, [46, 50], [52], BIN), ASKED),
    (rows_of(30, [48, 52], [48], BIN), DOMAINS),
    (rows_of(60, [10_000, 10_100, 9_900], [10**6, 0]), BOUNDARIES),
    (rows_of(60, [10_000, 10_110, 9_890], [10**6, 0]), ASKED),
    (rows_of(40, [1] * 19 + [2], FAR, BIN), BOUNDARIES),
    (rows_of(38, [1] * 18 + [2], FAR, BIN), ASKED),
    (rows_of(50, [4, 8], [0, *FAR], BIN), ASKED),
    (rows_of(50, [4, 8], FAR, BIN), BOUNDARIES),
    (rows_of(49, [4, 8], FAR, BIN), ASKED),
    (rows_of(60, range(20, 27), FAR, BIN), BOUNDARIES),
    (rows_of(60, range(20, 28), FAR, BIN), DOMAINS),
    (rows_of(63, range(5, 14), FAR, BIN), ASKED),
    (rows_of(63, range(6, 15), FAR, BIN), DOMAINS),
    (rows_of(30, [40, 50, 60], FAR, BIN), ASKED),
    (rows_of(30, [41, 51, 61], FAR, BIN), DOMAINS),
    (rows_of(999, [4], [0], BIN), DOMAINS),
    (rows_of(1_000, [4], [0], BIN), "per bin"),
    (rows_of(49, [4], [0], BIN, "\t0.{}5"), DOMAINS),
    (rows_of(50, [4], [0], BIN, "\t0.{}5"), "per bin"),
    (rows_of(300, [8, 9, 10], [0], 1_000, "\tE{}"), "chromatin states"),
    (rows_of(300, [9, 10, 11], [0], 1_000, "\tE{}"), DOMAINS),
    (rows_of(2, [12, 31], [0]), DOMAINS),
    (rows_of(3, [12, 31], [0]), "like"),
    (rows_of(19, [840, 1_200], [0]), DOMAINS),
    (rows_of(20, [840, 1_200], [0]), "like"),
    (rows_of(20, [1_000, 2_000], [0]), DOMAINS),
    (rows_of(21, [2_960, 2_920, 3_040], [0]), "like"),
    (rows_of(21, [3_000, 2_920, 3_040], [0]), DOMAINS),
    (rows_of(3, [12, 31], [999_900, 0, 0]), "like"),
    (rows_of(3, [12, 31], [999_950, 0, 0]), DOMAINS),
]


@pytest.mark.parametrize(("text", "expected"), SHAPES, ids=range(len(SHAPES)))
def test_the_shape_of_rows_given_as_domains(text, expected, write):
    assert outcome(sc.read_tads, text, write) == expected


def labelled(labels, rows):
    return bins(islice(cycle(labels), rows))


STATE_SHAPES = [
    (rows_of(199, [3, 19, 30], [0], more="\tE{}"), "bed"),
    (rows_of(200, [3, 19, 30], [0], more="\tE{}"), "like"),
    (rows_of(201, [3, 20, 30], [0], more="\tE{}"), "bed"),
    (labelled([f"peak{number}" for number in range(30)], 30), "bed"),
    (labelled([f"peak{number}" for number in range(31)], 61), "names"),
    (labelled([f"peak{number}" for number in range(31)], 62), "bed"),
    (labelled([f"{number}.5" for number in range(4)], 4), "bed"),
    (labelled([f"{number}.5" for number in range(5)], 9), "measure"),
    (labelled([f"{number}.5" for number in range(5)], 10), "bed"),
    (labelled([f"{number}.5" for number in range(30)], 200), "bed"),
    (labelled([f"{number}.5" for number in range(31)], 200), "measure"),
]


@pytest.mark.parametrize(("text", "expected"), STATE_SHAPES, ids=range(len(STATE_SHAPES)))
def test_the_shape_of_rows_given_as_states(text, expected, write):
    assert outcome(sc.read_states, text, write) == expected


@pytest.mark.parametrize(("rows", "is_asked"), [(4, False), (5, True)])
def test_a_name_for_each_row_is_no_chromosome(rows, is_asked, cli, write):
    text = lines([(at * 10**6, (at + 1) * 10**6) for at in range(1, rows + 1)], "tad{n}\t{}\t{}")
    assert ("names each row" in cli("convert", "tads", write(text)).err) == is_asked


@pytest.mark.parametrize(("width", "is_asked"), [(19_999, True), (20_000, False)])
def test_rows_under_half_a_bin_are_no_bases(width, is_asked, cli, write):
    assert cli("convert", "tads", write(f"chr1\t0\t{width}\n"), "--bin-size", "40kb").code == is_asked


def test_single_bins_that_touch_are_one_boundary(write):
    text = lines([(at * BIN, (at + 1) * BIN) for at in (100, 159, 160, 229, 230, 300)], "chr1\t{}\t{}")
    assert sc.read_tads(write(text)).to_frame()["end"].to_list() == [1_600_000, 2_300_000, 3_005_000]


def test_a_header_tells_that_two_rows_have_names_and_no_chromosome(write):
    with pytest.raises(sc.InputError, match='columns="-,2,3"` and `chrom`'):
        sc.read_tads(write("TAD_name,start,end\nTAD1,58550000,59800000\nTAD2,59850000,60450000\n"))


def test_a_whole_number_that_recurs_far_below_an_eigenvector_may_be_a_mask(write):
    assert sc.read_states(write(bins([-1.0] * 2 + [0.03, -0.02, 0.01, 0.04]))).labels == ("A", "B")
    with pytest.raises(sc.InputError, match="-1 recurs"):
        sc.read_states(write(bins([-1.0] * 3 + [0.03, -0.02, 0.01, 0.04])))
