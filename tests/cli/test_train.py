"""`podium train`, on a small pipeline and for few updates."""

import signal

import h5py
import pytest

SHORT = "updates=200,search=12,validation=1"
TRAIN = f"train aro:{SHORT},tunings=2 -m pipeline-2x1"


def read(path):
    with h5py.File(path) as file:
        names, values = (file[f"facts/{column}"].asstr()[:] for column in ("name", "value"))
        facts = dict(zip(names, values, strict=True))
        return facts, {name: list(array) for name, array in file["arrays"].items()}


def test_it_writes_a_model_that_runs_and_that_h5py_reads(podium, tmp_path):
    done = podium(f"{TRAIN} --seed 3 -o m.h5")
    assert "update 200 of 200" in done.stderr
    assert "updates to converge" in done.stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.h5"]
    facts, arrays = read(tmp_path / "m.h5")
    assert (facts["policy"], facts["environment"], facts["shape"]) == ("aro", "pipeline", "2x1")
    assert facts["command"].endswith("--seed 3 -o m.h5")
    assert arrays["curve.updates"] == list(range(0, 201, 10))
    assert len(arrays["curve.throughput"]) == 21
    assert any(f"k={k:.4g},l=" in facts["agent"] for k in arrays["tuning.k"])
    machine = f"pipeline-2x1:{facts['hyperscore_weights']}"
    podium(f"run -m {machine} -w conv -s aro:model=m.h5 -s aro-static:model=m.h5 --rounds 1")

    assert "--resume" in podium(f"{TRAIN} --seed 3 -o m.h5", status=2).stderr
    assert podium(f"{TRAIN} --seed 3 -o m.h5 --resume").stdout == done.stdout
    assert "another training" in podium(f"{TRAIN} --seed 4 -o m.h5 --resume", status=2).stderr
    assert read(tmp_path / "m.h5") == (facts, arrays)


def test_a_stopped_training_resumes_to_the_same_model(podium, tmp_path):
    line = TRAIN.replace("updates=200", "updates=2000")
    podium(f"{line} -o straight.h5")
    process = podium.start(f"{line} -o m.h5")
    next(line for line in process.stderr if "update 100 of" in line)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 3
    assert "m.h5.checkpoint exists" in podium(f"{line} -o m.h5", status=2).stderr
    assert "update 100 of" not in podium(f"{line} -o m.h5 --resume").stderr
    assert read(tmp_path / "m.h5")[1] == read(tmp_path / "straight.h5")[1]


def test_divergence_stops_it_and_keeps_the_last_good_checkpoint(podium, tmp_path):
    done = podium(f"train aro:{SHORT},k=1,rate=1000 -m pipeline-2x1 -o m.h5", status=1)
    assert "training diverged at update" in done.stderr
    assert "kept in m.h5.checkpoint" in done.stderr
    assert not (tmp_path / "m.h5").exists()
    podium("run -m pipeline-2x1 -w mix -s aro:model=m.h5.checkpoint --rounds 1")


def test_the_papers_form_trains_with_borrowed_baselines(podium, tmp_path):
    form = "action=set,levels=6,span=32,pool=false,state=paper,reward=completed,k=1,l=0.1"
    podium(f"train aro:{SHORT},{form},dueling=false,baselines=aro-pipeline -w conv -o m.h5")
    assert form in read(tmp_path / "m.h5")[0]["agent"]
    podium("run -m pipeline-8x4 -w mix -s aro-static -s aro-static:model=m.h5 --rounds 1 -o out.h5")
    stock, borrowed = podium.trials()
    assert stock["outputs"] == borrowed["outputs"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("arrow -o m.h5", "did you mean 'aro'"),
        ("aro", "--output is required"),
        ("aro:updates=-1 -o m.h5", "updates should be"),
        ("aro --seed x -o m.h5", "seed should be"),
        ("aro -w md -o m.h5", "the pipeline model runs only"),
        ("aro -m pipeline-8x4 -m pipeline-4x2 -o m.h5", "name one machine"),
        ("aro:baselines=aro-pipeline -m pipeline-4x2 -o m.h5", "another shape"),
        ("aro -o nowhere/m.h5", "no folder"),
        ("aro -o m.json", "name a .h5 file"),
    ],
)
def test_bad_input_is_refused_before_training(podium, tmp_path, arguments, complaint):
    assert complaint in podium(f"train {arguments}", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_results_never_take_a_models_place(podium, tmp_path):
    podium(f"{TRAIN} -o m.h5")
    model = (tmp_path / "m.h5").read_bytes()
    run = "run -w taskbench:width=2,steps=3 -s eager -m cpu:1 --rounds 1"
    podium(f"{run} -o out.h5")
    for line in run, "merge out.h5":
        assert "holds a model" in podium(f"{line} -o m.h5 --force", status=2).stderr
    assert (tmp_path / "m.h5").read_bytes() == model


def test_force_spares_other_kinds_of_file_that_it_cannot_read(podium, tmp_path):
    run = "run -w taskbench:width=2,steps=3 -s eager -m cpu:1 --rounds 1"
    for line, attribute, words in [
        (run, "model_version", "holds a model"),
        (TRAIN, "schema_version", "holds results"),
        (run, "theirs", "not a result file"),
        (TRAIN, "theirs", "not a model file"),
    ]:
        with h5py.File(tmp_path / "x.h5", "w") as file:
            file.attrs[attribute] = 99
        before = (tmp_path / "x.h5").read_bytes()
        assert words in podium(f"{line} -o x.h5 --force", status=2).stderr
        assert (tmp_path / "x.h5").read_bytes() == before


def test_a_model_does_not_take_the_name_of_an_unfinished_run(podium, tmp_path):
    (tmp_path / "k.h5.journal").touch()
    assert "k.h5.journal" in podium(f"{TRAIN} -o k.h5 --force", status=2).stderr
    assert not (tmp_path / "k.h5").exists()
