"""The docs run, and they name everything."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from samples import EXAMPLES

from segcompare import __version__
from segcompare.cli.main import segcompare
from segcompare.io.state_formats import STATE_FORMATS
from segcompare.io.tad_formats import TAD_FORMATS

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
TEXTS = {name: page.read_text(encoding="utf-8") for name, page in PAGES.items()}


def examples(page, language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", TEXTS[page], re.DOTALL))


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "sh")])
def test_the_examples_run(page, tmp_path):
    """The shell examples in order, then the Python ones in the folder where those end. They print what is shown."""
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = f'{examples(page, "sh")}\npython -W error -c "$0"'
    command = ["bash", "-ec", script, examples(page, "python")]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    shown = [line for line in examples(page, "output").splitlines() if line != "..."]
    assert [line for line in shown if line and line not in done.stdout.splitlines()] == []


def options_of(command):
    own = {flag for option in command.params if not getattr(option, "hidden", True) for flag in option.opts}
    return own.union(*map(options_of, getattr(command, "commands", {}).values()))


def test_every_option_and_format_is_documented():
    assert {flag for flag in options_of(segcompare) if f"`{flag}" not in TEXTS["commands.md"]} <= {"--version"}
    assert all(f"| `{format_.name}` |" in TEXTS["formats.md"] for format_ in STATE_FORMATS + TAD_FORMATS)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https)([^)#]+)#?([^)]*)\)", TEXTS[page]):
        target = PAGES[page].parent / file
        assert target.exists()
        assert not anchor or f"#-{anchor}\n" in target.read_text(encoding="utf-8").lower().replace(" ", "-")


def test_the_version_is_the_same_everywhere():
    assert f"version: {__version__}\n" in (ROOT / "CITATION.cff").read_text()
    assert f"## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text()


def test_the_reference_pages_are_up_to_date():
    for file, text in runpy.run_path(str(ROOT / "scripts/reference.py"))["pages"]().items():
        assert TEXTS[file] == text, "run scripts/reference.py"
