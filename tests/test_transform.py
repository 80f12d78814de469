"""Lift-over, label maps and compartments."""

import math
from collections import defaultdict
from itertools import pairwise

import pytest
import twins
from hypothesis import assume, given
from hypothesis import strategies as st
from samples import emissions, frame, painted, scaled, segmentations, tiling

import segcompare as sc

SIZE = 400


def chain_text(chains, size=SIZE):
    """Each chain is (source, start, target, strand, start, [(size, source gap, target gap), ...])."""
    text = ""
    for source, start, target, strand, target_start, blocks in chains:
        steps = [*blocks[:-1], (blocks[-1][0], 0, 0)]
        end, target_end = (
            first + sum(step[0] + step[gap] for step in steps) for first, gap in ((start, 1), (target_start, 2))
        )
        text += f"chain 9 {source} {size} + {start} {end} {target} {size} {strand} {target_start} {target_end} 1\n"
        text += "".join("{}\t{}\t{}\n".format(*step) for step in steps[:-1]) + f"{steps[-1][0]}\n\n"
    return text


def base_by_base(chains):
    """The longest chain goes first. One that has half of its bases or fewer to itself maps none."""
    maps = []
    for source, at, target, strand, target_at, blocks in chains:
        maps.append({})
        for size, source_gap, target_gap in blocks:
            for step in range(size):
                maps[-1][source, at + step] = target, target_at + step if strand == "+" else SIZE - 1 - target_at - step
            at, target_at = at + size + source_gap, target_at + size + target_gap
    targets, claimed = defaultdict(list), set()
    for own in sorted(maps, key=lambda own: -len(own)):
        won = own.keys() - claimed
        claimed |= won
        if 2 * len(won) > len(own):
            targets |= {base: [own[base]] for base in won}
    return targets


BLOCKS = st.lists(st.tuples(st.integers(1, 30), st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=4)
CHROMS = st.sampled_from(["chr1", "chr1", "chr2"])
CHAINS = st.lists(
    st.tuples(CHROMS, st.integers(0, 60), CHROMS, st.sampled_from("+-"), st.integers(150, 220), BLOCKS),
    min_size=1,
    max_size=4,
)


@given(segmentations(), CHAINS)
def test_lifted_states_equal_the_lift_base_by_base(write, rows, chains):
    painting, targets = twins.paint(rows), base_by_base(chains)
    arriving = defaultdict(set)
    for base, state in painting.items():
        for target in targets[base]:
            arriving[target].add(state)
    expected = {base: min(states) for base, states in arriving.items() if len(states) == 1}
    assume(expected)
    lifted = sc.read_states(frame(rows), chain=write(chain_text(chains), "x.chain"), coordinates="bed", bin_size=1)
    assert twins.paint(lifted.to_frame().rows()) == expected
    assert lifted.origin.left_out == {
        "unmapped_bp": sum(not targets[base] for base in painting),
        "two_labels_bp": len(arriving) - len(expected),
    }


def test_what_did_not_map_is_no_gap_and_no_change(write):
    chain = write(chain_text([("chr1", 0, "chr1", "+", 0, [(400, 0, 400), (800, 0, 0)])], 2_000), "x.chain")
    old, new = frame(painted("x x y . y y")), frame(painted("x x x x y none y y"))
    result = sc.compare_states(old, new, chain_a=chain, gap_label="none", changes=True)
    assert result.compared_bp == 1_200
    assert result.changes.regions.is_empty()
    cohort = sc.compare_cohort("states", [sc.read_states(old, chain=chain), new], gap_label="none")
    assert cohort.pairs.select("compared_bp", "agreement").row(0) == (1_200, 1)


def test_domains_are_lifted_by_their_ends_and_the_others_are_no_loss(write):
    """The third domain is broken between two chains, of which the second is reversed."""
    mb = 10**6
    chains = [("chr1", 0, "chr1", "+", mb, [(5 * mb, 0, 0)]), ("chr1", 5 * mb, "chr1", "-", 9 * mb, [(5 * mb, 0, 0)])]
    chain = write(chain_text(chains, 20 * mb), "x.chain")
    old = frame(scaled(list(pairwise([0, 1, 4, 6, 7, 10])), mb))
    lifted = sc.read_tads(old, chain=chain, bin_size="40kb")
    assert lifted.to_frame().rows() == scaled([(1, 2), (2, 5), (6, 9), (9, 10)], mb)
    new = frame(scaled([(0, 1), (1, 2), (2, 5), (5, 6), (6, 9), (9, 10), (10, 11)], mb))
    result = sc.compare_tads(lifted, new, tolerance=0, permutations=0)
    assert result.changed_regions.is_empty()
    assert result.inputs[0]["left_out"]["unlifted_domains"] == 1
    cohort = sc.compare_cohort("tads", [lifted, new, new], tolerance=0)
    assert cohort.pairs["jaccard_untrimmed"].to_list() == [1, 1, 1]


WHOLE = chain_text([("chr1", 0, "chr1", "+", 0, [(100, 5, 7), (200, 0, 0)])])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WHOLE.rsplit("200", 1)[0], "line 2: a chain breaks off"),
        (WHOLE.replace("200", "20"), "line 1: .*do not add up"),
        (WHOLE.replace("\t5", "\tx"), "line 2: .*no whole number"),
        (WHOLE.partition("\n")[0], "line 1: a chain has no block"),
        ("chr1\t0\t200\n", "not a chain file"),
        ("", "not a chain file"),
        (WHOLE.replace("chr1", "NC_1"), "none of its chromosomes"),
    ],
)
def test_a_damaged_chain_is_one_clear_error(text, message, write):
    with pytest.raises(sc.InputError, match=message):
        sc.read_states(frame(painted("x")), chain=write(text, "x.chain"))


