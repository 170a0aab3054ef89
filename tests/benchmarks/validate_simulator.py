"""Holds the simulator to live runs: calibrates each workload at one size, and predicts another.

Prints the tables of docs/calibration.md. The exit status is 1 if the median error on a machine is
above 10%, or if the simulator reverses an order that the live rounds decided.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MACHINES = ["cpu:2", "fast-slow"]
# Calibration never sees eager or sfc.
SCHEDULERS = ["round-robin", "eager", "work-stealing", "static", "eft", "sfc"]
# What both sizes share, the size to calibrate at, and the one to predict, which has 2 to 3.4 times
# the tasks. The model holds for one size of tile.
SIZES = {
    "matmul": ("tile=384", "n=1152", "n=1536"),
    "cholesky": ("tile=224", "n=1792", "n=2688"),
    "conv": ("steps=2", "batch=8,shards=4", "batch=16,shards=8"),
    "cnn": ("steps=4", "batch=96,shards=6", "batch=192,shards=12"),
    "md": ("tile=10,steps=10", "cells=18", "cells=24"),
    "navier-stokes": ("tile=24,steps=6", "n=72", "n=96"),
    "jacobi": ("tile=96,steps=6", "n=1152", "n=1728"),
    "bfs": ("graph=kron", "scale=17,parts=4", "scale=18,parts=8"),
    "pagerank": ("tolerance=1e-6", "scale=16,parts=4", "scale=17,parts=8"),
    "taskbench": ("iterations=2000,steps=200", "width=12", "width=24"),
}
# A shared host's speed wanders within seconds, so calibration and live rounds take turns. A turn
# has one live round: those of one launch share a warm-up and the host's state, and a verdict needs
# rounds that are independent.
TURNS = 15
# In each turn. Enough that the model decides an order, and not the luck of its noise.
SIMULATED_ROUNDS = 40
MOST_ERROR = 0.10

Row = dict[str, Any]


@dataclass
class Pair:
    """Two schedulers whose live verdict is decided, with the first's speed-ups over the second."""

    label: str
    live: float
    simulated: float
    earlier: float | None  # Live, in another run of this script.

    def agrees(self) -> bool:
        return self.simulated > 1


@dataclass
class Case:
    workload: str
    machine: str
    # By scheduler: the median over the turns of the simulated makespan over the live one, less 1.
    errors: list[float]
    # For each turn and scheduler, against the live median of the other turns: the error of that
    # turn's calibration alone, and of its live round.
    lone_errors: list[float]
    live_errors: list[float]
    pairs: list[Pair]


def podium(program: Path, *words: object) -> str:
    done = subprocess.run([program, *map(str, words)], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"podium {' '.join(map(str, words))} failed:\n{done.stderr}")
    return done.stdout


def comparisons(program: Path, files: list[Path], baseline: str) -> dict[str, Row]:
    text = podium(program, "compare", *files, "--baseline", baseline, "--format", "json")
    return {row["scheduler"]: row for row in json.loads(text)["comparisons"]}


def medians(rows: dict[str, Row]) -> dict[str, float]:
    return {s: row["median"] for s, row in rows.items()}


def take_turn(program: Path, stem: str, workload: str, machine: str, turn: int) -> list[Path]:
    """The live and the simulated results."""
    shared, *sizes = SIZES[workload]
    small, large = (f"{workload}:{shared},{size}" for size in sizes)
    model, live, simulated = (Path(stem + end) for end in [".toml", "-live.h5", "-simulated.h5"])
    podium(program, "calibrate", "-w", small, "-m", machine, "--rounds", 2, "-o", model, "--force")
    run = ["run", "-w", large, *(f"-s{s}" for s in SCHEDULERS), "--force"]
    run += ["--seed", str(1 + turn * SIMULATED_ROUNDS)]
    podium(program, *run, "--rounds", 1, "-m", machine, "-o", live)
    podium(program, *run, "--rounds", SIMULATED_ROUNDS, "-m", model, "--simulate", "-o", simulated)
    return [live, simulated]


def live_comparisons(program: Path, stem: Path) -> dict[str, dict[str, Row]]:
    """By baseline, over all turns."""
    files = [Path(f"{stem}-{turn}-live.h5") for turn in range(TURNS)]
    return {s: comparisons(program, files, s) for s in SCHEDULERS}


