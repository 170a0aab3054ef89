"""`diffusion`, `mapper` and their training. The workloads' tests check their results."""

import os
import re
from pathlib import Path

import h5py
import pytest

EXPERIMENT = Path(__file__).parents[2] / "suite/experiments/mapper.toml"
SMALL = "-w jacobi:n=512,radius=4,steps=48 -m medium -m medium-unequal"
# Far from Jacobi, which diffusion's first weights already suit, so a short training can gain.
FAR = "-w taskbench:width=16,steps=40 -m medium-unequal"
BRIEF = "mapper:search=48,updates=60,episodes=2,validation=2"


def arrays(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, item: found.update({name: item}))
        return {
            name: item[()].tolist()
            for name, item in found.items()
            if isinstance(item, h5py.Dataset) and item.dtype.kind == "f"
        }


@pytest.mark.parametrize("regime", ["medium", "heavy"])
def test_a_regimes_model_is_well_ahead_of_every_textbook_policy(podium, regime):
    podium(f"run '{EXPERIMENT}' -m {regime} --rounds 3 -o out.h5")
    rows = podium.comparisons(f"out.h5 --baseline mapper:model=mapper-{regime}")
    textbook = [row for row in rows if not row["scheduler"].startswith(("mapper", "diffusion"))]
    assert len(textbook) >= 5
    assert max(row["speedup"] for row in textbook) < 1 / 1.12


def test_ppo_improves_on_the_rule_that_it_starts_from(podium):
    podium(f"train diffusion:search=0,validation=1 {FAR} -o rule.h5")
    done = podium(f"train mapper:search=0,updates=100,episodes=4,validation=8 {FAR} -o net.h5")
    assert "update 100 of 100" in done.stderr
    schedulers = "-s diffusion:model=rule.h5 -s mapper:model=net.h5"
    podium(f"run {FAR} {schedulers} --simulate --rounds 40 -o out.h5")
    assert podium.comparisons()[-1]["verdict"] == "faster"


def test_the_finals_keep_the_teacher_or_the_last_network_whichever_wins(podium, tmp_path):
    podium(f"train diffusion:search=0,validation=1 {FAR} -o rule.h5")
    winners = set()
    for rate in (0.006, 3):  # The second ruins the network.
        training = f"mapper:teacher=rule.h5,updates=50,validation=2,finals=24,rate={rate}"
        done = podium(f"train {training} {FAR} --force -o net.h5")
        last, best = map(float, re.search(r"finals (\S+), against (\S+)", done.stderr).groups())
        schedulers = "-s diffusion:model=rule.h5 -s mapper:model=net.h5"
        podium(f"run {FAR} {schedulers} --simulate --rounds 4 --force -o out.h5")
        is_teacher = podium.comparisons()[-1]["speedup"] == 1
        assert is_teacher == (best < last)
        winners.add(is_teacher)
    assert winners == {True, False}


def test_the_finals_overturn_a_lucky_validation_and_say_so(podium, tmp_path):
    podium(f"train diffusion:search=0,validation=1 {FAR} -o rule.h5")
    training = "mapper:teacher=rule.h5,updates=100,episodes=2,validation=1,rate=0.03"
    for seed in range(1, 13):  # Which seeds are lucky depends on the processor's arithmetic.
        done = podium(f"train {training},finals=40 {FAR} --seed {seed} --force -o finals.h5")
        last, best = arrays(tmp_path / "finals.h5")["arrays/curve.finals"]
        if last < best and "at update 100" not in done.stdout:
            break
    else:
        pytest.fail("no validation was overturned")
    assert re.search(rf"the last network +{last:.4f}, kept", done.stdout)
    podium(f"train {training} {FAR} --seed {seed} -o plain.h5")
    overturned, plain = (arrays(tmp_path / name) for name in ("finals.h5", "plain.h5"))
    differing = {name for name in plain if plain[name] != overturned[name]}
    assert differing
    assert not any("curve" in name for name in differing)


def test_tuning_improves_diffusion(podium):
    podium(f"train diffusion:search=0,validation=1 {FAR} -o first.h5")
    podium(f"train diffusion:search=240,search_episodes=2,validation=8 {FAR} -o tuned.h5")
    schedulers = "-s diffusion:model=first.h5 -s diffusion:model=tuned.h5"
    podium(f"run {FAR} {schedulers} --simulate --rounds 40 -o out.h5")
    assert podium.comparisons()[-1]["verdict"] == "faster"


