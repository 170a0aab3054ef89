"""Real kernels on real input, under every scheduler, against outside answers."""

import csv

import h5py
import pytest


def every_scheduler(podium):
    return [f"-s {name}" for name in sorted(podium.listed("schedulers") - {"atos"})]


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_the_main_job_prints_verdicts_and_writes_a_file_for_h5py(podium, md_data, tmp_path):
    workload = f"md:input={md_data}/lammps_droplet.data,steps=10"
    table = podium(
        f"run -w '{workload}' -m fast-slow -s round-robin -s work-stealing -s eft -o out.h5"
    ).stdout
    verdicts = {row["scheduler"]: row["verdict"] for row in podium.comparisons()}
    assert list(verdicts) == ["round-robin", "work-stealing", "eft"]
    assert verdicts["round-robin"] == "baseline"
    assert "emulated" in table
    for name, verdict in verdicts.items():
        assert any(name in line and verdict in line for line in table.splitlines())
    assert podium("compare out.h5").stdout == table

    with h5py.File(tmp_path / "out.h5") as file:
        assert file.attrs["schema_version"] == 1
        assert list(file["trials/makespan_s"]) == [t["makespan_s"] for t in podium.trials()]
        assert set(file["trials/status"].asstr()) == {"ok"}
        assert len(file["trials/round"]) == 60
    assert [path.name for path in tmp_path.iterdir()] == ["out.h5"]


@pytest.mark.parametrize(("name", "atoms"), [("droplet", 3997), ("melt4000", 4000)])
def test_energies_match_lammps_under_every_scheduler(podium, md_data, name, atoms):
    podium(
        f"run -w 'md:input={md_data}/lammps_{name}.data,steps=100' -m fast-slow -m cpu:2 "
        f"{' '.join(every_scheduler(podium))} --rounds 1 --warmup 0 -o out.h5"
    )
    thermo = rows(md_data / f"lammps_{name}_thermo.csv")[100]
    trials = podium.trials()
    assert len(trials) == 2 * len(every_scheduler(podium))
    for trial in trials:
        outputs = trial["outputs"]
        assert outputs["potential_energy"] / atoms == pytest.approx(float(thermo["pe"]), rel=1e-9)
        assert outputs["kinetic_energy"] / atoms == pytest.approx(float(thermo["ke"]), rel=1e-9)
    assert len({trial["digest"] for trial in trials}) == 1


def test_nist_values_match_to_their_printed_digits(podium, md_data):
    for row in rows(md_data / "nist_lj_expected.csv"):
        file = md_data / f"lj_sample_config_periodic{row['config']}.txt"
        podium(
            f"run -w 'md:input={file},steps=0,cutoff={row['cutoff']}' -m fast-slow "
            f"{' '.join(every_scheduler(podium))} --rounds 1 --force -o out.h5"
        )
        for trial in podium.trials():
            assert f"{trial['outputs']['potential_energy']:.4E}" == row["published_pair_energy"]
            assert f"{trial['outputs']['virial']:.4E}" == row["published_virial"]
