"""The simulator as a batched TorchRL environment, and `mapper`'s network as a PyTorch module."""

from os import PathLike
from typing import Self

import numpy as np
from numpy.typing import NDArray

from podium import _core
from podium._environment import DEFAULT_MACHINE, DEFAULT_WORKLOAD, make_batch
from podium._model import Model

try:
    import torch
    from tensordict import TensorDict, TensorDictBase
    from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
    from torchrl.envs import EnvBase
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"podium.torchrl needs {error.name}: in Podium's folder, run pip install '.[torch]'",
        name=error.name,
    ) from error

__all__ = ["BatchedMappingEnv", "Scorer"]


class BatchedMappingEnv(EnvBase):
    """`size` episodes of `podium.MappingEnv`, which take each step in one call to C++.

    The keys are `features`, `action_mask`, `state`, `action`, `reward`, `done` and `terminated`.
    An illegal action raises ValueError before any episode has moved.
    """

    def __init__(
        self,
        workload: str = DEFAULT_WORKLOAD,
        machine: str | PathLike[str] = DEFAULT_MACHINE,
        size: int = 256,
        *,
        recording_seed: int = 1,
    ) -> None:
        if size < 1:
            raise ValueError(f"size must be 1 or more, not {size}")
        batch = make_batch(workload, machine, size, recording_seed)
        super().__init__(device="cpu", batch_size=(size,))
        self._batch = batch
        self.device_names: tuple[str, ...] = tuple(batch.device_names())
        devices = len(self.device_names)
        limit = _core.LARGEST_FEATURE
        self.observation_spec = Composite(
            features=Bounded(-limit, limit, (size, devices, len(_core.FEATURES))),
            action_mask=Binary(devices, (size, devices), dtype=torch.bool),
            state=Bounded(-limit, limit, (size, _core.STATE_SIZE)),
            shape=(size,),
        )
        self.action_spec = Categorical(devices, (size,))
        self.reward_spec = Unbounded((size, 1))
        self._set_seed(None)

    def rand_action(self, tensordict: TensorDictBase | None = None) -> TensorDictBase:
        """Draws among the legal actions only."""
        if tensordict is None:
            tensordict = TensorDict(batch_size=self.batch_size)
        chances = self._observe()["action_mask"].float()
        return tensordict.set("action", torch.multinomial(chances, 1).squeeze(-1))

    def _set_seed(self, seed: int | None) -> None:
        self._base = int(np.random.default_rng(seed).integers(2**63))
        self._episodes_begun = 0

    def _reset(self, tensordict: TensorDictBase | None = None) -> TensorDictBase:
        wanted = None if tensordict is None else tensordict.get("_reset", None)
        chosen = np.flatnonzero(np.ones(self.batch_size[0]) if wanted is None else wanted.numpy())
        numbered = enumerate(chosen, self._episodes_begun)
        self._batch.reset({int(which): _core.training_seed(self._base, k) for k, which in numbered})
        self._episodes_begun += len(chosen)
        return self._result(np.zeros((self.batch_size[0], 1), np.bool_))

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        actions = tensordict["action"]
        if actions.is_floating_point() or actions.dtype == torch.bool:
            raise ValueError(f"actions must be devices' numbers, not of type {actions.dtype}")
        rewards = np.empty((self.batch_size[0], 1))
        ended = np.empty((self.batch_size[0], 1), np.bool_)
        wanted = tensordict.get("_step", None)
        moving = np.ones_like(ended) if wanted is None else np.array(wanted.cpu().numpy(), np.bool_)
        chosen = np.ascontiguousarray(actions.cpu().numpy(), np.int64)
        self._batch.step(chosen, moving, rewards, ended)
        return self._result(ended).set("reward", torch.from_numpy(rewards.astype(np.float32)))

    def _observe(self) -> dict[str, torch.Tensor]:
        size, devices = self.batch_size[0], len(self.device_names)
        features = np.empty((size, devices, len(_core.FEATURES)), np.float32)
        allowed = np.empty((size, devices), np.bool_)
        state = np.empty((size, _core.STATE_SIZE), np.float32)
        self._batch.observe(features, allowed, state)
        arrays = {"features": features, "action_mask": allowed, "state": state}
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def _result(self, ended: NDArray[np.bool_]) -> TensorDictBase:
        flags = {"done": torch.from_numpy(ended), "terminated": torch.from_numpy(ended.copy())}
        return TensorDict(self._observe() | flags, self.batch_size, device=self.device)


class Scorer(torch.nn.Module):
    """Turns `features` into a score for each device, in the form that `mapper` can run."""

    def __init__(self) -> None:
        super().__init__()
        self.linear = torch.nn.Linear(len(_core.FEATURES), 1, bias=False)
        self.hidden = torch.nn.Linear(len(_core.FEATURES), _core.HIDDEN_UNITS)
        self.output = torch.nn.Linear(_core.HIDDEN_UNITS, 1, bias=False)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return (self.linear(features) + self.output(self.hidden(features).relu())).squeeze(-1)

    def to_model(self) -> Model:
        """Returns a copy of the weights, whose `save` writes a file for `-s mapper:model=FILE`."""
        weights = {name: values.cpu().numpy() for name, values in self.state_dict().items()}
        return Model(
            linear_weights=weights["linear.weight"][0],
            hidden_weights=weights["hidden.weight"].T,
            hidden_biases=weights["hidden.bias"],
            output_weights=weights["output.weight"][0],
        )

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """Returns a module with the model's weights, to train further."""
        weights = {
            "linear.weight": model.linear_weights[np.newaxis],
            "hidden.weight": model.hidden_weights.T,
            "hidden.bias": model.hidden_biases,
            "output.weight": model.output_weights[np.newaxis],
        }
        scorer = cls()
        scorer.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
        return scorer
