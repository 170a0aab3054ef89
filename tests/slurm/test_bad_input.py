"""Each mistake gives status 2 and one message, and reaches no sbatch."""

import pytest


def refusal(site, flags=""):
    done = site.submit(flags, status=2)
    assert not site.calls("sbatch")
    assert [path.name for path in site.podium.folder.iterdir()] == ["e.toml"]
    (message,) = done.stderr.splitlines()
    return message


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("node = 2", "did you mean 'nodes'"),
        ("nodes = 0", "whole number from 1"),
        ("nodes = []", "empty list"),
        ("nodes = [2, 2]", "2 twice"),
        ("cores_per_node = 5\nranks_per_node = 2", "cannot share equally"),
        ("gpus_per_node = 'a100'", "whole number"),
        ("time = '2h'", "time should be"),
        ("time = '1:2:3:4'", "time should be"),
        ("time = 01:00:00", "put it in quotes"),
        ("save_seconds = 60\ntime = 1", "no time to run"),
        ("shards = 0", "whole number from 1"),
        ("partition = ''", "empty"),
        ('account = "a\\ntouch x"', "line end"),
        ('modules = ["a\\ntouch x"]', "line end"),
        ('options = ["--comment=a\\rb"]', "line end"),
        ("options = ['qos=long']", "not an option"),
        ("options = ['--array=1-4']", "set shards"),
        ("options = ['-N4']", "cannot be among the options"),
    ],
)
def test_the_table(site, line, problem):
    site.write(line)
    message = refusal(site)
    assert "e.toml:7: " in message
    assert problem in message


@pytest.mark.parametrize(
    ("key", "value", "problem"),
    [
        ("workloads", "'matmull'", ":1: unknown workload"),
        ("workloads", "'matmul:n=-1'", ":1: matmul: n should be"),
        ("workloads", "'md:input=absent.data'", ":1: cannot read"),
        ("workloads", "['md', 'md:cutoff=2.5']", "the same workload"),
        ("workloads", "{name = 'md', cells = {1 = 4}}", ":1: 'md:cells=4' has no size for 2 nodes"),
        ("workloads", "{name = 'md', cells = {1 = 4, 2 = -1}}", ":1: md: cells should be"),
        ("workloads", "{name = 'md', cells = {one = 4}}", "distinct node counts"),
        ("workloads", "{name = 'md', cells = {1 = 4}, steps = {2 = 4}}", "the same node counts"),
        ("workloads", None, "no workload"),
        ("schedulers", "'eagre'", ":2: unknown scheduler"),
        ("schedulers", "{name = 'static', layout = {1 = 'blocks'}}", "only a workload"),
        ("machine", "'cuda:3'", ":3: machine 'cuda:3'"),
        ("rounds", "1000000", "pass the limit"),
        ("output", None, "needs a result file"),
        ("output", "'absent/out.h5'", "there is no folder"),
        ("output", "'out.csv'", "results are HDF5"),
        ("output", '"a\\nb.h5"', "line end"),
    ],
)
def test_the_experiment(site, key, value, problem):
    site.write("nodes = [1, 2]\ngpus_per_node = 2", **{key: value})
    assert problem in refusal(site)


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ("--qos=long", "unknown option"),
        ("--shard 0/2", "unknown option"),
        ("--ranks 4", "goes with --simulate"),
        ("--simulate --profile", "nothing to see"),
        ("-- job.sh", "not an option"),
        ("-- --wrap ls", "Podium writes the script"),
        ("-- -N 4", "sweeps node counts"),
    ],
)
def test_the_command_line(site, flags, problem):
    site.write("nodes = [1, 2]")
    assert problem in refusal(site, flags)


def test_a_machine_file_must_cover_every_rank(site):
    (site.folder / "m.toml").write_text("[[device]]\nranks = '0-2'\n")
    site.write("nodes = [1, 2]\nranks_per_node = 2", machine=f"'{site.folder}/m.toml'")
    assert "no device is for rank 3" in refusal(site)


def test_no_table(site, podium):
    (podium.folder / "e.toml").write_text("workloads = 'md'\noutput = 'out.h5'\n")
    assert "no [slurm] table" in refusal(site)
