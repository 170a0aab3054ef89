"""The TorchRL environment and the example. These need the `torch` extra."""

import gc
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import podium
import pytest
import torch
from podium.torchrl import BatchedMappingEnv, Scorer
from tensordict.nn import TensorDictModule
from torchrl.envs.utils import check_env_specs

EXAMPLE = Path(__file__).parents[2] / "examples/torchrl_ppo.py"
SMALL = "jacobi:n=256,steps=2"


@pytest.mark.parametrize("size", [1, 5])
def test_torchrl_accepts_it(size):
    check_env_specs(BatchedMappingEnv(SMALL, size=size))


@pytest.mark.parametrize("workload", [SMALL, "md:cells=8,steps=2", "bfs:scale=10"])
def test_episodes_in_a_batch_do_not_disturb_each_other(workload):
    def first_rewards(size):
        def choose(features):
            return torch.cat([features[:1, :, 1].argmin(-1), torch.randint(4, (size - 1,))])

        policy = TensorDictModule(choose, ["features"], ["action"])

        env = BatchedMappingEnv(workload, size=size)
        env.set_seed(3)
        return env.rollout(10_000, policy)["next", "reward"][0].tolist()

    assert first_rewards(4) == first_rewards(1)


def test_a_batch_that_is_split_among_threads_steps_as_a_small_one():
    def run(size):
        env = BatchedMappingEnv(SMALL, size=size)
        env.set_seed(3)
        policy = TensorDictModule(lambda rows: rows[..., 1].argmin(-1), ["features"], ["action"])
        return env.rollout(10_000, policy)["next"]

    split, whole = run(129), run(127)
    for key in ("features", "state", "reward", "done"):
        assert torch.equal(split[key][:127], whole[key])
    assert split["done"][:, -1].all()


def test_a_split_batch_records_a_workload_that_writes_files(tmp_path):
    for _ in range(8):
        BatchedMappingEnv(f"navier-stokes:n=16,re=1,save={tmp_path}/f.pvti", size=128).reset()
    assert (tmp_path / "f.pvti").exists()


def test_a_split_batch_goes_on_in_a_forked_process():
    env = BatchedMappingEnv(SMALL, size=128)
    action = env.reset().select().set("action", torch.zeros(128, dtype=torch.int64))
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.alarm(60)
            torch.set_num_threads(1)  # OpenMP's threads are not forked either.
            rewards = env.step(action)["next", "reward"].numpy().tobytes()
            del env
            gc.collect()
            os.write(writer, rewards)
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        assert pipe.read() == env.step(action)["next", "reward"].numpy().tobytes()
    os.waitpid(child, 0)


def test_episodes_that_end_begin_again():
    steps = BatchedMappingEnv(SMALL, size=3).rollout(300, break_when_any_done=False)
    assert steps["next", "done"][0, :, 0].nonzero().flatten().tolist() == [127, 255]
    assert steps["features"][:, 128].abs().sum() > 0


def test_a_partial_step_leaves_the_others_so_that_all_can_run_to_their_ends():
    env = BatchedMappingEnv(SMALL, size=2)
    start = env.rand_action(env.reset())
    stepped = env.step(start.clone().set("_step", torch.tensor([True, False])))["next"]
    assert torch.equal(stepped["features"][1], start["features"][1])
    assert not torch.equal(stepped["features"][0], start["features"][0])
    steps = env.rollout(
        300,
        tensordict=stepped.exclude("reward"),
        auto_reset=False,
        break_when_any_done=False,
        break_when_all_done=True,
    )
    assert steps["next", "done"][:, :, 0].int().argmax(-1).tolist() == [126, 127]


def test_an_illegal_action_moves_no_episode():
    env, twin = BatchedMappingEnv(SMALL, size=3), BatchedMappingEnv(SMALL, size=3)
    env.set_seed(1)
    twin.set_seed(1)
    start = env.reset()
    with pytest.raises(ValueError, match="environment 2: action 4 is illegal"):
        env.step(start.clone().set("action", torch.tensor([0, 1, 4])))
    legal = torch.tensor([3, 2, 1])
    stepped = env.step(start.set("action", legal))["next", "features"]
    assert torch.equal(stepped, twin.step(twin.reset().set("action", legal))["next", "features"])


def test_the_module_scores_as_the_model_does():
    model = podium.Model.load("mapper-default")
    features = torch.randn(5, 4, len(podium.FEATURES))
    scores = Scorer.from_model(model)(features).detach().numpy()
    assert scores == pytest.approx(model.scores(features.numpy()), abs=1e-4)


def test_the_example_learns_and_its_model_decides_alike_in_the_program(program, replay, tmp_path):
    command = [sys.executable, EXAMPLE, "--updates", "32", "-o", tmp_path / "model.h5"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    returns = [float(text) for text in re.findall(r"mean return (\S+)", output)]
    assert len(returns) >= 4
    assert returns[0] < 2 * returns[-1] < 0

    scorer = Scorer.from_model(podium.Model.load(tmp_path / "model.h5"))
    steps = list(replay("model.h5", "jacobi:n=1024,radius=9,steps=100", "medium"))
    features = torch.stack([torch.from_numpy(observation["features"]) for observation, _ in steps])
    assert scorer(features).argmax(-1).tolist() == [device for _, device in steps]

    program("run -w jacobi:n=256,steps=20 -s mapper:model=model.h5 -m slow-links -o live.h5")
    assert set(podium.load(tmp_path / "live.h5")["status"]) == {"ok"}
