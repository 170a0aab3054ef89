"""The `podium` fixture of tests/cli, and a shorter way to run graphs with it."""

import sys
from pathlib import Path

import pytest
from dag_runner import Runner

sys.path.append(str(Path(__file__).parents[2]))
from cli.conftest import emulated, podium, reference  # noqa: F401


@pytest.fixture
def dag(request: pytest.FixtureRequest) -> Runner:
    return Runner(request.getfixturevalue("podium"))


@pytest.fixture
def data() -> Path:
    return reference("sched").parent
