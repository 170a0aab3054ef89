"""Runs the podium program in a scratch folder. CTest says where the programs are."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest


class Podium:
    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self.started = []

    def words(self, line):
        return [self.program, *shlex.split(line)]

    def __call__(self, line, status=0, env=None, prefix=(), **options):
        done = subprocess.run(
            [*prefix, *self.words(line)],
            cwd=self.folder,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
            **options,
        )
        assert status is None or done.returncode == status, done.stderr
        return done

    def start(self, line, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        env = os.environ | (env or {})
        self.started.append(subprocess.Popen(self.words(line), cwd=self.folder, env=env, **options))
        return self.started[-1]

    def export(self, file="out.h5"):
        return json.loads(self(f"export {file} --format json").stdout)

    def listed(self, topic):
        """The names that `podium list` gives, but for the workload that no device runs."""
        return set(re.findall(r"^([a-z][\w-]*) ", self(f"list {topic}").stdout, re.M)) - {"mix"}

    def trials(self, file="out.h5"):
        return self.export(file)["trials"]

    def comparisons(self, arguments="out.h5"):
        return json.loads(self(f"compare {arguments} --format json").stdout)["comparisons"]


def runner(variable, folder):
    podium = Podium(os.environ[variable], folder)
    yield podium
    for process in podium.started:
        process.kill()
        process.wait()


@pytest.fixture
def podium(tmp_path):
    yield from runner("PODIUM", tmp_path)


@pytest.fixture
def faulty(tmp_path):
    yield from runner("FAULTY_PODIUM", tmp_path)


@pytest.fixture
def emulated(tmp_path):
    if "EMULATED_PODIUM" not in os.environ:
        pytest.skip("this build has no CUDA toolkit")
    yield from runner("EMULATED_PODIUM", tmp_path)


def reference(name):
    path = Path(os.environ["PODIUM_DATA"]).resolve() / name
    if not path.exists():
        pytest.skip(f"reference data is absent: {path}")
    return path


@pytest.fixture
def md_data():
    return reference("md")
