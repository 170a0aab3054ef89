"""The flows against published and exact answers. With `pytest -s` it prints the figures."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from cli.conftest import reference

Solve = Callable[[str], dict[str, Any]]


@pytest.mark.parametrize("reynolds", [100, pytest.param(1000, id="1000-long")])
def test_cavity_follows_ghia(solve: Solve, reynolds: int) -> None:
    tables = {
        (place, speed): np.genfromtxt(
            reference(f"cfd/ghia1982_{speed}.csv"), delimiter=",", names=True
        )
        for place, speed in (("y", "u"), ("x", "v"))
    }
    flow = solve(f"case=cavity,n=128,re={reynolds}")
    assert flow["settled"] == 1
    for (place, speed), table in tables.items():
        found = np.interp(table[place], flow[f"centerline_{place}"], flow[f"centerline_{speed}"])
        error = np.abs(found - table[f"{speed}_re{reynolds}"]).max()
        print(f"cavity at Re {reynolds}: {speed} is within {error:.4f} of Ghia's")
        assert error < 0.02


def test_steady_cylinder_has_the_published_drag(solve: Solve) -> None:
    published = json.loads(reference("cfd/schaefer_turek.json").read_text())["2D-1"][
        "high_precision"
    ]
    flow = solve("case=cylinder,re=20")
    print(f"cylinder at Re 20: drag {flow['drag']:.4f}, lift {flow['lift']:.5f}")
    assert flow["settled"] == 1
    assert flow["drag"] == pytest.approx(published["drag"], rel=0.015)
    assert flow["lift"] == pytest.approx(published["lift"], rel=0.1)
    assert flow["strouhal"] == 0


def test_long_cylinder_sheds_at_the_published_rate(solve: Solve) -> None:
    published = json.loads(reference("cfd/schaefer_turek.json").read_text())["2D-2"]
    flow = solve("case=cylinder,re=100")
    print("cylinder at Re 100:", {name: flow[name] for name in ("strouhal", "drag", "lift")})
    assert flow["settled"] == 1
    low, high = published["intervals_1996"]["strouhal"]
    assert low <= flow["strouhal"] <= high
    finest = published["featflow_2014_finest_second_hand"]
    assert flow["drag"] == pytest.approx(finest["max_drag"], rel=0.04)
    assert flow["lift"] == pytest.approx(finest["max_lift"], rel=0.06)


def test_steady_forces_do_not_swing_from_step_to_step(solve: Solve) -> None:
    even, odd = (solve(f"n=16,re=20,tile=16,steps={steps}") for steps in (2400, 2401))
    assert even["settled"] == 1
    for force in ("drag", "lift", "side_force"):
        assert odd[force] == pytest.approx(even[force], rel=1e-4)


def test_plane_vortex_converges_at_second_order(solve: Solve) -> None:
    # The speed falls with the cell's size, since compressibility's error goes with its square.
    flows = [
        solve(f"case=taylor-green,dimensions=2,re=10,time=2,n={n},speed={1.6 / n}")
        for n in (16, 32, 64, 128)
    ]
    errors = np.array([flow["relative_error"] for flow in flows])
    orders = np.log2(errors[:-1] / errors[1:])
    print(f"plane vortex: errors {errors}, orders {orders}")
    assert orders == pytest.approx(2, abs=0.15)
    assert flows[-1]["energy"] == pytest.approx(np.exp(-4 * flows[-1]["time"] / 10) / 4, rel=1e-3)


@pytest.mark.parametrize("size", ["", pytest.param(",n=128", id="128-long")])
def test_vortex_in_space_follows_the_spectral_energy(solve: Solve, size: str) -> None:
    times, energies = np.loadtxt(reference("cfd/tgv_spectral_Re1600_512.gdiag"), usecols=(0, 1)).T
    flow = solve(f"case=taylor-green,re=1600,time=4{size}")
    expected = np.interp(flow["history_time"], times, energies)
    error = np.abs(flow["history_energy"] / expected - 1).max()
    lost = (energies[0] - flow["energy"]) / (energies[0] - expected[-1])
    print(f"vortex in space{size}: within {error:.3%}; it loses {lost:.3f} of what it should")
    assert len(expected) > 20
    assert flow["history_time"][-1] == pytest.approx(4, abs=0.01)
    assert error < 0.02
    # Only 3% of the energy is gone by then, so the line above says little about the viscosity.
    assert lost == pytest.approx(1, abs=0.15)
