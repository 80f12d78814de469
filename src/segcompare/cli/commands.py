"""The commands on one or two inputs. Each imports the library only once it runs."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import click

from segcompare.cli.flags import PER_SIDE_HELP, debug, takes, takes_reading_by_side
from segcompare.cli.show import Output, print_json, print_text, say, say_all, to_stdout
from segcompare.core.options import (
    CommonOptions,
    MatchOptions,
    ModelOptions,
    ReadOptions,
    RelabelOptions,
    StateOptions,
    TadOptions,
)
from segcompare.core.threads import in_background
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
@takes(Output)
@takes(StateOptions)
@takes_reading_by_side
@debug
def states(**given: Any) -> None:
    """Which chromatin state of A is which state of B?"""
    output = Output(given).checked()
    from segcompare.api.states import run_states

    if output.output and output.report and CommonOptions(given).thread_count > 1:
        in_background(_load_templates)
    output.deliver(run_states(given))


def _load_templates() -> None:
    from segcompare.report.page import compile_templates

    compile_templates()


@click.command(epilog=PER_SIDE_HELP)
@click.argument("a")
@click.argument("b")
@takes(Output)
@takes(TadOptions)
@takes_reading_by_side
@debug
def tads(**given: Any) -> None:
    """How alike are two TAD sets, and where do they differ?"""
    output = Output(given).checked()
    from segcompare.api.tads import run_tads

    output.deliver(run_tads(given))


@click.command()
@click.argument("reference")
@click.argument("others", nargs=-1, required=True)
@takes(Output)
@takes(ModelOptions)
@debug
def models(reference: str, others: tuple[str, ...], **given: Any) -> None:
    """How many states, and which ones persist, split or vanish?

    Compares the emissions of a REFERENCE model with those of one other, or of a series of state counts or seeds.
    From ChromHMM's model files (model_N.txt), it recommends a size and a seed.
    """
    output = Output(given).checked()
    from segcompare.api.models import run_models

    output.deliver(run_models([reference, *others], given))


@click.command(epilog=PER_SIDE_HELP)
@click.argument("a")
@click.option(
    "--like",
    metavar="B",
    help="The reference, whose names to take: a segmentation or, with --emissions-a alone, emissions.",
)
@click.option("-o", "--output", default="-", metavar="OUT.bed", help="The BED9 file to write. Default: the screen.")
@click.option("--chromhmm", metavar="DIR", help="Also write the files for ChromHMM's Reorder and MakeBrowserFiles.")
@takes(Output, "json", "quiet")
@takes(RelabelOptions)
@takes_reading_by_side
@debug
def relabel(output: str, chromhmm: str | None, json: bool, quiet: bool, **given: Any) -> None:
    """Write A's segments under the state names and colours of B."""
    if output == "-" and (chromhmm or json):
        raise UsageError("--chromhmm and --json need -o OUT.bed")
    from segcompare.api.relabelling import run_relabel

    result = run_relabel(given)
    if output == "-":
        to_stdout(result.bed_writer())
    else:
        result.write(output, chromhmm=chromhmm)
    if not quiet:
        say_all(result.comparison.notes, result.comparison.warnings)
    if json:
        print_json(result.comparison.summary | {"command": "relabel", "mapping": result.mapping})
    elif not quiet:
        show = say if output == "-" else print_text
        show(str(result))


@click.command()
@click.argument("kind", type=click.Choice(["states", "tads", "emissions"]))
@click.argument("file")
@click.option("-o", "--output", default="-", metavar="FILE", help="The file to write. Default: the screen.")
@takes(Output, "quiet")
@takes(ReadOptions)
@takes(MatchOptions, "gap_label", "chrom_sizes", "chrom_aliases", "threads")
@debug
def convert(kind: str, file: str, output: str, quiet: bool, **given: Any) -> None:
    """Show how FILE is read, and write it as clean BED (emissions: as a table)."""
    from segcompare.api.conversion import converted
    from segcompare.io.writers import bed, tsv

    read, input_paths = converted(kind, file, given)
    writer = tsv(read.to_frame()) if kind == "emissions" else bed(read.to_frame())
    if output == "-":
        to_stdout(writer)
    else:
        publish({Path(output): writer}, input_paths)
    if not quiet:
        say(f"{read.origin.file}: format {read.origin.format}; {read.describe()}")
        say_all(read.origin.notes, read.origin.warnings)


@click.command()
@click.argument("config")
@takes(Output, "json", "quiet")
@takes(CommonOptions, "build_check", "threads")
@debug
def chromcompare(config: str, build_check: bool, threads: str | None, **given: Any) -> None:
    """Run a ChromCompare configuration, and write that tool's files."""
    from segcompare.api.chromcompare import run_chromcompare

    Output(given).deliver(run_chromcompare(config, build_check=build_check, threads=threads))


@click.command()
@takes(Output)
@takes(CommonOptions, "threads")
@debug
def demo(threads: str | None, **given: Any) -> None:
    """Run both methods on the packaged examples.

    With -o DIR, the results go to DIR/states and DIR/tads, and the inputs to DIR/data.
    """
    output = Output(given)
    examples = Path(str(files("segcompare") / "examples"))
    copies = {}
    if output.output:
        inputs = [file for file in examples.rglob("*") if file.is_file()]
        copies = {Path(output.output, "data", file.relative_to(examples)): file.read_bytes() for file in inputs}
    for path, content in copies.items():
        if path.exists() and path.read_bytes() != content:
            raise foreign_file(path)
    quiet = output.quiet or output.json
    outputs = {
        name: Output(
            given | {"output": output.output and Path(output.output, name), "quiet": quiet, "json": False}
        ).checked()
        for name in ("states", "tads")
    }
    from segcompare.api.states import compare_states
    from segcompare.api.tads import compare_tads
    from segcompare.io.writers import of_bytes

    of_states = compare_states(
        examples / "GM12878_8_segments.bed.gz",
        examples / "K562_10_segments.bed.gz",
        emissions_a=examples / "emissions_8.txt",
        emissions_b=examples / "emissions_10.txt",
        names=("GM12878", "K562"),
        threads=threads,
    )
    of_tads = compare_tads(examples / "simulated_control.bed", examples / "simulated_treated.bed", threads=threads)
    for name, introduction, result in (("states", _DEMO_STATES, of_states), ("tads", _DEMO_TADS, of_tads)):
        if not quiet:
            print_text(introduction)
        outputs[name].deliver(result)
    publish({path: of_bytes(content) for path, content in copies.items()}, ())
    if output.json:
        print_json({"states": of_states.summary, "tads": of_tads.summary})
