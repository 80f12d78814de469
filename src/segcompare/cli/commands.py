"""The commands on one or two inputs. Each imports the library only once its inputs are being read."""

from copy import copy
from importlib.resources import files
from pathlib import Path
from typing import Literal

import click

from segcompare.cli.ahead import prepare_page, read_ahead
from segcompare.cli.files import MODEL_FILES, state_files, tad_files
from segcompare.cli.flags import PER_SIDE_HELP, debug, takes, takes_reading_by_side
from segcompare.cli.show import Output, Printing, Quiet, print_json, print_text, say, say_all, to_stdout
from segcompare.core.options import (
    BuildOptions,
    ConvertOptions,
    ModelOptions,
    ReadOptions,
    RelabelOptions,
    StateOptions,
    TadOptions,
    ThreadOptions,
)
from segcompare.errors import UsageError
from segcompare.io.publish import foreign_file, publish

_DEMO_STATES = """\
Two real ChromHMM models of chr11 (hg18), trained on ENCODE's ChIP-seq data for GM12878 and K562
(Broad Institute), as it comes with ChromHMM.
$ segcompare states GM12878_8_segments.bed.gz K562_10_segments.bed.gz \\
      --emissions-a emissions_8.txt --emissions-b emissions_10.txt
"""
_DEMO_TADS = """
Two simulated TAD sets: no real cell has these domains.
$ segcompare tads simulated_control.bed simulated_treated.bed
"""


@click.command(epilog=PER_SIDE_HELP)
@click.argument("a")
@click.argument("b")
@takes("output", Output)
@takes("options", StateOptions)
@takes_reading_by_side
@debug
def states(
    a: str,
    b: str,
    output: Output,
    options: StateOptions,
    reading: ReadOptions,
    reading_a: ReadOptions,
    reading_b: ReadOptions,
) -> None:
    """Which chromatin state of A is which state of B?"""
    output.check(state_files(options))
    sides = [(a, reading_a.over(reading)), (b, reading_b.over(reading))]
    one, other = read_ahead("states", sides, options.thread_count)
    from segcompare.api.states import run_states

    if output.output and output.report:
        prepare_page(options.thread_count)
    output.deliver(run_states(one, other, options))


@click.command(epilog=PER_SIDE_HELP)
@click.argument("a")
@click.argument("b")
@takes("output", Output)
@takes("options", TadOptions)
@takes_reading_by_side
@debug
def tads(
    a: str,
    b: str,
    output: Output,
    options: TadOptions,
    reading: ReadOptions,
    reading_a: ReadOptions,
    reading_b: ReadOptions,
) -> None:
    """How alike are two TAD sets, and where do they differ?"""
    output.check(tad_files(options))
    sides = [(a, reading_a.over(reading)), (b, reading_b.over(reading))]
    one, other = read_ahead("tads", sides, options.thread_count)
    from segcompare.api.tads import run_tads

    output.deliver(run_tads(one, other, options))


@click.command()
@click.argument("reference")
@click.argument("others", nargs=-1, required=True)
@takes("output", Output)
@takes("options", ModelOptions)
@debug
def models(reference: str, others: tuple[str, ...], output: Output, options: ModelOptions) -> None:
    """Which states persist, split or vanish, by emissions alone?

    Compares the emissions of a REFERENCE model with those of one other, or of a series of state counts or seeds.
    """
    output.check(MODEL_FILES)
    from segcompare.api.models import ModelsResult, run_models

    output.deliver(ModelsResult(run_models([reference, *others], options)))


@click.command(epilog=PER_SIDE_HELP)
@click.argument("a")
@click.option(
    "--like",
    metavar="B",
    help="The reference, whose names to take: a segmentation or, with --emissions-a alone, emissions.",
)
@click.option("-o", "--output", default="-", metavar="OUT.bed", help="The BED9 file to write. Default: the screen.")
@click.option("--chromhmm", metavar="DIR", help="Also write the files for ChromHMM's Reorder and MakeBrowserFiles.")
@takes("printing", Printing)
@takes("options", RelabelOptions)
@takes_reading_by_side
@debug
def relabel(
    a: str,
    like: str | None,
    output: str,
    chromhmm: str | None,
    printing: Printing,
    options: RelabelOptions,
    reading: ReadOptions,
    reading_a: ReadOptions,
    reading_b: ReadOptions,
) -> None:
    """Write A's segments under the state names and colours of B."""
    if output == "-" and (chromhmm or printing.json):
        raise UsageError("--chromhmm and --json need -o OUT.bed")
    sides = [(a, reading_a.over(reading))]
    if like is not None and not options.reference_is_a_model:
        sides.append((like, reading_b.over(reading)))
    one, *reference = read_ahead("states", sides, options.thread_count)
    from segcompare.api.relabelling import run_relabel, run_relabel_by_emissions

    if reference:
        result = run_relabel(one, reference[0], options)
    else:
        result = run_relabel_by_emissions(one, like, reading_b, options)
    if output == "-":
        to_stdout(result.bed_writer())
    else:
        result.write(output, chromhmm=chromhmm)
    if not printing.quiet:
        say_all(result.comparison.notes, result.comparison.warnings)
    if printing.json:
        print_json(result.comparison.summary | {"command": "relabel", "mapping": result.mapping})
    elif not printing.quiet:
        show = say if output == "-" else print_text
        show(str(result))


