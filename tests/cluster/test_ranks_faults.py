"""Whatever goes wrong on one rank ends the job, with one message, and keeps what had finished."""

import os
import signal
import time

import pytest
from namespace import wait_until

ENDLESS = "run -w logged:steps=20 -w logged:steps=1e9 -s eager --rounds 2 --warmup 0 -o out.h5"


def messages(done):
    """Podium's own complaints, without the line on how to resume."""
    lines = [line for line in done.stderr.splitlines() if line.startswith("podium: ")]
    return [line for line in lines if "finished trials kept" not in line]


def on_rank(rank, command, words):
    return [
        "sh",
        "-c",
        f'[ "$OMPI_COMM_WORLD_RANK" != {rank} ] || {command}; exec "$@"',
        "sh",
        *words,
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-w crashes-on-last -s eager", "rank 2: the kernel gave up"),
        ("-w hangs-on-last -s eager", "rank 2: a task on cpu0 has hung"),
        ("-w hangs-on-last -s eager --timeout 0.5 --watchdog 60", "rank 2: still running after"),
    ],
)
def test_a_faulty_kernel_on_one_rank(faulty, mpirun, flags, message):
    limit = "" if "watchdog" in flags else "--watchdog 3"
    words = faulty.words(f"run -w logged:steps=2 {flags} {limit} --rounds 2 --warmup 0 -o out.h5")
    (said,) = messages(mpirun(3, words, status=3, timeout=60))
    assert message in said
    assert [trial["status"] == "ok" for trial in faulty.trials()] == [True, True, False]
    mpirun(3, [*words, "--resume"], status=1)
    assert len(faulty.trials()) == 4


def test_a_policy_that_holds_up_every_rank_is_named(faulty, mpirun):
    line = "run -w taskbench:steps=9 -s loses --watchdog 3 --warmup 0 -o out.h5"
    (said,) = messages(mpirun(2, faulty.words(line), status=3, timeout=60))
    assert "scheduler 'loses' is stuck" in said
    assert "rank " in said


def start_endless(faulty, mpirun, tmp_path, flags=""):
    job = mpirun.start(3, faulty.words(f"{ENDLESS} {flags}"), env={"START_LOG": "starts"})
    starts = tmp_path / "starts"

    def has_begun():
        assert job.poll() is None, f"it ended with {job.returncode}: {job.communicate()[1]}"
        return starts.exists() and starts.read_text().count("\n") == 9

    # Longer than a rank may hang outside a task, so that the job itself says which one did.
    wait_until(has_begun, "the third trial", seconds=330)
    return job


@pytest.mark.parametrize("rank", [0, 2])
def test_a_frozen_rank_is_named(faulty, mpirun, tmp_path, rank):
    job = start_endless(faulty, mpirun, tmp_path, "--watchdog 3")
    os.kill(mpirun.process_of(rank), signal.SIGSTOP)
    (said,) = messages(mpirun.finish(job, status=3, timeout=60))
    assert f"rank {rank} has not answered" in said
    assert [trial["status"] for trial in faulty.trials()] == ["ok", "ok"]


def test_a_killed_rank_loses_no_finished_trial(faulty, mpirun, tmp_path):
    job = start_endless(faulty, mpirun, tmp_path)
    os.kill(mpirun.process_of(1), signal.SIGKILL)
    done = mpirun.finish(job, status=None, timeout=60)
    assert done.returncode != 0
    assert "rank 1" in done.stderr + done.stdout
    assert [trial["status"] for trial in faulty.trials()] == ["ok", "ok"]


@pytest.mark.parametrize("rank", [0, 2])
def test_a_signal_to_any_rank_saves_and_stops(faulty, mpirun, tmp_path, rank):
    job = start_endless(faulty, mpirun, tmp_path)
    os.kill(mpirun.process_of(rank), signal.SIGUSR1)
    assert messages(mpirun.finish(job, status=3, timeout=60)) == ["podium: stopped by SIGUSR1"]
    assert (tmp_path / "out.h5").exists()
    assert len(faulty.trials()) == 2


@pytest.mark.parametrize("network", ["shm", "tcp"])
def test_a_time_out_leaves_nothing_behind_for_the_next_trial(faulty, mpirun, network):
    endless = "taskbench:steps=1e9,width=6,iterations=0"
    workloads = [
        f"{name},bytes={size},transport={way}"
        for way in ("messages", "put")
        for size in (8, 300000)
        for name in (endless, "taskbench:steps=3,width=6")
    ]
    flags = " ".join(f"-w {name}" for name in workloads)
    line = f"run {flags} -s bsp -s eager --timeout 0.7 --rounds 1 --warmup 0 -o out.h5"
    mpirun(3, faulty.words(line), network=network, status=1)
    trials = faulty.trials()
    assert len(trials) == 16
    for trial in trials:
        assert trial["status"] == ("timeout" if trial["workload"].startswith(endless) else "ok")


