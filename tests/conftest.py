import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from segcompare.cli.main import run

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capfd):
    """Run the command in this process."""

    def call(*arguments):
        code = run([str(argument) for argument in arguments])
        outcome = Outcome(code, *capfd.readouterr())
        assert "a fault in segcompare" not in outcome.err
        return outcome

    return call


@pytest.fixture
def write(tmp_path):
    """Write bytes, text or rows to a file."""

    def to_file(content, name="input.bed"):
        if not isinstance(content, str | bytes):
            content = "".join("\t".join(map(str, row)) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return to_file


@pytest.fixture(scope="session")
def data():
    folder = Path(__file__).parents[2] / "shared/data"
    if not folder.is_dir():
        pytest.skip("no ../shared/data")
    return folder
