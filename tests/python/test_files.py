"""Results as tables, and models."""

import dataclasses
import io

import numpy as np
import pandas as pd
import podium
import pytest
from podium import _core

RUN = "run -w jacobi:n=256,steps=8 -m medium --simulate --rounds 3 -o out.h5"


def test_the_table_is_that_of_the_export(program, tmp_path):
    program(f"{RUN} -s eft -s static")
    text = program("export out.h5 --format csv").stdout
    exported = pd.read_csv(io.StringIO(text))
    table = podium.load(tmp_path / "out.h5")
    assert set(table.columns) == set(exported.columns)
    for column in ("scheduler", "round", "seed", "bytes_moved", "exact"):
        assert table[column].tolist() == exported[column].tolist()
    assert table["makespan_s"].tolist() == pytest.approx(exported["makespan_s"].tolist(), rel=1e-12)
    assert table["gpu_energy_j"].dtype == float

    devices = podium.load(tmp_path / "out.h5", "devices")
    assert devices.groupby("trial")["tasks"].sum().tolist() == table["tasks"].tolist()
    assert podium.load(tmp_path / "out.h5", "links")["trial"].empty


def test_what_is_not_a_results_file_is_named(tmp_path):
    (tmp_path / "notes.h5").write_text("words")
    for name in ("notes.h5", "absent.h5"):
        with pytest.raises(ValueError, match=name):
            podium.load(tmp_path / name)
    with pytest.raises(ValueError, match="no table 'trails'"):
        podium.load(tmp_path / "notes.h5", "trails")


def test_a_saved_copy_of_a_stock_model_runs_as_the_original(program, tmp_path):
    podium.Model.load("mapper-heavy").save(tmp_path / "net.h5")
    podium.Model.load("diffusion-heavy").save(tmp_path / "rule.h5")
    pairs = {
        "mapper:model=net.h5": "mapper:model=mapper-heavy",
        "mapper:model=rule.h5": "diffusion:model=diffusion-heavy",
    }
    program(RUN + "".join(f" -s {copy} -s {original}" for copy, original in pairs.items()))
    times = podium.load(tmp_path / "out.h5").pivot(index="round", columns="scheduler")["makespan_s"]
    for copy, original in pairs.items():
        assert times[copy].tolist() == times[original].tolist()


def test_a_bad_model_is_not_saved_and_a_good_one_is_not_lost(tmp_path):
    model = podium.Model.load("mapper-light")
    model.save(tmp_path / "model.h5")
    with pytest.raises(FileExistsError):
        model.save(tmp_path / "model.h5")
    with pytest.raises(ValueError, match="hidden_biases holds"):
        dataclasses.replace(model, hidden_biases=np.full(16, np.nan)).save(tmp_path / "nan.h5")
    with pytest.raises(ValueError, match=r"hidden_weights must have the shape \(24, 16\)"):
        dataclasses.replace(model, hidden_weights=model.hidden_weights.T)
    assert [path.name for path in tmp_path.iterdir()] == ["model.h5"]


def test_not_even_force_saves_a_model_over_results(program, tmp_path):
    program(f"{RUN} -s eft")
    model = podium.Model.load("mapper-light")
    for name, words in {"out.h5": "holds results", "m.csv": "HDF5", "no/m.h5": "no folder"}.items():
        with pytest.raises(ValueError, match=words):
            model.save(tmp_path / name, force=True)
    assert len(podium.load(tmp_path / "out.h5")) == 3


def test_a_model_of_another_policy_is_not_called_damaged():
    with pytest.raises(ValueError, match="another policy: 'aro'"):
        podium.Model.load("aro-runtime")


@pytest.mark.parametrize(("mask", "words"), [([1], "shape"), ([0, 0], "allows no device")])
def test_choosing_needs_a_sound_mask(mask, words):
    with pytest.raises(ValueError, match=words):
        podium.Model.load("mapper-light").choose(np.zeros((2, len(podium.FEATURES))), mask)


def test_a_model_of_other_features_is_refused_by_name(program, tmp_path):
    names = ["humidity" if name == "backlog" else name for name in podium.FEATURES]
    facts = {"policy": "mapper", "features": " ".join(names)}
    _core.write_model(tmp_path / "old.h5", facts, {"linear.weights": [0.0] * len(names)})
    words = "old.h5 was trained on other features: it has 'humidity', .* it lacks 'backlog'"
    with pytest.raises(ValueError, match=words):
        podium.Model.load(tmp_path / "old.h5")
    refusal = program(f"{RUN} -s mapper:model=old.h5", status=2).stderr
    assert "'humidity'" in refusal
    assert "'backlog'" in refusal


def test_the_learning_curve_is_stored():
    curve = podium.learning_curve("mapper-heavy")
    assert curve["updates"].tolist() == list(range(0, 1001, 50))
    assert 1 < curve["validated"].min() < curve["validated"][0]
    with pytest.raises(ValueError, match="no learning curve"):
        podium.learning_curve("diffusion-heavy")
