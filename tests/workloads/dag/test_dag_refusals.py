"""Bad graphs and bad machines. Each case spoils one thing in a good sample."""

import pytest
from dag_runner import SAMPLES, Runner

CYCLE = "cycle: 'split' -> 'left' -> 'join' -> 'split'"

FAULTS = {
    "diamond-1.4.json": [
        ('["split"]', '["split", "join"]', "cycle: 'left' -> 'join' -> 'left'"),
        ('["split"]', '["left"]', "cycle: 'left' -> 'left'"),
        ('["split"]', '["spilt"]', "graph:6: unknown parent 'spilt'"),
        ('"name": "right"', '"name": "left"', "graph:9: duplicate task id 'left'"),
        ("ID3", "ID2", "graph:9: duplicate task id 'ID2'"),
        ("3.5", "-3.5", "graph:6: task 'left' has a negative run time"),
        ("3.5", "NaN", "graph:6: 'runtimeInSeconds' should be a finite number, not NaN"),
        ("3.5", '"nan"', "graph:6: 'runtimeInSeconds' should be a finite number"),
        ("3.5", "1e999", "graph:6: not valid JSON"),
        ("3.5", "null", "graph:6: the object that starts here has no 'runtimeInSeconds'"),
        ("2000", "-2000", "graph:5: a file has a negative size"),
        ("1.4", "2.0", "graph:1: schemaVersion is '2.0'"),
        ('"output"', '"ouput"', "graph:4: unknown link 'ouput'"),
        ("]}]}}", "]}", "graph:14: not valid JSON"),
        ('"workflow"', '"flow"', "neither 'workflow'"),
    ],
    "diamond-1.5.json": [
        ('["split"]', '["join"]', "cycle: 'left' -> 'join' -> 'left'"),
        ('["split"]', '["spilt"]', "graph:5: unknown parent 'spilt'"),
        ('"right", "parents"', '"left", "parents"', "graph:6: duplicate task id 'left'"),
        ('"right", "runtime', '"left", "runtime', "graph:18: duplicate task id 'left'"),
        ('"right", "runtime', '"other", "runtime', "graph:6: task 'right' has no run time"),
        ("3.5", "-3.5", "graph:17: task 'left' has a negative run time"),
        ("3.5", "NaN", "graph:17: 'runtimeInSeconds' should be a finite number"),
        ('["a", "b"]', '["a", "e"]', "graph:4: unknown file 'e'"),
        ('"execution"', '"run"', "no 'execution'"),
        ('"parents": []', '"children": ["lft"]', "graph:4: unknown child 'lft'"),
        ('["split"]', '["split"], "children": ["split"]', "cycle: 'split' -> 'left' -> 'split'"),
        ('"parents": ["split"]', '"Parent": ["split"]', "graph:5: this task has 'parent', but"),
    ],
    "diamond-costs.json": [
        (
            '"edges": [',
            '"edges": [{"from": "left", "to": "split", "cost": 0},',
            "cycle: 'split' ->",
        ),
        ('"from": "left"', '"from": "lft"', "graph:8: unknown parent 'lft'"),
        ('"id": "right"', '"id": "left"', "graph:4: duplicate task id 'left'"),
        ('"to": "right"', '"to": "left"', "duplicate edge from 'split' to 'left'"),
        ("[6, 1]", '[6, 1], "parents": ["right"]', "graph:3: this task has 'parents', but edges"),
        ('"gpu"', '"cpu"', "graph:1: duplicate device 'cpu'"),
        ("[6, 1]", "[6, -1]", "graph:3: task 'left' has a negative run time"),
        ("[6, 1]", "[6, NaN]", "graph:3: an item should be a finite number"),
        ("[6, 1]", "[6]", "graph:3: task 'left' should have a cost for each of the 2 devices"),
        ("0.5", "-0.5", "graph:8: the edge from 'left' to 'join' has a negative cost"),
    ],
    "diamond.stg": [
        ("2 3.5 1 1", "2 3.5 1 4", "cycle: '2' -> '4' -> '2'"),
        ("2 3.5 1 1", "2 3.5 1 9", "graph:4: unknown predecessor '9'"),
        ("2 3.5 1 1", "2 3.5 2 1", "graph:4: task 2 says that it has 2 predecessors, and lists 1"),
        ("3 5 1 1", "2 5 1 1", "graph:5: duplicate task id '2'"),
        ("3.5", "-3.5", "graph:4: task '2' has a negative run time"),
        ("3.5", "nan", "graph:4: a task's run time should be"),
        ("5 0 1 4\n", "", "promises 4 tasks and 2 dummy ones, but 5 are listed"),
        ("4\n", "99999999999\n", "graph:1: the number of tasks should be from 0 to"),
    ],
    "diamond.dot": [
        ("right -> join", "join -> split", CYCLE),
        ("3.5e9", "-3.5e9", "task 'left' has a negative run time"),
        ("3.5e9", "nan", "the size of task 'left' should be a finite number"),
        ('"3.5e9"', "3.5e9", "graph:4: not valid DOT"),
        ("400", "-400", "the edge from 'left' to 'join' has a negative cost"),
        ("left -> join", "left => join", "graph:9: not valid DOT"),
        ("}", "} digraph { a }", "it holds 2 graphs"),
    ],
}


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [(name, *fault) for name, faults in FAULTS.items() for fault in faults],
)
def test_a_fault_is_named(dag: Runner, name: str, old: str, new: str, message: str) -> None:
    assert message in dag.refusal((SAMPLES / name).read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no task graph"),
        ("digraph {}", "the graph has no tasks"),
        ("graph { a -- b }", "undirected"),
        ("digraph { a [weight=3] }", "their work is read from 'size'"),
        ("digraph { a -> b [weight=3] }", "their bytes are read from 'size'"),
        ("\n<adag>", "graph:2: '<adag>' does not start a task graph"),
    ],
)
def test_other_files_are_refused(dag: Runner, text: str, message: str) -> None:
    assert message in dag.refusal(text)


