"""The simulations behind docs/mapper.md.

  tune   sweeps each textbook policy's parameters in each regime, for suite/experiments/mapper.toml
  seeds  trains each regime's model from three seeds, and compares them on held-out trials
  carry  tries the default model on cases that it was not trained on

A ratio is the geometric mean, over paired rounds, of the other policy's makespan over the mapper's.
"""

import argparse
import json
import math
import statistics
import subprocess
import time
import tomllib
from collections import defaultdict
from itertools import product
from pathlib import Path

ROOT = Path(__file__).parents[2]
JACOBI = "jacobi:n=1024,radius=9"
LINK_RATES = {"light": 0.73, "medium": 0.37, "heavy": 0.2}  # In GB/s.
TRAINING = {
    "light": "updates=100,validation=64",
    "medium": "updates=800,validation=64",
    "heavy": "updates=1000,validation=32,finals=400",
}
TRAINING_SEEDS = (1, 2, 3)
T_FOR_SEEDS = 4.303  # 95%, for two degrees of freedom.
# Tuning, choosing the best textbook policy and testing each have rounds of their own.
TUNING_SEED, CHOOSING_SEED, CARRY_SEED, TEST_SEED = 1001, 2001, 1, 10001
TEST_ROUNDS = 600


class Study:
    def __init__(self, podium, folder):
        self.podium = podium.resolve()
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def call(self, *words):
        command = [str(word) for word in (self.podium, *words)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return done.stdout

    def logs(self, workload, machine, labels, rounds, seed):
        """For each label, the logarithm of the makespan over the lower bound in each round."""
        flags = ["--simulate", "--rounds", rounds, "--seed", seed, "--force", "-o", "study.h5"]
        self.call("run", "-w", workload, "-m", machine, *(f"-s{one}" for one in labels), *flags)
        found = defaultdict(list)
        trials = json.loads(self.call("export", "study.h5"))["trials"]
        bounds = {trial["round"]: trial["lower_bound_s"] for trial in trials}
        for trial in sorted(trials, key=lambda trial: trial["round"]):
            found[trial["scheduler"]].append(math.log(trial["makespan_s"] / bounds[trial["round"]]))
        return found

    def best_textbook(self, workload, machine, rounds, more=()):
        experiment = tomllib.loads((ROOT / "suite/experiments/mapper.toml").read_text())
        labels = [label for label in experiment["schedulers"] if isinstance(label, str)]
        found = self.logs(workload, machine, [*labels, *more], rounds, CHOOSING_SEED)
        return min(found, key=lambda label: sum(found[label]))


def figure(logs):
    return f"{math.exp(statistics.mean(logs)):.3f}"


def ratio(other, models):
    """With a 95% interval for the luck of the rounds and, given three models, of the training."""
    gains = [[theirs - ours for theirs, ours in zip(other, model, strict=True)] for model in models]
    by_round = [statistics.mean(column) for column in zip(*gains, strict=True)]
    t_for_rounds = 1.96 + 2.5 / (len(other) - 1)  # Student's, to 0.01 from ten rounds on.
    reach = t_for_rounds * statistics.stdev(by_round) / math.sqrt(len(by_round))
    if len(models) > 1:
        spread = statistics.stdev(map(statistics.mean, gains))
        reach = math.hypot(reach, T_FOR_SEEDS * spread / math.sqrt(len(models)))
    mean = statistics.mean(by_round)
    return "{:.4f} ({:.4f} to {:.4f})".format(*map(math.exp, (mean, mean - reach, mean + reach)))


def candidates(regime):
    rates = [f"{LINK_RATES[regime] * factor:.2g}" for factor in (0.25, 1, 4)]
    moves = [f"threshold={t},move_rate={r}" for t, r in product((0, 0.03, 0.1), rates)]
    return {
        "static": ["static", *(f"static:layout=cyclic,block={edge}" for edge in (1, 2, 3, 4))],
        "work-stealing": ["work-stealing", "work-stealing:order=newest"],
        "eft": [f"eft:transfer_weight={weight}" for weight in (0, 0.1, 0.3, 1, 3, 10, 100)],
        "sfc": [f"sfc:{move}" for move in moves],
        "metis": [f"metis:{move},inertia={inertia}" for move in moves for inertia in (0.25, 1, 4)],
    }


def tune(study):
    for regime in LINK_RATES:
        for labels in candidates(regime).values():
            machines = (regime, f"{regime}-unequal")
            runs = [study.logs(JACOBI, machine, labels, 8, TUNING_SEED) for machine in machines]
            best = min(labels, key=lambda label: sum(sum(run[label]) for run in runs))
            print(regime, best, *(figure(run[best]) for run in runs), flush=True)


def seeds(study):
    for regime, settings in TRAINING.items():
        training = f"mapper:teacher=diffusion-{regime},{settings}"
        machines = (regime, f"{regime}-unequal")
        for seed in TRAINING_SEEDS:
            start = time.monotonic()
            flags = [*(f"-m{machine}" for machine in machines), "--seed", seed, "--resume"]
            study.call("train", training, *flags, "-o", f"{regime}-{seed}.h5")
            print(f"{regime}, seed {seed}: {time.monotonic() - start:.0f} s now", flush=True)
        models = [f"mapper:model={regime}-{seed}.h5" for seed in TRAINING_SEEDS]
        rule = f"diffusion:model=diffusion-{regime}"
        for machine in machines:
            textbook = study.best_textbook(JACOBI, machine, 6)
            found = study.logs(JACOBI, machine, [textbook, rule, *models], TEST_ROUNDS, TEST_SEED)
            ours = [found[model] for model in models]
            print(f"{machine}: mapper", *map(figure, ours))
            for other in (textbook, rule):
                print(f"  {other} {figure(found[other])}: {ratio(found[other], ours)}", flush=True)


def carry(study):
    medium = (ROOT / "suite/machines/medium.toml").read_text()
    (study.folder / "eight.toml").write_text(medium.replace("count = 4", "count = 8"))
    for size in (64, 56, 40):  # A quarter of the tiles takes 51 MiB.
        (study.folder / f"{size}-mib.toml").write_text(f'{medium}capacity = "{size} MiB"\n')
    cases = [(JACOBI, regime + ending) for regime in LINK_RATES for ending in ("", "-unequal")]
    cases += [
        ("jacobi:n=2048,tile=128,radius=9", "medium"),
        (JACOBI, "eight.toml"),
        (JACOBI, "64-mib.toml"),
        (JACOBI, "56-mib.toml"),
        (JACOBI, "40-mib.toml"),
        (f"{JACOBI},speed=0.08", "medium"),
        *product(["md:case=droplet,cells=20,steps=60"], ["medium", "medium-unequal"]),
        *product(["navier-stokes:n=96,tile=24,steps=10"], ["medium", "medium-unequal"]),
    ]
    for workload, machine in cases:
        textbook = study.best_textbook(workload, machine, 3, ["eft", "sfc", "metis"])
        found = study.logs(workload, machine, [textbook, "diffusion", "mapper"], 20, CARRY_SEED)
        print(f"{workload} on {machine}: mapper {figure(found['mapper'])}")
        for other in (textbook, "diffusion"):
            print(f"  {other}: {ratio(found[other], [found['mapper']])}", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["tune", "seeds", "carry"])
    parser.add_argument("podium", type=Path)
    parser.add_argument("folder", type=Path, help="to work in; finished models there are kept")
    arguments = parser.parse_args()
    study = Study(arguments.podium, arguments.folder)
    {"tune": tune, "seeds": seeds, "carry": carry}[arguments.part](study)


if __name__ == "__main__":
    main()
