from os import PathLike

import numpy as np
from numpy.typing import NDArray

VERSION: str
FEATURES: tuple[str, ...]
LARGEST_FEATURE: float
STATE_SIZE: int
HIDDEN_UNITS: int

class Batch:
    def __init__(self, workload: str, machine: str, size: int, recording_seed: int, /) -> None: ...
    def device_names(self) -> list[str]: ...
    def reset(self, seeds: dict[int, int], /) -> None: ...
    def observe(
        self,
        features: NDArray[np.float32],
        allowed: NDArray[np.bool_] | NDArray[np.int8],
        state: NDArray[np.float32],
        /,
    ) -> None: ...
    def step(
        self,
        actions: NDArray[np.int64],
        moving: NDArray[np.bool_],
        rewards: NDArray[np.float64],
        ended: NDArray[np.bool_],
        /,
    ) -> None: ...
    def info(self, which: int, /) -> dict[str, float]: ...

def training_seed(base: int, episode: int, /) -> int: ...
def results_as_json(path: str | PathLike[str], /) -> str: ...
def read_mapping_model(name: str | PathLike[str], /) -> dict[str, list[float]]: ...
def write_model(
    path: str | PathLike[str], facts: dict[str, str], arrays: dict[str, list[float]], /
) -> None: ...