def test_a_computation_that_diverges_fails_its_trials_and_the_run_goes_on(podium, mpirun):
    causes = {
        "cnn:n=8,width=2,batch=8,steps=4,learning_rate=1e30": "the loss became NaN",
        "navier-stokes:case=cavity,n=31,re=1e9,speed=0.4": "became unstable",
        "md:cells=8,steps=50,dt=0.2": "blew up",
        "jacobi:n=16,steps=2": "",
    }
    workloads = " ".join(f"-w {name}" for name in causes)
    line = f"run {workloads} -s eft -s sfc -m cpu:1 --rounds 1 -o out.h5"
    mpirun(3, podium.words(line), status=1)
    trials = podium.trials()
    assert [trial["status"] for trial in trials] == ["failed"] * 6 + ["ok"] * 2
    assert all(causes[trial["workload"]] in trial["message"] for trial in trials[:6])


def test_a_wrong_result_on_one_rank_is_recorded_and_the_run_goes_on(faulty, mpirun):
    line = "run -w errs-on-last -w logged:steps=2 -s eager --rounds 1 --warmup 0 -o out.h5"
    mpirun(2, faulty.words(line), status=1)
    assert [trial["status"] for trial in faulty.trials()] == ["wrong-result", "ok"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("10 10 10\n2\n1 0 0 0\n2 2 0", "rank 1: "),
        ("10 10 10\n2\n1 0 0 0\n2 3 0 0\n", "rank 1: its experiment or its input files differ"),
        (None, "rank 1: "),
    ],
)
def test_a_file_that_one_rank_reads_differently(podium, mpirun, tmp_path, contents, message):
    (tmp_path / "atoms.txt").write_text("10 10 10\n2\n1 0 0 0\n2 2 0 0\n")
    (tmp_path / "elsewhere").mkdir()
    if contents is not None:
        (tmp_path / "elsewhere/atoms.txt").write_text(contents)
    words = on_rank(1, "cd elsewhere", podium.words("run -w md:input=atoms.txt -o out.h5"))
    (said,) = messages(mpirun(3, words, status=2))
    assert message in said
    assert not list(tmp_path.glob("out*"))


@pytest.mark.parametrize("line", ["run -w mdd", "run -w md --runds 3", "run -w md --shard 2/2"])
def test_a_mistake_that_every_rank_meets_is_said_once(podium, mpirun, line):
    assert len(messages(mpirun(3, podium.words(line), status=2))) == 1


def test_an_mpi_with_no_windows_names_the_cure(podium, mpirun):
    words = podium.words("run -w matmul:n=8,transport=put")
    (said,) = messages(mpirun(2, words, network="tcp", env={"OMPI_MCA_osc": "rdma"}, status=2))
    assert "OMPI_MCA_osc=" in said


def test_a_rank_that_hangs_on_its_input_is_named(podium, mpirun, tmp_path):
    (tmp_path / "e.toml").write_text("workloads = ['taskbench']\n")
    (tmp_path / "elsewhere").mkdir()
    os.mkfifo(tmp_path / "elsewhere/e.toml")
    words = on_rank(1, "cd elsewhere", podium.words("run e.toml --watchdog 1"))
    (said,) = messages(mpirun(3, words, status=3, timeout=60))
    assert "rank 1 has hung outside a task" in said


def test_suspending_the_whole_job_is_not_a_hang(faulty, mpirun, tmp_path):
    line = "run -w logged:width=2,steps=3000,iterations=50000 -s eager --watchdog 1.5 -o out.h5"
    words = faulty.words(f"{line} --rounds 1 --warmup 0")
    job = mpirun.start(2, words, env={"START_LOG": "starts"})
    wait_until((tmp_path / "starts").exists, "the trial")
    ranks = [mpirun.process_of(rank) for rank in (0, 1)]
    for pause, sent in ((0.1, signal.SIGSTOP), (4, signal.SIGCONT)):
        time.sleep(pause)
        for rank in ranks:
            os.kill(rank, sent)
    mpirun.finish(job)
    assert faulty.trials()[0]["makespan_s"] > 4