def test_json_may_be_nested_64_deep(dag: Runner) -> None:
    def nested(depth: int) -> str:
        lists = "[" * (depth - 1) + "]" * (depth - 1)
        return f'{{"notes": {lists}, ' + (SAMPLES / "diamond-costs.json").read_text()[1:]

    assert dag.figures(dag.write(nested(64)))[0] == 4
    for depth in (65, 1_000_000):
        assert "graph:1: the JSON is nested too deeply: the greatest depth is 64" in dag.refusal(
            nested(depth)
        )


def test_dot_past_the_depth_of_its_parser_is_refused(dag: Runner) -> None:
    assert "too long" in dag.refusal(f"digraph {{ {' -> '.join(map(str, range(9999)))} }}")
    assert "too deeply nested" in dag.refusal("digraph " + "{" * 20_000 + "}" * 20_000)


def test_a_long_cycle_is_named_in_short(dag: Runner) -> None:
    edges = "".join(f"t{k} -> t{(k + 1) % 1000};\n" for k in range(1000))
    assert "'t11' -> 988 more -> 't0'" in dag.refusal(f"digraph {{ {edges} t5 -> tail }}")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("", "m.toml:1: link_rate is needed, or the GPU's memory is unreachable"),
        ("link_rate = '0 GB/s'", "m.toml:7: link_rate should be from"),
        ("link_rate = '1 GB/s'\ntf32_rate = '0 TFLOP/s'", "m.toml:8: tf32_rate should be from"),
    ],
)
def test_a_bad_machine_is_refused(dag: Runner, keys: str, message: str) -> None:
    rates = "f32_rate = '1 TFLOP/s'\nf64_rate = '1 TFLOP/s'\nmemory_rate = '1 GB/s'"
    dag.write(f"[[device]]\ntype = 'simulated-gpu'\n{rates}\ncapacity = '1 GB'\n{keys}", "m.toml")
    assert message in dag.podium("run -w dag -m m.toml --simulate", status=2).stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("input=absent.json", "absent.json"),
        (f"input={SAMPLES}/diamond.stg,tasks=5", "tasks is for the generated graph"),
        (f"input={SAMPLES}/diamond.stg,speed=5", "speed is for DOT files"),
        (f"input={SAMPLES}/diamond.dot,link_rate=5", "link_rate is for STG files"),
        ("speed=5", "speed is for DOT files"),
        ("scale=0", "scale"),
        ("link_rate=0", "link_rate"),
        ("scale=1e6", "of memory"),
    ],
)
def test_bad_parameters(dag: Runner, settings: str, message: str) -> None:
    assert message in dag.podium(f"run -w 'dag:{settings}' -m cpu:1", status=2).stderr
