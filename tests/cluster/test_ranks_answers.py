"""Every workload under every scheduler gives the one-rank answer, bit for bit, on several."""

import csv

import pytest
from cli.cases import cases_for
from open_mpi import LAYOUTS

ONCE = "--rounds 1 --warmup 0 --force -o out.h5"
WORKLOADS = cases_for("ranks")
FOR_GPUS = cases_for("gpu-ranks")


def test_the_cases_cover_every_workload(podium):
    listed = podium.listed("workloads")
    for cases in WORKLOADS, FOR_GPUS:
        assert {case.partition(":")[0] for case in cases} == listed


def flags(workloads, transports=("messages", "put")):
    return " ".join(f"-w {name},transport={way}" for name in workloads for way in transports)


def schedulers_of(program):
    return [*sorted(program.listed("schedulers") - {"atos"}), "static:layout=cyclic", "shuffles"]


def digests(trials):
    assert {trial["status"] for trial in trials} == {"ok"}
    return {(trial["workload"], trial["digest"]) for trial in trials}


@pytest.mark.parametrize(("ranks", "network"), LAYOUTS)
def test_on_cores(podium, faulty, mpirun, ranks, network):
    faulty(f"run {flags(WORKLOADS)} -s eager -m cpu:1 {ONCE}")
    expected = digests(faulty.trials())
    schedulers = schedulers_of(podium)
    line = f"run {flags(WORKLOADS)} -s {' -s '.join(schedulers)} -m cpu:1 {ONCE}"
    mpirun(ranks, faulty.words(line), network=network)
    trials = faulty.trials()
    assert len(trials) == 2 * len(WORKLOADS) * len(schedulers)
    assert digests(trials) == expected
    for trial in trials:
        assert trial["ranks"] == len(trial["devices"]) == ranks
        assert trial["bytes_moved"] == sum(link["bytes"] for link in trial.get("links", []))
        assert 0 < trial["lower_bound_s"] <= trial["makespan_s"]
        if trial["scheduler"] == "shuffles" and ranks > 1 and trial["windows"] > 2:
            assert trial["parts_migrated"] > 0


@pytest.mark.parametrize(("ranks", "network"), LAYOUTS)
def test_on_emulated_gpus(podium, emulated, mpirun, ranks, network):
    emulated(f"run {flags(FOR_GPUS)} -s eager -m cuda:1 {ONCE}")
    expected = digests(emulated.trials())
    # Each rank has an emulator of its own, but they show the same two cards. So do the third and
    # fourth ranks of a second node, which a different order stands for here.
    second_node = '[ "$OMPI_COMM_WORLD_RANK" -lt 2 ] || export CUDA_VISIBLE_DEVICES=1,0; exec "$@"'
    schedulers = schedulers_of(podium)
    line = f"run {flags(FOR_GPUS)} -s {' -s '.join(schedulers)} -m cuda:1 {ONCE}"
    mpirun(ranks, ["sh", "-c", second_node, "sh", *emulated.words(line)], network=network)
    trials = emulated.trials()
    assert len(trials) == 2 * len(FOR_GPUS) * len(schedulers)
    assert digests(trials) == expected


def test_a_cuda_aware_mpi_is_given_the_gpus_buffers(emulated, mpirun):
    stencil = "taskbench:pattern=stencil,width=4,steps=4,window=2,iterations=0,bytes=300000"
    line = f"run -w {stencil} -s static -s shuffles -m cuda:1 --trace {ONCE}"

    def downloads(aware):
        # With the guard off, device memory is plain memory, which any MPI can reach.
        env = {"PODIUM_CUDA_AWARE_MPI": aware, "PODIUM_EMULATOR_UNGUARDED": aware}
        mpirun(2, emulated.words(line), env=env)
        trials = emulated.trials()
        assert len(digests(trials)) == 1
        (static,) = (trial for trial in trials if trial["scheduler"] == "static")
        names, events = static["trace"]["names"], static["trace"]["events"]
        return sum(names[event["name"]] == "gpu0 -> host" for event in events)

    assert downloads("0") == 6  # Two edges at each of the steps but the first.
    assert downloads("1") == 0


def test_lammps_energies_while_parts_migrate(faulty, mpirun, md_data):
    line = f"run -w md:input={md_data}/lammps_droplet.data,steps=100 -s sfc -s shuffles {ONCE}"
    mpirun(3, faulty.words(line))
    with (md_data / "lammps_droplet_thermo.csv").open() as file:
        thermo = list(csv.DictReader(file))[100]
    assert any(trial["parts_migrated"] for trial in faulty.trials())
    for trial in faulty.trials():
        outputs = trial["outputs"]
        assert outputs["potential_energy"] / 3997 == pytest.approx(float(thermo["pe"]), rel=1e-9)
        assert outputs["kinetic_energy"] / 3997 == pytest.approx(float(thermo["ke"]), rel=1e-9)


def test_simulated_ranks_send_what_real_ones_do(faulty, mpirun):
    workloads = " ".join(f"-w {case}" for case in WORKLOADS if not case.startswith("dag"))
    line = f"run {workloads} -s static -s shuffles -m cpu:1 {ONCE}"

    def traffic(flag):
        mpirun(3, faulty.words(f"{line} {flag}"))
        return {
            (
                t["workload"],
                t["scheduler"],
                t["parts_migrated"],
                link["from_rank"],
                link["to_rank"],
            ): (
                link["tiles"],
                link["bytes"],
            )
            for t in faulty.trials()
            for link in t.get("links", [])
        }

    assert traffic("--simulate") == traffic("")