def test_a_chain_for_the_other_direction_is_refused_and_two_builds_name_theirs(write):
    with pytest.raises(sc.InputError, match="other direction"):
        sc.read_tads(frame(tiling(1)), chain=write(WHOLE, "x.chain"))
    with pytest.raises(sc.InputError, match=r"`chain_a` and UCSC's hg19ToHg38\.over\.chain\.gz"):
        sc.compare_tads(
            frame([("chr1", 40_000, 249_240_000)]), frame([("chr1", 40_000, 80_000), ("chr17", 40_000, 83_200_000)])
        )


def test_a_label_map_renames_merges_and_drops(write):
    rows = frame(painted("E1 E2 E3 NA A.1.1 A.1.2 B.2"))
    expected = [(0, 400, "Active TSS"), (400, 600, "E3"), (800, 1_200, "A"), (1_200, 1_400, "B.2")]
    as_dict = {"1": "Active TSS", "E2": "Active TSS", "NA": None, "A.1.*": "A"}
    for given_map in (
        as_dict,
        write("1\tActive TSS\nE2\tActive TSS\nNA\nA.1.*\tA\n"),
        write("1 Active TSS\nE2 Active TSS\nNA -\nA.* A\n", "b"),
    ):
        assert sc.read_states(rows, label_map=given_map).to_frame().drop("chrom").rows() == expected


def test_merged_states_average_their_emissions_by_bases():
    rows = frame(painted("E1 E1 E1 E2 E3"))
    table = emissions({"1": (0.8, 0.0), "2": (0.0, 0.4), "3": (0.0, 0.0)})
    result = sc.compare_states(rows, rows, emissions=table, label_map_a={"E1": "On", "E2": "On"})
    distance = result.pairs.filter(state_a="On", state_b="E3")["emission_distance"].item()
    assert distance == pytest.approx(math.hypot(0.6, 0.1))


def test_a_sheet_has_maps_beside_it_and_from_takes_several_states(write):
    write("E1\tOff\nE2\tWeak\nE3\tOn\n", "cohort/map.tsv")
    write(painted("E1 E3 E2 E3 E3", 1_000), "cohort/before.bed")
    write(painted("E3 E3 E3 E3 E1", 1_000), "cohort/after.bed")
    sheet = write("file,group,label_map\nbefore.bed,b,map.tsv\nafter.bed,a,map.tsv\n", "cohort/sheet.csv")
    result = sc.compare_cohort("states", samples=sheet, from_state=["Off", "W*"])
    assert result.differences.select("from", "to").rows() == [("Off", "On"), ("Weak", "On")]


def test_labels_that_are_no_states_name_the_label_map():
    deep = " ".join(f"A.{'.'.join(f'{number:06b}')}" for number in range(40))
    for labels in ("A B NA", deep):
        assert any("--label-map" in warning for warning in sc.compare_states(*[frame(painted(labels))] * 2).warnings)


WAVE = [round(math.sin(at / 3) + 0.05, 3) for at in range(40)]


def track(signs, template="{chrom}\t{start}\t{end}\t{value}\n", masked="nan"):
    """The wave on chr1 and chr2, with a sign for each of their four arms."""
    rows = []
    for number, sign in enumerate(signs):
        chrom, first = f"chr{1 + number // 2}", 40 * (number % 2)
        for at, value in enumerate(WAVE, start=first):
            value = masked if at == 7 else sign * value
            rows.append(
                template.format(chrom=chrom, start=at * 10**5, end=(at + 1) * 10**5, value=value, arm=f"arm{number}")
            )
    return "".join(rows)


