"""Everything that each command prints and writes, on the small inputs in golden/inputs.

After a change that is meant to alter the output, run `UPDATE_GOLDEN=1 pytest tests/test_golden.py` and read the diff.
"""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from samples import files_under

GOLDEN = Path(__file__).parent / "golden"
TWO_MODELS = "--emissions-a emissions_4.txt --emissions-b emissions_3.txt"
TABLES = "--no-report -o out"
COMMANDS = {
    "states_two_models": f"states four.bed liver1.bed {TWO_MODELS} --changes {TABLES}",
    "states_by_position": f"states four.bed liver2.bed --margins 0,1kb --exclude exclude.bed --log-base 2 {TABLES}",
    "states_one_model": f"states liver2.bed lung2.bed --gap-label none --chrom-sizes sizes.txt --changes {TABLES}",
    "relabel": f"relabel four.bed --like liver1.bed {TWO_MODELS} -o out/named.bed --chromhmm out/reorder",
    "models_pair": f"models emissions_4.txt emissions_3.txt {TABLES}",
    "models_series": f"models emissions_4.txt emissions_3.txt emissions_2.txt --one-to-one {TABLES}",
    "tads": f"tads control1.bed treated1.bed --permutations 19 {TABLES}",
    "tads_nested": f"tads nested.bed control2.bed --permutations 0 --exclude exclude.bed --names N,C {TABLES}",
    "cohort_states": f"cohort states --samples states.tsv --gap-label none {TABLES}",
    "cohort_states_two_models": f"cohort states four.bed liver1.bed lung1.bed --rank-by four {TABLES}",
    "cohort_tads": f"cohort tads --samples tads.tsv {TABLES}",
    "convert_states": "convert states liver2.bed --gap-label none",
    "convert_tads": "convert tads nested.bed",
    "convert_emissions": "convert emissions emissions_3.txt",
    "chromcompare": "chromcompare config.txt",
    "demo": "demo",
}


def rounded(text):
    """The last digits of a float may differ between machines, and with them the fingerprint in MultiQC's rows."""
    text = re.sub(r'"[0-9a-f]{6}-(\d+ )', r'"\1', text)
    return re.sub(r"\d+\.\d{10,}(?:e-\d+)?", lambda number: f"{float(number[0]):.9g}", text)


def readable(name, content):
    """A file's text. JSON gets a line per key, in sorted order."""
    if not name.endswith(".json"):
        return content.decode()
    entries = sorted(json.loads(content).items())
    return "".join(f"{key}: {json.dumps(value, sort_keys=True)}\n" for key, value in entries)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_output_is_as_recorded(name, cli, tmp_path, monkeypatch):
    shutil.copytree(GOLDEN / "inputs", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    outcome = cli(*COMMANDS[name].split())
    assert outcome.code == 0, outcome.err

    parts = {"stdout": outcome.out, "stderr": outcome.err}
    for file, content in sorted(files_under(tmp_path / "out").items()):
        parts[file] = readable(file, content)
    transcript = rounded("".join(f"==> {title} <==\n{text}" for title, text in parts.items()))

    recorded = GOLDEN / f"{name}.txt"
    if os.environ.get("UPDATE_GOLDEN"):
        recorded.write_text(transcript, encoding="utf-8")
    assert transcript == recorded.read_text(encoding="utf-8")
