"""The simulator as a Gymnasium environment."""

import operator
import os
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from podium import _core

DEFAULT_WORKLOAD = "jacobi:n=1024,radius=9"
DEFAULT_MACHINE = "medium"

Observation = dict[str, NDArray[Any]]


def _checked_seed(name: str, seed: SupportsIndex) -> int:
    if not 0 <= operator.index(seed) < 2**64:
        raise ValueError(f"{name} must be from 0 to 2^64 - 1, not {seed}")
    return operator.index(seed)


def make_batch(
    workload: str, machine: str | os.PathLike[str], size: int, recording_seed: int
) -> _core.Batch:
    seed = _checked_seed("recording_seed", recording_seed)
    return _core.Batch(workload, os.fspath(machine), size, seed)


class MappingEnv(gymnasium.Env[Observation, SupportsIndex]):
    """An episode is one simulated trial, and a step gives one task to a device.

    `workload` and `machine` are written as for `podium run -w` and `-m`. The action is a device's
    number. An observation has `features` (a row for each device; see `podium.FEATURES`),
    `action_mask` (1 where the device's memory can hold the task) and `state` (the whole machine,
    for a critic). The reward is minus the capacity that stood idle until the next decision.

    A workload whose graph depends on its data is run once, with `recording_seed`, and every
    episode replays that graph.
    """

    def __init__(
        self,
        workload: str = DEFAULT_WORKLOAD,
        machine: str | os.PathLike[str] = DEFAULT_MACHINE,
        *,
        recording_seed: int = 1,
        render_mode: str | None = None,
    ) -> None:
        if render_mode is not None:
            raise ValueError(f"there is no render_mode {render_mode!r}; nothing is drawn")
        self._batch = make_batch(workload, machine, 1, recording_seed)
        self.device_names: tuple[str, ...] = tuple(self._batch.device_names())
        devices = len(self.device_names)
        limit = _core.LARGEST_FEATURE
        self.action_space = spaces.Discrete(devices)
        # Gymnasium types the samples of a Dict as spaces, though they are values.
        self.observation_space: spaces.Space[Any] = spaces.Dict(
            features=spaces.Box(-limit, limit, (devices, len(_core.FEATURES))),
            action_mask=spaces.MultiBinary(devices),
            state=spaces.Box(-limit, limit, (_core.STATE_SIZE,)),
        )
        self._moving = np.ones(1, np.bool_)
        self._reward = np.zeros(1)
        self._ended = np.zeros(1, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begins an episode with a seed that no `podium run` reaches, so its trials stay held out.

        To repeat one of those trials instead, pass its `seed` as `options={"trial_seed": seed}`.
        """
        options = options or {}
        if unknown := options.keys() - {"trial_seed"}:
            raise ValueError(f"there is no option {unknown.pop()!r}; the only one is 'trial_seed'")
        chosen = _checked_seed("trial_seed", options.get("trial_seed", 0))
        super().reset(seed=seed)
        drawn = _core.training_seed(int(self.np_random.integers(2**63)), 0)
        self._batch.reset({0: chosen if "trial_seed" in options else drawn})
        return self._observe(), self._batch.info(0)

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """An illegal action raises ValueError, and the same decision still waits."""
        try:
            actions = np.array([operator.index(action)], np.int64)
        except (TypeError, OverflowError):
            raise ValueError(f"action {action!r} is illegal: it is not a device's number") from None
        self._batch.step(actions, self._moving, self._reward, self._ended)
        reward, ended = float(self._reward[0]), bool(self._ended[0])
        return self._observe(), reward, ended, False, self._batch.info(0)

    def action_masks(self) -> NDArray[np.bool_]:
        """Returns which actions are legal now, under the name that sb3-contrib looks for."""
        return self._observe()["action_mask"].astype(np.bool_)

    def _observe(self) -> Observation:
        devices = len(self.device_names)
        features = np.empty((devices, len(_core.FEATURES)), np.float32)
        allowed = np.empty(devices, np.int8)
        state = np.empty(_core.STATE_SIZE, np.float32)
        self._batch.observe(features, allowed, state)
        return {"features": features, "action_mask": allowed, "state": state}