def test_an_eigenvector_is_a_and_b_whatever_its_signs(write):
    header = "chrom\tstart\tend\tregion\tweight\tE1\tE2\n"
    template = "{chrom}\t{start}\t{end}\t{arm}\t0.01\t{value}\t-0.5\n"
    first = write(track([1, 1, 1, 1]), "first")
    assert sc.read_states(first).to_frame().rows()[:2] == [("chr1", 0, 700_000, "A"), ("chr1", 800_000, 1_000_000, "A")]
    for other in (
        write(track([1, 1, -1, -1]), "chromosomes"),
        write(header + track([1, 1, 1, -1], template, ""), "arms"),
    ):
        result = sc.compare_states(first, other)
        assert result.scores["agreement"] == 1
        assert result.notes[-1].endswith("turned to follow first on chr2")
        assert sc.compare_cohort("states", [first, other, other]).pairs["agreement"].to_list() == [1, 1, 1]


def test_labels_beside_an_eigenvector_win_and_are_never_turned(write):
    def labelled(signs):
        rows = [line.split("\t") for line in track(signs, masked=1).splitlines()]
        rows = [(*row, "open" if float(row[3]) < 0 else "closed") for row in rows]
        return write([("chr", "start", "end", "eigen", "domain"), *rows], str(signs))

    result = sc.compare_states(labelled([1, 1, 1, 1]), labelled([1, 1, -1, -1]))
    assert set(result.matches["state"]) == {"open", "closed"}
    assert result.chromosomes["agreement"].to_list() == [1, 1 / 80]
    assert "On chr2 they agree far less than by chance" in " ".join(str(result).split())


def test_a_chromosome_that_the_first_sample_lacks_follows_the_next(write):
    samples = [write(track(signs), str(signs)) for signs in ([1, 1], [1, 1, 1, 1], [-1, -1, -1, -1])]
    assert sc.compare_cohort("states", samples).pairs["agreement"].to_list() == [1, 1, 1]


def test_relabel_turns_the_input_and_not_the_reference(write):
    reference = write(track([1, 1, 1, 1]), "reference")
    named = sc.relabel(write(track([1, 1, -1, -1])), like=reference)
    assert named.segments.equals(sc.read_states(reference).to_frame())


def test_an_eigenvector_of_one_column_has_a_value_per_bin(write):
    column = write("NaN\n" * 300 + "".join(f"{value}\n" for value in WAVE), "juicer.txt")
    with pytest.raises(sc.InputError, match=r"give `chrom` and `bin_size`"):
        sc.read_states(column)
    rows = [("chr2", at * 10**5, (at + 1) * 10**5, value) for at, value in enumerate(WAVE, start=300)]
    read = sc.read_states(column, chrom="chr2", bin_size="100kb")
    assert read.to_frame().equals(sc.read_states(write(rows)).to_frame())


@pytest.mark.parametrize(("header", "masked"), [("", ""), ("", '""'), ("PC1\n", '""'), ("", "0.0")])
def test_masked_bins_before_the_first_value_keep_their_place(header, masked, write):
    column = write(header + f"{masked}\n" * 300 + f"0.25\n{masked}\n-0.5\n")
    rows = sc.read_states(column, chrom="chr1", bin_size=100).to_frame().rows()
    assert rows == [("chr1", 30_000, 30_100, "A"), ("chr1", 30_200, 30_300, "B")]


def test_signs_are_aligned_under_the_names_of_a_label_map(write):
    labelled = sc.read_states(write(track([1, 1, 1, 1]), "first")).to_frame()
    result = sc.compare_states(labelled, write(track([1, 1, -1, -1])), label_map={"A": "open", "B": "closed"})
    assert result.scores["agreement"] == 1


@pytest.mark.parametrize(
    "text",
    [
        "E1,Active TSS\nE2,Weak enhancer\n",
        "E1;Active TSS\nE2;Weak enhancer\n",
        "E1 Active TSS\nE2 Weak enhancer\n",
        ",old,new\n0,E1,Active TSS\n1,E2,Weak enhancer\n",
        '"","old","new"\n"1","E1","Active TSS"\n"2","E2","Weak enhancer"\n',
        '"old" "new"\n"1" "E1" "Active TSS"\n"2" "E2" "Weak enhancer"\n',
    ],
)
def test_a_label_map_as_people_save_it(text, write):
    renamed = sc.read_states(frame(painted("E1 E2")), label_map=write(text))
    assert renamed.to_frame()["state"].to_list() == ["Active TSS", "Weak enhancer"]


