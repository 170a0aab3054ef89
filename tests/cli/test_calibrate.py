"""podium calibrate. How well its files predict is for `make validate`, on a quiet machine."""

import tomllib

import pytest

SMALL = "-w matmul:n=128,tile=32 -w jacobi:n=64,tile=16,steps=4 --rounds 1"


def test_the_file_describes_the_machine_and_serves_live_and_simulated(podium, tmp_path):
    podium(f"calibrate {SMALL} -m fast-slow -o m.toml")
    model = tomllib.loads((tmp_path / "m.toml").read_text())
    assert model["basis"] == "calibrated"
    fast, slow = model["device"]
    assert (fast["name"], slow["slowdown"], slow["link_rate"]) == ("fast", 3, "8 GB/s")
    assert {kind.partition(".")[0] for kind in fast["kinds"]} == {"matmul", "jacobi"}
    # Which of the two holds depends on the processor.
    assert ("shared_cache" in fast) != ("no shared cache" in (tmp_path / "m.toml").read_text())

    run = "run -w jacobi:n=96,tile=16,steps=4 -w md:cells=4,steps=2 -s eft --rounds 1 --force"
    notes = podium(f"{run} -m m.toml --simulate -o out.h5").stderr
    assert "lists no times for md." in notes
    assert "jacobi.sweep" not in notes
    assert {(t["mode"], t["status"]) for t in podium.trials()} == {("simulated", "ok")}
    podium(f"{run} -m m.toml -o out.h5")
    assert {(t["mode"], t["status"]) for t in podium.trials()} == {("emulated", "ok")}
    assert "the same machine" in podium(f"{run} -m m.toml -m fast-slow", status=2).stderr


def test_only_a_core_with_a_private_memory_is_given_a_price_for_copies(podium, tmp_path):
    (tmp_path / "mixed.toml").write_text("[[device]]\n[[device]]\nmemory = 'private'")
    podium(f"calibrate {SMALL} -m mixed.toml -o m.toml")
    devices = tomllib.loads((tmp_path / "m.toml").read_text())["device"]
    assert [bool({"copy_cost", "copy_rate"} & set(device)) for device in devices] == [False, True]
    podium("run -w jacobi:n=96,tile=16,steps=4 -s eft -m m.toml --simulate")


def test_a_gpu_can_be_simulated_once_it_has_been_calibrated(emulated, tmp_path):
    run = "run -w matmul:n=64,tile=16 -s eft --rounds 1 --simulate -o out.h5"
    assert "calibrate" in emulated(f"{run} -m cuda:2", status=2).stderr
    done = emulated("calibrate -w matmul:n=64,tile=16 --rounds 1 -m cuda:2 -o m.toml")
    assert "shared cache" not in done.stderr
    cards = tomllib.loads((tmp_path / "m.toml").read_text())["device"]
    assert [(card["type"], card["gpu"]) for card in cards] == [("cuda", 0), ("cuda", 1)]
    emulated(f"{run} -m m.toml")
    (trial,) = emulated.trials()
    assert trial["status"] == "ok"
    assert trial["bytes_moved"] >= 2 * 64 * 64 * 4


def test_an_existing_file_is_replaced_only_with_force_and_only_by_a_good_run(faulty, tmp_path):
    file = tmp_path / "m.toml"
    file.write_text("# mine")
    assert "--force" in faulty(f"calibrate {SMALL} -m cpu:1 -o m.toml", status=2).stderr
    wrong = faulty("calibrate -w careless:n=64 -m cpu:1 -o m.toml --force", status=1)
    assert "nothing was written" in wrong.stderr
    assert file.read_text() == "# mine"
    faulty(f"calibrate {SMALL} -m cpu:1 -o m.toml --force")
    assert "[[device]]" in file.read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["m.toml"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-m 4xa100 -o m.toml", "nothing to measure"),
        ("-m identical:2 -o m.toml", "only in the simulator"),
        ("-m cpu:1 -o m.h5", ".toml"),
        ("-m cpu:1 -o absent/m.toml", "cannot write"),
        ("-m cpu:1 -w matmull -o m.toml", "did you mean 'matmul'"),
        ("-m cpu:1 --rounds 0 -o m.toml", "rounds"),
    ],
)
def test_bad_input(podium, tmp_path, line, message):
    assert message in podium(f"calibrate {line}", status=2).stderr
    assert not list(tmp_path.iterdir())
