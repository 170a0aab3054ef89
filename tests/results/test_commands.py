"""podium merge and podium export, from the command line."""

import csv
import io
import json
import os
import subprocess
from collections import defaultdict
from itertools import pairwise

import h5py
import pytest

WORKLOAD = 'md:input="a\\b\n<i>"'
SMALL_RUN = "run -w taskbench:width=2,steps=3 -s eager -s eft -m cpu:1 --rounds 2 --warmup 0"


@pytest.fixture(autouse=True)
def two_ranks(tmp_path):
    subprocess.run([os.environ["RESULTS_TOOL"], "two-ranks", tmp_path / "two.h5"], check=True)


def timeline(podium, arguments):
    """{(process, track): events}, as a viewer arranges them."""
    text = podium(f"export --format perfetto {arguments}").stdout
    events = json.loads(text, parse_constant=pytest.fail)["traceEvents"]
    processes = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
    threads = {e["tid"]: e for e in events if e["name"] == "thread_name"}
    assert not processes.keys() & threads.keys()
    tracks = defaultdict(list)
    for thread in threads.values():
        tracks[processes[thread["pid"]], thread["args"]["name"]] = []
    for event in events:
        if event["ph"] == "X":
            assert threads[event["tid"]]["pid"] == event["pid"]
            tracks[processes[event["pid"]], threads[event["tid"]]["args"]["name"]].append(event)
        elif event["ph"] != "M":
            tracks[processes[event["pid"]], event["name"]].append(event)
    return dict(tracks)


def test_perfetto_has_a_process_a_rank_and_lanes_that_never_overlap(podium):
    zero, one = (f"{WORKLOAD} under eft on cuda:1 (measured), round 1, rank {k} of 2" for k in "01")
    tracks = timeline(podium, "--round 1 two.h5")
    messages = tracks.pop((one, "rank 0 -> rank 1"))
    counters = tracks.pop((one, "rank1/gpu0"))
    # Rank 1 began a millisecond early, so that is added to every time.
    spans = {key: [(e["ts"], e["dur"]) for e in events] for key, events in tracks.items()}
    assert spans == {
        (zero, "trial"): [(1000, 9000)],
        (zero, "windows"): [(1000, 9000)],
        (zero, "rank0/gpu0"): [(2000, 2999.999), (5000, 2000)],
        (zero, "rank0/gpu0 (2)"): [(3000, 3000)],
        (one, "trial"): [(0, 10000)],
        (one, "rank1/cpu0"): [],
        (one, "host -> gpu0"): [(1000, 2000)],
        (one, "host -> gpu0 (2)"): [(2000, 2000)],
    }
    assert tracks[zero, "rank0/gpu0 (2)"][0]["args"] == {"window": 0, "task": 11, "part": 0}
    assert [(e["ph"], e["ts"], e["id2"]["local"]) for e in messages] == [
        ("b", 5000, "0x1"),
        ("e", 7000, "0x1"),
        ("b", 6000, "0x2"),
        ("e", 8000, "0x2"),
    ]
    assert messages[0]["args"] == {"window": 0, "tile": 30, "part": 0, "bytes": 3 * 10**9}
    assert [(e["ph"], e["ts"], e["args"]) for e in counters] == [
        ("X", 8000, {"window": 0, "task": 13, "part": 1}),
        ("C", 1000, {"power_w": 100}),
        ("C", 6000, {"power_w": 150}),
    ]


def test_perfetto_holds_every_task_of_a_real_run(podium):
    podium(f"{SMALL_RUN} --trace -o out.h5")
    tracks = timeline(podium, "out.h5")
    trials = json.loads(podium("export out.h5").stdout)["trials"]
    tasks = [len(events) for (_, name), events in tracks.items() if name == "cpu0"]
    assert tasks == [trial["tasks"] for trial in trials]
    for events in tracks.values():
        assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in pairwise(events))


def test_trials_can_be_picked(podium):
    podium(f"{SMALL_RUN} -o out.h5")
    text = podium("export -w taskbench -s eft --round 1 --ranks 1 out.h5 --format csv").stdout
    assert [(r["scheduler"], r["round"]) for r in csv.DictReader(io.StringIO(text))] == [
        ("eft", "1")
    ]
    assert "did you mean 'eager'" in podium("export out.h5 -s eagr", 2).stderr
    assert (
        "no trial has the round 2 (the file has 0, 1)"
        in podium("export out.h5 --round 2", 2).stderr
    )
    untraced = podium("export out.h5 --format perfetto", 2)
    assert untraced.stdout == ""
    assert "out.h5 has no trace" in untraced.stderr


def test_a_merged_shard_prints_its_table_and_is_completed_by_resume(podium, tmp_path):
    podium(f"{SMALL_RUN} -o part.h5")
    with h5py.File(tmp_path / "part.h5", "r+") as file:
        experiment = file["campaign/experiment"].asstr()[0].replace("rounds 2", "rounds 3")
        del file["campaign/experiment"]
        file["campaign/experiment"] = [experiment + "shard 0/2\n"]
    merged = podium("merge part.h5 part.h5 -o all.h5")
    assert merged.stdout == podium("compare part.h5").stdout
    assert "warning: shard 1/2 is missing, and only 2 of 3 rounds" in merged.stderr
    assert "pass --force" in podium("merge part.h5 -o all.h5", 2).stderr
    podium(SMALL_RUN.replace("--rounds 2", "--rounds 3") + " -o all.h5 --resume")
    assert "warning" not in podium("merge all.h5 part.h5 -o all.h5 --force").stderr
    trials = json.loads(podium("export all.h5").stdout)["trials"]
    assert [trial["round"] for trial in trials] == [0, 0, 1, 1, 2, 2]