def test_a_missing_name_in_a_series_makes_a_gap():
    names = pytest.importorskip("pandas").Series({"E1": "Tss", "E2": math.nan})
    assert sc.read_states(frame(painted("E1 E2")), label_map=names).to_frame().rows() == painted("Tss .")


def test_a_line_break_in_a_new_name_is_refused(write):
    with pytest.raises(sc.InputError, match="line 1: a quote is not closed"):
        sc.read_states(frame(painted("E1 E2")), label_map=write('E1\t"Active\nweak TSS"\nE2\tEnh\n'))


MB = 10**6


def test_a_lift_fills_no_gap_that_the_input_never_spanned(write):
    """The end of chr1 goes to the far end of chr2, whose other bases come from a chromosome that the input lacks."""
    chains = [
        ("chr1", 0, "chr1", "+", 0, [(600, 0, 0)]),
        ("chr1", 600, "chr2", "+", 1_800, [(200, 0, 0)]),
        ("chr2", 0, "chr2", "+", 0, [(1_800, 0, 0)]),
    ]
    rows = frame(painted("x . y y"))
    result = sc.compare_states(rows, rows, chain=write(chain_text(chains, 2_000)), gap_label="none")
    assert result.compared_bp == 800
    assert result.warnings == []


def test_a_flat_set_stays_flat(write):
    """The last domain moves into the first, whose ends both map. Neither is lifted."""
    chains = [
        ("chr1", 0, "chr1", "+", 0, [(4 * MB, 0, MB), (8 * MB, 0, 0)]),
        ("chr1", 12 * MB, "chr1", "+", 4 * MB, [(MB, 0, 0)]),
    ]
    old = frame(scaled([(0, 8), (8, 10), (10, 12), (12, 13)], MB))
    lifted = sc.read_tads(old, chain=write(chain_text(chains, 20 * MB)), bin_size="40kb")
    assert lifted.to_frame().rows() == scaled([(9, 11), (11, 13)], MB)
    assert lifted.origin.left_out["unlifted_domains"] == 2


def test_a_patch_contig_is_not_followed(write):
    chains = [("1", 100, "HG1_PATCH", "+", 0, [(100, 0, 0)]), ("1", 0, "1", "+", 0, [(150, 10, 10), (240, 0, 0)])]
    lifted = sc.read_states(frame(painted("x y")), chain=write(chain_text(chains)))
    assert lifted.to_frame().rows() == [("1", 0, 150, "x"), ("1", 160, 200, "x"), ("1", 200, 400, "y")]


def test_a_chain_may_run_past_its_chromosome(write):
    chain = write(chain_text([("chr1", 0, "chr1", "-", 0, [(SIZE + 4, 0, 0)])]))
    assert sc.read_states(frame(painted("x y")), chain=chain).to_frame().rows() == painted("y x")


def test_chains_over_one_base_are_limited(write):
    chains = [("chr1", 0, "chr1", "+", 0, [(SIZE, 0, 0)])]
    assert sc.read_states(frame(painted("x")), chain=write(chain_text(200 * chains))).to_frame().rows() == painted("x")
    with pytest.raises(sc.InputError, match="201 chains map one base, over the limit"):
        sc.read_states(frame(painted("x")), chain=write(chain_text(201 * chains)))


def test_a_lift_keeps_the_arms_of_an_eigenvector(write):
    header, template = "chrom\tstart\tend\tregion\tE1\n", "{chrom}\t{start}\t{end}\t{arm}\t{value}\n"
    a, b = (write(header + track(signs, template), str(signs)) for signs in ([1, 1], [1, -1]))
    chain = write(chain_text([("chr1", 0, "chr1", "-", 0, [(8 * MB, 0, 0)])], 8 * MB))
    assert sc.compare_states(a, b, chain=chain).scores["agreement"] == 1


def test_a_name_stands_for_every_label_that_bears_it_and_an_unused_entry_is_named():
    rows = frame(painted("4_Enh 1_Tss 5_Enh 6_Enh"))
    renamed = sc.read_states(rows, label_map={"Enh": "E", "6": "weak", "Tsss": "T", "Z*": "Z"})
    assert renamed.to_frame().rows() == painted("E 1_Tss E weak")
    (warning,) = renamed.origin.warnings
    assert "lists Tsss, Z*," in warning


def test_patterns_times_labels_are_limited():
    rows = frame(painted(" ".join(f"L{number}" for number in range(5_000))))
    with pytest.raises(sc.InputError, match="1,001 patterns for 5,000 labels are over the limit"):
        sc.read_states(rows, label_map={f"L{number}*": "x" for number in range(1_001)})
    assert len(sc.read_states(rows, label_map={f"L{number}*": "x" for number in range(1_000)}).labels) == 1