@click.command()
@click.argument("kind", type=click.Choice(["states", "tads", "emissions"]))
@click.argument("file")
@click.option("-o", "--output", default="-", metavar="FILE", help="The file to write. Default: the screen.")
@takes("printing", Quiet)
@takes("reading", ReadOptions)
@takes("options", ConvertOptions)
@debug
def convert(
    kind: Literal["states", "tads", "emissions"],
    file: str,
    output: str,
    printing: Quiet,
    reading: ReadOptions,
    options: ConvertOptions,
) -> None:
    """Show how FILE is read, and write it as clean BED (emissions: as a table)."""
    if options.gap_label is not None and kind != "states":
        raise UsageError("--gap-label is for states")
    inputs = [] if kind == "emissions" else read_ahead(kind, [(file, reading)], options.thread_count)
    from segcompare.api.conversion import converted_annotation, converted_emissions

    copy = converted_annotation(kind, inputs[0], options) if inputs else converted_emissions(file, reading)
    if output == "-":
        to_stdout(copy.writer)
    else:
        publish({Path(output): copy.writer}, copy.input_paths)
    if not printing.quiet:
        say(f"{copy.origin.file}: format {copy.origin.format}; {copy.description}")
        say_all(copy.origin.notes, copy.origin.warnings)


@click.command()
@click.argument("config")
@takes("printing", Printing)
@takes("options", BuildOptions)
@debug
def chromcompare(config: str, printing: Printing, options: BuildOptions) -> None:
    """Run a ChromCompare configuration, and write that tool's files."""
    from segcompare.api.chromcompare import run_chromcompare

    printing.show(run_chromcompare(config, build_check=options.build_check, threads=options.threads))


@click.command()
@takes("output", Output)
@takes("options", ThreadOptions)
@debug
def demo(output: Output, options: ThreadOptions) -> None:
    """Run both methods on the packaged examples.

    With -o DIR, the results go to DIR/states and DIR/tads, and the inputs to DIR/data.
    """
    examples = Path(str(files("segcompare") / "examples"))
    copies = {}
    if output.output:
        inputs = [file for file in examples.rglob("*") if file.is_file()]
        copies = {Path(output.output, "data", file.relative_to(examples)): file.read_bytes() for file in inputs}
    for path, content in copies.items():
        if path.exists() and path.read_bytes() != content:
            raise foreign_file(path)
    _into(output, "states").check(state_files(StateOptions()))
    _into(output, "tads").check(tad_files(TadOptions()))
    from segcompare.api.states import compare_states
    from segcompare.api.tads import compare_tads
    from segcompare.io.writers import of_bytes

    of_states = compare_states(
        examples / "GM12878_8_segments.bed.gz",
        examples / "K562_10_segments.bed.gz",
        emissions_a=examples / "emissions_8.txt",
        emissions_b=examples / "emissions_10.txt",
        names=("GM12878", "K562"),
        threads=options.threads,
    )
    of_tads = compare_tads(
        examples / "simulated_control.bed", examples / "simulated_treated.bed", threads=options.threads
    )
    quiet = output.quiet or output.json
    for name, introduction, result in (("states", _DEMO_STATES, of_states), ("tads", _DEMO_TADS, of_tads)):
        if not quiet:
            print_text(introduction)
        _into(output, name).including(Printing(quiet=quiet)).deliver(result)
    publish({path: of_bytes(content) for path, content in copies.items()}, ())
    if output.json:
        print_json({"states": of_states.summary, "tads": of_tads.summary})


def _into(output: Output, subfolder: str) -> Output:
    within = copy(output)
    if output.output:
        within.output = Path(output.output, subfolder)
    return within
