"""`atos` across ranks."""

import json

import pytest
from cli.conftest import reference
from open_mpi import LAYOUTS

ONCE = "--rounds 1 --warmup 0 --force -o out.h5"


@pytest.fixture
def graphs():
    folder = reference("graphs")
    published = json.loads((folder / "expected.json").read_text())
    return {str(folder / graph["file"]): graph for graph in published}


def all_ok(trials, count):
    assert [trial["status"] for trial in trials] == ["ok"] * count
    return trials


@pytest.mark.parametrize(("ranks", "network"), LAYOUTS)
def test_published_levels_and_ranks(podium, mpirun, graphs, ranks, network):
    workloads = " ".join(f"-w bfs:input={path} -w pagerank:input={path}" for path in graphs)
    schedulers = "-s atos -s atos:partition=metis,transport=messages,priority=4"
    mpirun(ranks, podium.words(f"run {workloads} {schedulers} -m cpu:1 {ONCE}"), network=network)
    for trial in all_ok(podium.trials(), 4 * len(graphs)):
        graph, found = graphs[trial["workload"].partition("=")[2]], trial["outputs"]
        assert trial["ranks"] == len(trial["devices"]) == ranks
        assert found["arcs"] == graph["arcs"]
        assert found["messages"] == sum(link["tiles"] for link in trial.get("links", []))
        assert trial["bytes_moved"] == sum(link["bytes"] for link in trial.get("links", []))
        if trial["workload"].startswith("bfs"):
            levels = [graph["bfs"][name] for name in ("reached", "depth", "sum_of_levels")]
            assert [found["reached"], found["depth"], found["level_sum"]] == levels
        else:
            top = [rank for _, rank in graph["pagerank_top5"]]
            assert found["top_ranks"][:5] == pytest.approx(top, abs=1e-9)


@pytest.mark.parametrize(("ranks", "network", "cores"), [(2, "tcp", 2), (3, "shm", 1)])
def test_runs_with_delays_never_end_early(podium, mpirun, ranks, network, cores):
    workloads = "-w bfs:graph=uniform,scale=7,edge_factor=2 -w pagerank:scale=3,tolerance=1e-3"
    noisy = "-s atos:noise_us=300"
    schedulers = f"{noisy} {noisy},queue=1,batch=1,fetch=1 {noisy},transport=messages,batch=2"
    line = f"run {workloads} {schedulers} -m cpu:{cores} --rounds 84 --warmup 0 -o out.h5"
    mpirun(ranks, podium.words(line), network=network)
    all_ok(podium.trials(), 504)


def test_a_tiny_queue_does_not_multiply_the_work(podium, mpirun, tmp_path):
    """A backlog that feeds itself takes tens of thousands of steps, where rounds take 35."""
    (tmp_path / "k4.txt").write_text("0 1\n0 2\n0 3\n1 2\n1 3\n2 3\n3 4\n")
    schedulers = "-s atos:queue=1 -s atos:queue=1,transport=messages"
    line = f"run -w pagerank:input=k4.txt,undirected=true {schedulers} -m cpu:1 {ONCE}"
    mpirun(4, podium.words(line))
    all_ok(podium.trials(), 2)
    assert max(trial["outputs"]["steps"] for trial in podium.trials()) < 10_000


def test_more_ranks_than_vertices_and_an_isolated_source(podium, mpirun, tmp_path):
    (tmp_path / "sink.txt").write_text("2 1\n")
    graphs = ("scale=0", "input=sink.txt", "graph=grid,scale=1")
    workloads = " ".join(f"-w bfs:{graph} -w pagerank:{graph}" for graph in graphs)
    mpirun(4, podium.words(f"run {workloads} -s atos -s atos:partition=metis -m cpu:1 {ONCE}"))
    all_ok(podium.trials(), 12)


def test_aggregation_cuts_messages_and_the_trace_has_them(podium, mpirun):
    line = f"run -w bfs:scale=12 -s atos:batch=1 -s atos:age_us=1e6 -m cpu:1 --trace {ONCE}"
    mpirun(2, podium.words(line), network="tcp")
    single, batched = sorted(all_ok(podium.trials(), 2), key=lambda t: t["scheduler_index"])
    assert single["bytes_moved"] == 8 * single["outputs"]["messages"]
    assert single["outputs"]["messages"] > 10 * batched["outputs"]["messages"]
    messages = [event for event in batched["trace"]["events"] if event["category"] == "message"]
    assert len(messages) == batched["outputs"]["messages"]
    assert sum(event["bytes"] for event in messages) == batched["bytes_moved"]


@pytest.mark.parametrize("transport", ["put", "messages"])
def test_a_time_out_leaves_nothing_behind_for_the_next_trial(podium, mpirun, transport):
    slow = f"atos:transport={transport},noise_us=30000,fetch=1,batch=1"
    workload = f"pagerank:scale=8,tolerance=1e-4,transport={transport}"
    line = f"run -w {workload} -s {slow} -s atos:transport={transport} -s bsp --timeout 1"
    mpirun(3, podium.words(f"{line} -m cpu:1 --rounds 2 --warmup 0 -o out.h5"), status=1)
    for trial in podium.trials():
        assert trial["status"] == ("timeout" if trial["scheduler"] == slow else "ok")


def test_an_mpi_with_no_one_sided_support_names_the_cure(podium, mpirun):
    options = {"network": "tcp", "env": {"OMPI_MCA_osc": "^pt2pt,sm,rdma,ucx"}}
    line = f"run -w bfs:scale=6 -m cpu:1 {ONCE} -s atos"
    message = mpirun(2, podium.words(line), status=2, **options).stderr
    assert "OMPI_MCA_osc=sm,pt2pt, or use transport=messages" in message
    mpirun(2, podium.words(f"{line}:transport=messages"), **options)


@pytest.mark.parametrize("network", ["shm", "tcp"])
def test_on_emulated_gpus(emulated, mpirun, network):
    workloads = "-w bfs:graph=uniform,scale=8,edge_factor=3 -w pagerank:scale=5,tolerance=0.01"
    schedulers = "-s atos -s atos:worker=warp,kernel=discrete,queue=8"
    mpirun(2, emulated.words(f"run {workloads} {schedulers} -m cuda:1 {ONCE}"), network=network)
    for trial in all_ok(emulated.trials(), 4):
        assert trial["outputs"]["messages"] > 0