def run_case(
    program: Path, folder: Path, workload: str, machine: str, earlier: Path | None
) -> Case:
    print(f"{workload} on {machine}", file=sys.stderr)
    stem = folder / f"{workload}-{machine.replace(':', '')}"
    before = live_comparisons(program, earlier / stem.name) if earlier else None
    turns = [take_turn(program, f"{stem}-{k}", workload, machine, k) for k in range(TURNS)]

    live = live_comparisons(program, stem)
    # Each turn has a machine file of its own, so these cannot be pooled.
    simulated = {s: [comparisons(program, [files[1]], s) for files in turns] for s in SCHEDULERS}
    seen = [medians(comparisons(program, [files[0]], SCHEDULERS[0])) for files in turns]
    told = [medians(rows) for rows in simulated[SCHEDULERS[0]]]

    def error(scheduler: str) -> float:
        ratios = (a[scheduler] / b[scheduler] for a, b in zip(told, seen, strict=True))
        return statistics.median(ratios) - 1

    def against_other_turns(turns: list[dict[str, float]]) -> list[float]:
        return [
            own[s] / statistics.median(other[s] for other in seen[:k] + seen[k + 1 :]) - 1
            for k, own in enumerate(turns)
            for s in SCHEDULERS
        ]

    def pair(one: str, other: str) -> Pair:
        foreseen = statistics.geometric_mean(turn[one]["speedup"] for turn in simulated[other])
        then = before[other][one]["speedup"] if before else None
        return Pair(f"{one} over {other}", live[other][one]["speedup"], foreseen, then)

    return Case(
        workload,
        machine,
        errors=[error(s) for s in SCHEDULERS],
        lone_errors=against_other_turns(told),
        live_errors=against_other_turns(seen),
        pairs=[
            pair(one, other)
            for one, other in itertools.permutations(SCHEDULERS, 2)
            if live[other][one]["verdict"] == "faster" or live[one][other]["verdict"] == "slower"
        ],
    )


def print_table(*rows: list[str]) -> None:
    for cells in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("| " + " | ".join(cells) + " |")
    print()


def agreement(pairs: list[Pair]) -> str:
    return f"{sum(pair.agrees() for pair in pairs)} of {len(pairs)}"


def median_error(cases: list[Case]) -> float:
    return statistics.median(abs(error) for case in cases for error in case.errors)


def summary(machine: str, cases: list[Case]) -> list[str]:
    worst = max(abs(error) for case in cases for error in case.errors)
    pairs = [pair for case in cases for pair in case.pairs]
    large = [pair for pair in pairs if pair.live > 1 + MOST_ERROR]
    lone = statistics.median(abs(error) for case in cases for error in case.lone_errors)
    live = statistics.median(abs(error) for case in cases for error in case.live_errors)
    figures = [f"{median_error(cases):.1%}", f"{worst:.0%}", f"{lone:.1%}", f"{live:.1%}"]
    return [machine, *figures, *map(agreement, [pairs, large])]


def report(cases: list[Case]) -> bool:
    """Whether the targets are met."""
    print_table(
        ["workload", "machine", *SCHEDULERS, "same order"],
        *(
            [
                case.workload,
                case.machine,
                *(f"{e:+.0%}" for e in case.errors),
                agreement(case.pairs),
            ]
            for case in cases
        ),
    )
    reversals = [
        [case.workload, case.machine, pair.label, f"{pair.live:.3f}", f"{pair.simulated:.3f}"]
        for case in cases
        for pair in case.pairs
        if not pair.agrees()
    ]
    if reversals:
        print_table(["workload", "machine", "speed-up of", "live", "simulated"], *reversals)
    groups = {name: [case for case in cases if case.machine == name] for name in MACHINES}
    print_table(
        [
            "machine",
            "median error",
            "worst",
            "one calibration",
            "one live round",
            "same order",
            "where the gap is over 10%",
        ],
        *itertools.starmap(summary, groups.items()),
    )
    earlier = [pair.earlier > 1 for case in cases for pair in case.pairs if pair.earlier]
    if earlier:
        print(
            f"The earlier live runs had the same order in {sum(earlier)} of {len(earlier)} pairs."
        )
    return not reversals and all(median_error(group) <= MOST_ERROR for group in groups.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("podium", type=Path)
    parser.add_argument("folder", type=Path, help="for the machine files and the results")
    parser.add_argument("-w", "--workload", action="append", choices=SIZES, help="default: all")
    parser.add_argument(
        "--earlier", type=Path, help="another run's folder, to show how well live runs agree"
    )
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    cases = [
        run_case(arguments.podium, arguments.folder, workload, machine, arguments.earlier)
        for machine in MACHINES
        for workload in arguments.workload or SIZES
    ]
    return 0 if report(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
