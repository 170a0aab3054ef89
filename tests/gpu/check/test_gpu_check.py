"""The gpu-check script: once with the real programs in the emulator, then with stand-ins."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

PASSES = "echo '[  PASSED  ] 5 tests.'"
HANGS = "trap '' TERM; sleep 60"
TOOLS = ["timeout", "date", "readlink", "mkdir", "tee", "grep", "tail", "rm", "cat", "sleep"]


class Bundle:
    """Laid out as the real one is. The PATH has none of the node's CUDA tools."""

    def __init__(self, folder):
        self.root = folder / "a bundle"
        self.logs = folder / "the logs"
        for name in ("bin", "tests/bin", "tools"):
            (self.root / name).mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("gpu-check.sh"), self.root / "gpu-check")
        for tool in TOOLS:
            (self.root / "tools" / tool).symlink_to(shutil.which(tool))

    def script(self, name, text):
        (self.root / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.root / name).chmod(0o755)

    def stand_ins(self, gpus="true", tests=PASSES, shares="true", podium="true", sanitizer=None):
        self.script("tests/bin/gpu_tests", tests)
        self.script("tests/bin/gpu_shares", f'if [ "$1" = --list ]; then {gpus}; else {shares}; fi')
        self.script("bin/podium", podium)
        if sanitizer:
            self.script("tools/compute-sanitizer", sanitizer)

    def check(self, status, **variables):
        done = subprocess.run(
            [self.root / "gpu-check", self.logs],
            env={"PATH": str(self.root / "tools"), **variables},
            capture_output=True,
            text=True,
            check=False,
        )
        assert (done.returncode, done.stderr) == (status, ""), done.stdout
        assert (self.logs / "gpu-check.log").read_text() == done.stdout
        return done.stdout


@pytest.fixture
def bundle(tmp_path):
    return Bundle(tmp_path)


@pytest.fixture
def emulated(bundle):
    (bundle.root / "bin/podium").symlink_to(os.environ["EMULATED_PODIUM"])
    (bundle.root / "tests/bin/gpu_shares").symlink_to(os.environ["GPU_SHARES"])
    (bundle.root / "tests/bin/gpu_tests").symlink_to(os.environ["GPU_TESTS"])
    return lambda status, **variables: bundle.check(
        status,
        PODIUM_TEST_CUDA_MODULE=os.environ["EMULATED_MODULE"],
        GTEST_FILTER="*.OnOneGpu/TinyStencil",  # CTest runs the rest.
        **{name: value for name, value in os.environ.items() if name.startswith("OPENBLAS")},
        **variables,
    )


def test_every_stage_runs_in_the_emulator_and_shows_no_timing(emulated, bundle):
    output = emulated(0)
    for line in ("copy of", "tf32, n=", "less waits for uploads", "taskbench.compute", "md.step"):
        assert re.search(rf"{line}.* withheld\n", output)
    assert re.search(r"comparison +ran in the emulator.*\n +atos +ran in the emulator", output)
    for log in bundle.logs.iterdir():
        assert log.name == "tests.log" or not re.search(r"%|/s\b|\d [mnu]s\b", log.read_text())


def test_with_no_gpu_it_says_why_it_cannot_run(emulated):
    output = emulated(2, CUDA_VISIBLE_DEVICES="")
    assert "no GPU to check: the NVIDIA driver finds no GPU" in output
    assert "== tests" not in output
    assert re.search("gpus +cannot run here", output)
    assert "FAILED" not in output


def test_a_cuda_error_in_one_problem_is_a_failure_and_the_rest_are_measured(emulated):
    output = emulated(1, PODIUM_EMULATOR_FAIL="cublasGemmEx:30")
    assert re.search(r"shares +FAILED", output)
    assert re.search(r"FAILED: .*multiplying two tiles(?s:.*)md.step", output)


def test_gpu_shares_measures_only_the_named_workloads():
    def shares(*workloads):
        return subprocess.run(
            [os.environ["GPU_SHARES"], *workloads],
            env=os.environ | {"PODIUM_TEST_CUDA_MODULE": os.environ["EMULATED_MODULE"]},
            capture_output=True,
            text=True,
            check=False,
        )

    done = shares("jacobi")
    assert done.returncode == 0
    assert "jacobi.sweep" in done.stdout
    assert "md.step" not in done.stdout
    refused = shares("jacobi", "jacoby")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "usage:" in refused.stderr


def test_the_sanitizers_filters_choose_tests(bundle):
    lists = f"for last; do :; done; '{os.environ['GPU_TESTS']}' --gtest_list_tests \"$last\""
    bundle.stand_ins(sanitizer=f"{lists} | grep Tiny && {PASSES}")
    assert len(re.findall(r"(mem|race|sync|init)check +passed", bundle.check(0))) == 4


@pytest.mark.parametrize(
    ("programs", "status", "line"),
    [
        ({}, 0, "sanitizers +not run"),
        ({"gpus": "exit 2"}, 2, "gpus +cannot run here"),
        ({"shares": "exit 3"}, 3, "shares +a target was MISSED"),
        ({"shares": "exit 3", "tests": "exit 1"}, 1, "tests +FAILED"),
        ({"shares": "exit 3", "podium": "exit 3"}, 1, "comparison +FAILED"),
        ({"tests": "echo '[  PASSED  ] 0 tests.'"}, 1, "tests +FAILED"),
        ({"sanitizer": f"{PASSES}; [ $2 != racecheck ]"}, 1, "racecheck +FAILED"),
    ],
)
def test_the_status_tells_a_failure_from_a_missed_target(bundle, programs, status, line):
    bundle.stand_ins(**programs)
    assert re.search(line, bundle.check(status))


@pytest.mark.parametrize(
    ("report", "status", "verdict"), [("", 0, "unfinished"), ("     at kernel()", 1, "FAILED")]
)
def test_a_slow_sanitizer_fails_only_if_it_found_something(bundle, report, status, verdict):
    slow = f"echo '========={report}'; sleep 60"
    bundle.stand_ins(sanitizer=f"if [ $2 = memcheck ]; then {slow}; else {PASSES}; fi")
    assert re.search(f"memcheck +{verdict}", bundle.check(status, GPU_CHECK_TIME_PERCENT="3"))


def test_it_ends_in_time_when_everything_hangs(bundle):
    bundle.stand_ins(tests=HANGS, shares=HANGS, podium=HANGS, sanitizer=HANGS)
    start = time.monotonic()
    output = bundle.check(1, GPU_CHECK_TIME_PERCENT="1")
    assert time.monotonic() - start < 30
    assert len(re.findall("FAILED: still running", output)) == 4
    assert re.search("initcheck +not run", output)
