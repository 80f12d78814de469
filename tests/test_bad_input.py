import gzip
import struct
import zlib

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_formats import CALLERS, CLEAN, EMISSION_FILES, SAVED, STATE_FILES, zipped

import segcompare as sc
from segcompare.io import source

GOOD = "chr1\t0\t200\tE1\n"


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (sc.read_states, "", "is empty"),
        (sc.read_states, "track name=x\n", "no data rows"),
        (sc.read_states, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0", "not a text file|no data rows"),
        (sc.read_states, "#x\n" + GOOD + "\nchr1\tabc\t400\tE1\n", "line 4: the start is 'abc'"),
        (sc.read_states, "chr1\tabc\tdef\tE1\n" + GOOD, "line 1: the start is 'abc'"),
        (sc.read_states, "1\t0\t200\t1\n2\tx\t400\t2\n", "line 2: the start is 'x'"),
        (sc.read_states, "chr1 0 200 E1\n" + GOOD * 40, "line 1: the start is empty"),
        (sc.read_states, "2L\t100k\t400k\tE1\n2L\t0\t200\tE1\n", "line 1: the start is '100k'"),
        (sc.read_states, EMISSION_FILES["table"], "these are emissions"),
        (sc.read_tads, "chr\tstart (kb)\tend (kb)\nchr1\t0\t840\n", "in kb"),
        (
            sc.read_tads,
            "".join(f"chr1\t{at * at}00\t{(at + 1) ** 2}00\tE{at % 5}\n" for at in range(1, 80)),
            "chromatin states",
        ),
        (sc.read_tads, "".join(f"chr1\t{at}0000\t{at + 1}0000\tnan\n" for at in range(1, 99)), "a row per bin"),
        (sc.read_emissions, "H3K4me3\tCTCF\n0.1\t0.2\n0.9\t0.3\n", "first column holds values"),
        (sc.read_states, GOOD + "chr1\t200.5\t400\tE1\n", "line 2: the start is '200.5'"),
        (sc.read_states, GOOD + "chr1\t200\t400.000\tE1\n", "line 2: the end is '400.000'"),
        (sc.read_states, GOOD + "chr1\t200\t1.2345e+03\tE1\n", "line 2: the end is '1.2345e"),
        (sc.read_states, GOOD + "chr1\t-200\t400\tE1\n", "line 2: .*negative"),
        (sc.read_states, GOOD + "chr1\t200\t9000000000000000\tE1\n", "line 2: .*limit"),
        (sc.read_states, GOOD + "chr1\t200\n", "line 2: the end is empty"),
        (sc.read_states, GOOD + "\t200\t400\tE1\n", "line 2: the chromosome is missing"),
        (sc.read_states, GOOD + "chr1\t400\t200\tE1\n", "line 2: the end is not after the start"),
        (sc.read_states, GOOD + "chr1\t100\t400\tE2\n", r"line 2: chr1:100-400 E2 overlaps chr1:0-200 E1 \(line 1\)"),
        (sc.read_states, 'chr1,0,200,"E1\nchr1,200,400,E2\n', "line 1: a quote is not closed"),
        (sc.read_states, "chr1 0 200 Quies\nchr1 200 400 Weak enhancer\n", "line 2: a label holds a space"),
        (sc.read_states, GOOD + "Total\t200\t400\t2\n", "line 2: 'Total' is no chromosome"),
        (sc.read_states, "chr1\t0\t200\t\t0\t.\n" * 3, "no state label"),
        (sc.read_states, "chr1\t0\t200\n", "no state label"),
        (sc.read_states, "x\tchr1\nMaxState E\n1\n", "`bin_size`"),
        (sc.read_states, STATE_FILES["ideas"][0], "ERY, MEP; choose one with `sample`"),
        (sc.read_states, "chr1\t0\t800\t1\t0\t.\t0\t800\t0,0,0\t2\t400,200\t0\n", "line 1: the lists"),
        (sc.read_tads, "chr1\t0\t5000\tchr1\t90000\t95000\n", "line 1: .*loop"),
        (sc.read_tads, CALLERS["ontad"][0], "give `chrom` and `bin_size`"),
        (sc.read_tads, "chr1\t0\t12\nchr1\t12\t31\nchr1\t31\t38\n", "bin numbers"),
        (sc.read_tads, "1 2 3 4 5 6 7\n8 9 10 11 12 13 14 15\n", "bins"),
        (sc.read_tads, "".join(f"chr1\t{at}0000\t{at + 1}0000\t-0.{at}\n" for at in range(1, 99)), "a row per bin"),
        (sc.read_emissions, "state (Emission order)\tGenome %\n1\t70.8\n", "line 2: .*not a probability"),
        (sc.read_emissions, "state\tCTCF\n1\t0.5\n2\tNA\n", "line 3: .*not a number"),
        (sc.read_emissions, "state\tCTCF\n1\t0.5\n1\t0.4\n", "line 3: .*second time"),
        (sc.read_emissions, "state (from\\to)\t1\t2\n1\t0.5\t0.5\n2\t0.5\t0.5\n", "not emissions"),
        (sc.read_emissions, EMISSION_FILES["model"].rsplit("emissionprobs", 1)[0], "whole"),
    ],
)
def test_the_error_names_file_line_and_cause(read, content, message, write):
    with pytest.raises(sc.InputError, match=rf"input\.bed.*(?:{message})") as raised:
        read(write(content))
    assert "\n" not in str(raised.value)


