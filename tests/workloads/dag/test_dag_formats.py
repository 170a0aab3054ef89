"""What each reader makes of good files."""

import gzip
import json
from pathlib import Path

import pytest
from dag_runner import SAMPLES, Runner

DIAMOND = (4, 4, 11.5, 8)
DIAMONDS = {
    "diamond-1.4.json": DIAMOND,
    "diamond-1.5.json": DIAMOND,
    "diamond-costs.json": DIAMOND,
    "diamond.dot": DIAMOND,
    "diamond.stg": (6, 6, 11.5, 8),
}

# Tasks, edges, work and critical path. DOT's flops count at 1 GFLOP/s, and STG's dummies as tasks.
PUBLISHED = {
    "workflows/montage-chameleon-2mass-01d-001.v1.4.json": (103, 231, 362.633, 21.122),
    "workflows/montage-chameleon-2mass-01d-001.v1.5.json": (103, 231, 362.633, 21.122),
    "workflows/cutandrun-dirt02-001.v1.5.json": (120, 196, 904.304, 317.0),
    "workflows/soykb-chameleon-10fastq-10ch-001.v1.3.json": (96, 194, 11814.517, 2933.276),
    "workflows/seismology-chameleon-100p-001.v1.2.json": (101, 100, 71.893, 2.84),
    "stg/n50_rand0000.stg": (52, None, 262, 55),
    "stg/n50_rand0114.stg": (52, 814 + 15, 278, 33),
    "stg/n100_rand0001.stg": (102, None, 533, 81),
    "stg/n100_rand0112.stg": (102, None, 541, 64),
    "dot/daggen_n20.dot": (20, 24, 4744.551774920, 2917.656338903),
    "dot/daggen_n100.dot": (100, 218, 22150.995893617, 4491.562542361),
    "dot/simgrid_dag.dot": (12, 11, 110.000001250, 100.000001121),
    "dot/simgrid_simple.dot": (5, 5, 8, 7),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_graphs_have_their_figures_and_nothing_beats_their_bounds(
    dag: Runner, data: Path, name: str
) -> None:
    tasks, edges, work, path = PUBLISHED[name]
    found = dag.figures(data / name)
    assert found == pytest.approx((tasks, edges or found[1], work, path), abs=1e-9, rel=1e-13)
    for trial in dag.trials(data / name, "-m identical:4 -m rtx3090-a4000 --simulate"):
        assert 0 < trial["lower_bound_s"] <= trial["makespan_s"] * (1 + 1e-12), trial["scheduler"]
        if trial["machine"] == "identical:4":
            assert trial["lower_bound_s"] == pytest.approx(max(path, work / 4))


def test_the_published_cycle_is_refused(dag: Runner, data: Path) -> None:
    message = dag.refusal((data / "dot/simgrid_dag_with_cycle.dot").read_text())
    assert "cycle: '1' -> '2' -> '3' -> '4' -> '5' -> '6' -> '1'" in message


@pytest.mark.parametrize("name", DIAMONDS)
def test_files_as_people_save_them(dag: Runner, name: str) -> None:
    text = (SAMPLES / name).read_text()
    untidy = "\n" + text.replace("\n", " \r\n\r\n").replace("  ", "\t").upper()
    for form in [
        text,
        untidy.encode("utf-8-sig"),
        text.encode("utf-16"),
        gzip.compress(text.encode()),
    ]:
        assert dag.figures(dag.write(form)) == DIAMONDS[name]


@pytest.mark.parametrize(
    ("version", "renames"),
    [("1.2", {"tasks": "jobs"}), ("1.3", {}), ("1.3", {'["split"]': '["ID1"]'})],
)
def test_older_schemas(dag: Runner, version: str, renames: dict[str, str]) -> None:
    text = (SAMPLES / "diamond-1.4.json").read_text()
    for old, new in ({"1.4": version, "InSeconds": "", "InBytes": ""} | renames).items():
        text = text.replace(old, new)
    assert dag.figures(dag.write(text)) == DIAMOND


def bytes_moved(dag: Runner, source: str | Path) -> int:
    """When the tasks are dealt in turn to devices that each have a memory."""
    dag.write("[[device]]\ncount = 8\nmemory = 'private'\n", "apart.toml")
    return int(dag.trials(source, "-s round-robin -m apart.toml --simulate")[0]["bytes_moved"])


@pytest.mark.parametrize("name", ["diamond-1.4.json", "diamond-1.5.json", "diamond.dot"])
def test_edges_carry_their_bytes(dag: Runner, name: str) -> None:
    assert bytes_moved(dag, SAMPLES / name) == 1000 + 2000 + 400 + 80


def test_a_file_that_many_tasks_read_is_copied_once_to_each_memory(dag: Runner) -> None:
    def task(name: str, parents: list[str], link: str) -> dict[str, object]:
        files = [{"link": link, "name": "index", "size": 1000}]
        return {"name": name, "runtime": 1, "parents": parents, "files": files}

    tasks = [task("maker", [], "output"), *(task(f"{k}", ["maker"], "input") for k in range(30))]
    assert bytes_moved(dag, dag.write(json.dumps({"workflow": {"tasks": tasks}}))) == 7 * 1000


@pytest.mark.parametrize("keeps_parents", [False, True])
def test_an_edge_may_be_listed_as_a_child(dag: Runner, keeps_parents: bool) -> None:
    sample = SAMPLES / "diamond-1.5.json"
    document = json.loads(sample.read_text())
    tasks = document["workflow"]["specification"]["tasks"]
    for task in tasks:
        task["children"] = [other["id"] for other in tasks if task["id"] in other["parents"]]
    for task in tasks:
        task["parents"] = task["parents"][:1] if keeps_parents else []
    graph = dag.write(json.dumps(document))
    assert dag.figures(graph) == DIAMOND
    assert bytes_moved(dag, graph) == bytes_moved(dag, sample)


def test_dot_edges_may_have_a_weight_for_drawing_if_they_have_a_size(dag: Runner) -> None:
    graph = dag.write('digraph { edge [size=0]; node [size="1e9"]; a -> b [weight=3] }')
    assert dag.figures(graph) == (2, 1, 2, 2)


def test_stg_with_communication_costs(dag: Runner) -> None:
    graph = dag.write("2\n0 0 0\n1 2 1\n0 0\n2 3 1\n1 4\n3 0 1\n2 0\n")
    assert dag.figures(graph) == (4, 3, 5, 5)
    assert bytes_moved(dag, f"{graph},link_rate=0.001") == 4_000_000


def test_dot_has_defaults_subgraphs_and_a_speed(dag: Runner) -> None:
    graph = dag.write('strict digraph { node [size="6e9"]; a -> {b c} -> d; a -> b; d [size=0] }')
    assert dag.figures(f"{graph},speed=2") == (4, 4, 9, 6)


def test_a_cost_matrix_runs_on_its_own_devices_unless_a_machine_is_named(dag: Runner) -> None:
    (own,) = dag.trials(SAMPLES / "diamond-costs.json", "-s heft")
    assert [device["name"] for device in own["devices"]] == ["cpu", "gpu"]
    assert (own["mode"], own["exact"], own["makespan_s"]) == ("simulated", True, 6)
    assert (
        dag.trials(SAMPLES / "diamond-costs.json", "-s heft -m identical:2")[0]["makespan_s"] == 8
    )
