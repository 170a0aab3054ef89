// md.settle: sorts the atoms that have arrived by cell, so that the atoms of a list's group share
// their neighbours. One stable split into 26 ways then writes the borders and all the halos.
#include "suite/cuda/load_kernels.cuh"
#include "workloads/md/cuda/bins.cuh"
#include "workloads/md/cuda/kernels.hpp"
#include "workloads/md/cuda/split.cuh"

namespace podium::md::gpu {
namespace {

struct Sorting {
  Incoming incoming;
  Bins bins;
  Atom* state;
  Vector* anchors;
};

struct Transposers {
  Transposer<Atom> atoms;
  Transposer<Vector> anchors;
};

__global__ void __launch_bounds__(block_size) bin_atoms(const __grid_constant__ Sorting job) {
  const std::uint32_t item = thread_in_grid();
  if (item < job.bins.items) job.bins.enter(item, job.incoming[item].position);
}

__global__ void __launch_bounds__(block_size) place_atoms(const __grid_constant__ Sorting job) {
  const std::uint32_t item = thread_in_grid();
  const bool exists = item < job.bins.items;
  Atom atom{};
  std::uint32_t place = 0;
  if (exists) {
    atom = job.incoming[item];
    place = job.bins.sorted_place(item);
  }
  Transposers& transposers = cuda::dynamic_shared<Transposers>()[warp_in_block()];
  transposers.atoms.store(exists ? job.state + place : nullptr, atom);
  transposers.anchors.store(exists ? job.anchors + place : nullptr, atom.position);
}

struct Bordering {
  Domain domain;
  Place place;
  std::uint32_t arrived;
  bool atoms_fit;  // If not, the split has no items.
  Status* status;
  Outgoing<Atom> state;
  Outgoing<Vector> anchors;
  Outgoing<std::uint32_t> borders;
  Outgoing<Vector, directions> halos;
  Split split;
};

struct BorderShared {
  Split::Shared split;
  // Each warp's own copy of where the directions start in the borders.
  std::array<std::array<std::uint32_t, warp_size>, warps_per_block> starts;
};

__global__ void __launch_bounds__(block_size) tally_borders(const __grid_constant__ Bordering job) {
  job.split.tally(
      [&](std::uint32_t atom) { return job.domain.borders(job.place, job.anchors.items()[atom]); });
}

// By one warp, whose lanes hold the halos' lengths. After an overflow the part is left empty, which
// keeps the rest of the window within bounds.
__device__ void report_borders(const Bordering& job, bool fits, std::uint32_t length,
                               std::uint32_t total) {
  if (lane() < directions) {
    job.status->needs.halo[lane()] = length;
    job.borders.items()[lane()] = fits ? length : 0;
    job.halos.set_length(fits ? length : 0, lane());
  }
  if (lane() != 0) return;
  job.status->needs.atoms = job.arrived;
  if (!fits) job.status->overflowed = true;
  job.state.set_length(fits ? job.arrived : 0);
  job.anchors.set_length(fits ? job.arrived : 0);
  job.borders.set_length(fits ? total : directions);
}

__global__ void __launch_bounds__(block_size) send_borders(const __grid_constant__ Bordering job) {
  Split::Cursor cursor = job.split.start();
  const std::uint32_t length = cursor.total;
  const std::uint32_t end = std::uint32_t{directions} + running_sum(length);
  const bool way_fits =
      lane() >= directions || (length <= job.halos.room(lane()) && end <= job.borders.room());
  const bool fits = __all_sync(whole_warp, way_fits) && job.atoms_fit;

  auto& starts = cuda::dynamic_shared<BorderShared>()->starts[warp_in_block()];
  starts[lane()] = end - length;
  __syncwarp();
  if (warp_in_grid() == 0) report_borders(job, fits, length, starts[directions]);
  if (!fits) return;

  job.split.for_each_round([&](std::uint32_t atom, bool /*exists*/) {
    job.split.deal(atom, cursor, [&](unsigned direction, std::uint32_t slot) {
      job.borders.items()[starts[direction] + slot] = atom;
      job.halos.items(direction)[slot] = job.anchors.items()[atom];
    });
  });
}

}  // namespace

void run_settle(const GpuTask& task) {
  const Domain& domain = task.constants<Constants>().domain;
  const Place place = domain.place_of(task.part);
  const Incoming incoming(task, settle::incoming);
  const Outgoing<Atom> state(task, settle::state);
  const Outgoing<Vector> anchors(task, settle::anchors);
  const bool fit = incoming.size() <= std::min(state.room(), anchors.room());
  const std::uint32_t atoms = fit ? incoming.size() : 0;

  const FoldedGrid grid(domain, place, atoms);
  Arena arena(task.stream.scratch(Bins::scratch(grid, atoms) + Split::scratch(task, atoms)));
  cudaStream_t stream = task.stream.handle();
  if (atoms != 0) {
    const Sorting sorting{incoming, {grid, atoms, arena}, state.items(), anchors.items()};
    sorting.bins.clear(task);
    cuda::launch(bin_atoms, grid_for(atoms), stream, sorting);
    sorting.bins.sort(task);
    cuda::launch(place_atoms, grid_for(atoms, warps_per_block * sizeof(Transposers)), stream,
                 sorting);
  }

  const Bordering job{.domain = domain,
                      .place = place,
                      .arrived = incoming.size(),
                      .atoms_fit = fit,
                      .status = status_in(task),
                      .state = state,
                      .anchors = anchors,
                      .borders = {task, settle::borders},
                      .halos = {task, settle::halos},
                      .split = {task, atoms, arena}};
  cuda::launch(tally_borders, job.split.grid(), stream, job);
  cuda::launch(send_borders, job.split.grid(sizeof(BorderShared)), stream, job);
}

void load_settle() { cuda::load_kernels(bin_atoms, place_atoms, tally_borders, send_borders); }

}  // namespace podium::md::gpu
