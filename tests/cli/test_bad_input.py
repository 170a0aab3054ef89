"""Every mistake exits 2 before anything runs, and says where it is."""

import pytest


def refused(podium, line):
    before = set(podium.folder.iterdir())
    done = podium(line, status=2)
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1, done.stderr
    assert set(podium.folder.iterdir()) == before
    return done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-w matmull", "did you mean 'matmul'?"),
        ("-w md -s work_stealing", "did you mean 'work-stealing'?"),
        ("-w md:step=3", "did you mean 'steps'?"),
        ("-w md -s static:layout=cylic", "did you mean 'cyclic'?"),
        ("-w md -m fastslow", "did you mean 'fast-slow'?"),
        ("-w md --round 3", "did you mean '--rounds'?"),
        ("-w md --rounds 0", "rounds should be a whole number from 1"),
        ("-w md --timeout soon", "timeout should be a number"),
        ("-w md --force --resume", "excludes"),
        ("-w md -s eft -s eft", "same scheduler"),
        ("-w matmul -w matmul:n=2048", "same workload"),
        ("-s eft", "name a workload"),
        ("-w taskbench:steps=1 -w md:input=missing.data", "cannot read missing.data"),
        ("-w taskbench:steps=1 -w matmul:n=10000000", "of memory"),
        ("-w md:cells=5000", "of memory"),
        ("-w taskbench --rounds 1000000", "limit of 1000000 trials"),
        ("missing.toml", "cannot read missing.toml"),
    ],
)
def test_flags(podium, arguments, message):
    assert message in refused(podium, f"run {arguments} -o out.h5")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rnu", "did you mean 'run'?"),
        ("list workload", "did you mean 'workloads'?"),
        ("run -w md --trace", "needs a result file"),
        ("run -w taskbench -o no/such/out.h5", "no/such"),
        ("run -w taskbench -o no/such/out.h5 --dry-run", "there is no folder"),
        ("run -w taskbench -o out.journal --dry-run", "the name of a journal"),
        ("run -w taskbench -o out.csv --force", "podium export"),
        ("run -w taskbench -o ''", "the name is empty"),
        ("compare missing.h5", "missing.h5"),
        ("export missing.h5 --format jsno", "did you mean 'json'?"),
    ],
)
def test_commands(podium, line, message):
    assert message in refused(podium, line)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("workloads = ['md']\nrouds = 3", "e.toml:2: unknown key 'rouds'; did you mean 'rounds'?"),
        ("workloads = ['md']\n\nrounds = -1", "e.toml:3: rounds should be a whole number"),
        ("workloads = [\n'md',\n'md:cels=3']", "e.toml:3: md: unknown parameter 'cels'"),
        ("workloads = ['md']\nschedulers = ['eft", "e.toml:2: "),
        ("workloads = [{n = 3}]", "e.toml:1: each table in workloads needs a name"),
        (
            "[[workloads]]\nname = 'taskbench'\n"
            + "".join(f"{key} = {list(range(8, 1008))}\n" for key in ["width", "steps", "bytes"]),
            "e.toml:1: this sweep makes 1000000000 workloads, and the limit is 10000",
        ),
    ],
    ids=["key", "value", "parameter", "truncated", "nameless", "sweep"],
)
def test_experiment_files(podium, tmp_path, text, message):
    (tmp_path / "e.toml").write_text(text)
    assert message in refused(podium, "run e.toml -o out.h5")


BOX = "1 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n\nAtoms\n\n1 1 0 0 0\n"


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (f"title\n\n1000000000000 atoms\n{BOX}", "a.data:3: "),
        (f"title\n\n2 atoms\n{BOX}2 1 2 x 2\n", "a.data:12: "),
        (f"title\n\n3 atoms\n{BOX}2 1 2 2 2\n", "a.data:12: "),
    ],
    ids=["absurd", "malformed", "truncated"],
)
def test_atom_files(podium, tmp_path, text, place):
    (tmp_path / "a.data").write_text(text)
    assert place in refused(podium, "run -w md:input=a.data -o out.h5")


def test_force_does_not_replace_a_file_of_another_kind(podium, tmp_path):
    (tmp_path / "melt.data").write_text("precious")
    done = podium("run -w taskbench --force -o melt.data", status=2)
    assert "not a result file" in done.stderr
    assert (tmp_path / "melt.data").read_text() == "precious"


def test_a_name_without_its_flag_is_explained(podium):
    assert "'eft' needs its own -s" in podium("run -w md -s eager eft", status=2).stderr


def test_list_describes_one_name(podium):
    text = podium("list matmul").stdout
    assert "dtype" in text
    assert "taskbench" not in text


@pytest.mark.parametrize("command", ["export", "compare"])
def test_a_command_that_writes_no_file_says_where_its_output_goes(podium, command):
    assert "standard output" in podium(f"{command} out.h5 -o table.csv", status=2).stderr