def test_with_no_updates_the_mapper_decides_as_its_teacher(podium):
    training = "mapper:teacher=diffusion-heavy,updates=0,episodes=2,validation=2"
    podium(f"train {training} {SMALL} -o pupil.h5")
    schedulers = "-s diffusion:model=diffusion-heavy -s mapper:model=pupil.h5 -s diffusion"
    podium(f"run -w jacobi:n=512,radius=4,steps=48 -m heavy {schedulers} --simulate -o out.h5")
    makespans = {}
    for trial in podium.trials():
        makespans.setdefault(trial["scheduler"], []).append(trial["makespan_s"])
    assert makespans["mapper:model=pupil.h5"] == makespans["diffusion:model=diffusion-heavy"]
    assert makespans["mapper:model=pupil.h5"] != makespans["diffusion"]


def test_a_search_too_small_for_a_generation_makes_one(podium):
    done = podium(f"train diffusion:search=5,validation=1 {SMALL} -o rule.h5")
    assert "48 sets of weights tried" in done.stderr


def test_the_model_depends_on_the_seed_and_not_on_cores_or_interruptions(podium, tmp_path):
    podium(f"train {BRIEF} {SMALL} -o whole.h5")
    whole = arrays(tmp_path / "whole.h5")
    assert any("hidden.weights" in name for name in whole)

    one_core = {min(os.sched_getaffinity(0))}
    process = podium.start(
        f"train {BRIEF} {SMALL} -o parts.h5", preexec_fn=lambda: os.sched_setaffinity(0, one_core)
    )
    for line in process.stderr:
        if "imitated" in line:
            break
    process.kill()
    process.wait()
    assert (tmp_path / "parts.h5.checkpoint").exists()
    assert "diffusion," not in podium(f"train {BRIEF} {SMALL} -o parts.h5 --resume").stderr
    assert arrays(tmp_path / "parts.h5") == whole

    podium(f"train {BRIEF} {SMALL} --seed 2 -o other.h5")
    assert arrays(tmp_path / "other.h5") != whole


def test_a_model_trained_in_simulation_runs_live(podium):
    podium(f"train {BRIEF} {SMALL} -o model.h5")
    schedulers = "-s eft -s mapper:model=model.h5"
    podium(f"run -w jacobi:n=256,steps=40 {schedulers} -m slow-links --rounds 1 -o out.h5")
    eft, mapper = podium.trials()
    assert (eft["status"], mapper["status"], mapper["mode"]) == ("ok", "ok", "emulated")
    assert eft["digest"] == mapper["digest"]


def test_a_rate_that_diverges_keeps_the_last_good_checkpoint(podium, tmp_path):
    done = podium(f"train {BRIEF},rate=1e6 {SMALL} -o model.h5", status=1)
    assert "lower rate" in done.stderr
    assert not (tmp_path / "model.h5").exists()
    assert (tmp_path / "model.h5.checkpoint").exists()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run -w jacobi -s mapper:model=aro-runtime", "another policy: 'aro', not 'mapper'"),
        ("run -w jacobi -s diffusion:model=mapper-light", "'mapper', not 'diffusion'"),
        ("train mapper -m pipeline-8x4 -w mix -o m.h5", "pipeline"),
        ("train mapper:teacher=mapper-light -o m.h5", "'mapper', not 'diffusion'"),
        ("train mapper:lambda=2 -o m.h5", "lambda"),
        ("train diffusion:updates=3 -o m.h5", "updates"),
    ],
)
def test_refusals(podium, tmp_path, line, words):
    assert words in podium(line, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_the_default_model_does_not_overfill_a_tight_memory(podium, tmp_path):
    """A quarter of the tiles takes 51 MiB, and a memory that overflows is many times slower."""
    medium = (EXPERIMENT.parents[1] / "machines/medium.toml").read_text()
    (tmp_path / "tight.toml").write_text(medium + 'capacity = "56 MiB"\n')
    case = "-w jacobi:n=1024,radius=9 -m tight.toml --simulate --rounds 4"
    podium(f"run {case} -s static -s mapper -s diffusion -o out.h5")
    assert min(row["speedup"] for row in podium.comparisons()) > 0.75
