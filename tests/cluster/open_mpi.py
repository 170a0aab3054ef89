"""Open MPI on one small machine, inside a private network."""

import shlex

from namespace import environment_of, require_programs, wait_until

# Numbers of ranks, and how they reach each other.
LAYOUTS = [(1, "shm"), *((n, way) for n in (2, 3, 4) for way in ("shm", "tcp"))]
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_mpi_yield_when_idle": "1",  # There are more ranks than cores.
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "HWLOC_COMPONENTS": "-gl",  # Or hwloc probes X11 displays.
    "ASAN_OPTIONS": "detect_leaks=0",  # Open MPI leaks, from plug-ins that it has unloaded.
}

# One-sided calls stay in shared memory, whatever the transport, unless `sm` is left out.
NETWORKS = {
    "shm": {"OMPI_MCA_btl": "self,vader", "OMPI_MCA_osc": "sm,pt2pt"},
    "tcp": {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_osc": "pt2pt"},
}


class Mpirun:
    """mpirun(2, podium.words("run -w md"), network="tcp", status=3), in the scratch folder.

    `flags` replaces mpirun's own options; by default it binds no rank to any core.
    """

    def __init__(self, namespace, folder):
        require_programs("mpirun")
        self.namespace = namespace
        self.folder = folder

    def __call__(self, ranks, words, status=0, timeout=300, **options):
        return self.finish(self.start(ranks, words, **options), status, timeout)

    def start(self, ranks, words, network="shm", env=None, flags="--bind-to none", **options):
        command = ["mpirun", "--oversubscribe", *shlex.split(flags), "-n", ranks, *words]
        env = SETTINGS | NETWORKS[network] | (env or {})
        return self.namespace.start(command, env=env, cwd=self.folder, **options)

    def finish(self, process, status=0, timeout=300):
        return self.namespace.finish(process, status, timeout)

    def process_of(self, rank):
        """The id of a rank of the one job that is running, as soon as it has started."""

        def find():
            for process_id in self.namespace.processes():
                if environment_of(process_id).get("OMPI_COMM_WORLD_RANK") == str(rank):
                    return process_id
            return None

        return wait_until(find, f"rank {rank} to start")