def test_a_frames_error_names_its_row():
    with pytest.raises(sc.InputError, match=r"row 2: the start is '0\.5'"):
        sc.read_tads(pl.DataFrame({"chrom": "chr1", "start": [0, 0.5], "end": [9000, 9000]}, strict=False))


def test_a_frame_whose_header_is_its_first_row_is_refused():
    with pytest.raises(sc.InputError, match="a row of data"):
        sc.read_states(pl.read_csv(CLEAN.encode(), separator="\t"))


def bgzf_block(data):
    packed = zlib.compress(data, wbits=-15)
    head = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(packed) + 25)
    return head + packed + struct.pack("<II", zlib.crc32(data), len(data))


@pytest.mark.parametrize(
    "whole",
    [SAVED["gzip"], b"".join(map(bgzf_block, [*CLEAN.encode().splitlines(keepends=True), b""])), zipped(CLEAN)],
    ids=["gzip", "bgzip", "zip"],
)
def test_a_packed_file_cut_at_any_offset_is_refused(whole, write):
    assert len(sc.read_states(write(whole)).labels) == 4
    for size in range(len(whole)):
        with pytest.raises(sc.InputError, match=r"input\.bed"):
            sc.read_states(write(whole[:size]))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped])
def test_the_cap_on_unpacked_size(pack, write, monkeypatch):
    monkeypatch.setattr(source, "_UNCOUNTED_BYTES", 100)
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 1000)
    assert sc.read_states(write(pack(GOOD.encode() * 60))).labels == ("E1",)
    with pytest.raises(sc.InputError, match="limit"):
        sc.read_states(write(pack(GOOD.encode() * 100)))


READERS = [
    *((sc.read_states, content, {}) for content in SAVED.values()),
    *((sc.read_states, *entry) for entry in STATE_FILES.values()),
    *((sc.read_tads, *entry) for entry in CALLERS.values()),
    *((sc.read_emissions, content, {}) for content in EMISSION_FILES.values()),
]
DEBRIS = [
    b"",
    b"\t",
    b"\n",
    b"\r",
    b" ",
    b",",
    b'"',
    b"#",
    b"-",
    b".",
    b"e",
    b"0",
    b"9" * 25,
    b"nan",
    b"\xff",
    b"\0",
    b"{",
    "²٣".encode(),
]


@settings(max_examples=settings().max_examples * 8)
@given(
    st.sampled_from(READERS),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(DEBRIS)), min_size=1, max_size=4),
)
def test_mangled_files_give_a_result_or_our_own_error(write, reader, edits):
    read, content, options = reader
    data = content.encode() if isinstance(content, str) else content
    for place, length, debris in edits:
        at = int(place * len(data))
        data = data[:at] + debris + data[at + length :]
    try:
        assert read(write(data), **options).to_frame().height > 0
    except sc.InputError as error:
        assert "input.bed" in str(error)
