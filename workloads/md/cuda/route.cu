// md.route: wraps each atom into the box and sends it towards its part. It is one stable split
// into 27 ways, so every tile gets its atoms in the order in which they came.
#include "suite/cuda/load_kernels.cuh"
#include "workloads/md/cuda/kernels.hpp"
#include "workloads/md/cuda/split.cuh"

namespace podium::md::gpu {
namespace {

struct Routing {
  Domain domain;
  Place place;
  bool is_first_hop;
  Status* status;
  Incoming incoming;
  Outgoing<Atom, directions + 1> outgoing;
  Split split;
};

struct Shared {
  Split::Shared split;
  std::array<Transposer<Atom>, warps_per_block> transposers;
};

__global__ void __launch_bounds__(block_size) tally_migrants(const __grid_constant__ Routing job) {
  if (job.is_first_hop && blockIdx.x == 0) {
    auto* const report = reinterpret_cast<std::byte*>(job.status);
    for (unsigned at = threadIdx.x; at < sizeof(Status); at += block_size) report[at] = {};
  }
  job.split.tally([&](std::uint32_t item) {
    return 1U << job.domain.heading(job.place, job.domain.wrap(job.incoming[item].position));
  });
}

// By one warp, whose lanes hold the ways' totals.
__device__ void report_migrants(const Routing& job, std::uint64_t total) {
  const unsigned way = lane();
  bool overflowed = false;
  if (way <= stay) {
    std::uint64_t& needed = job.status->needs.migrants[way];
    needed = std::max(needed, total);
    overflowed = total > job.outgoing.room(way);
    job.outgoing.set_length(overflowed ? job.outgoing.room(way) : total, way);
  }
  if (__any_sync(whole_warp, overflowed) && way == 0) job.status->overflowed = true;
}

__global__ void __launch_bounds__(block_size) send_migrants(const __grid_constant__ Routing job) {
  Split::Cursor cursor = job.split.start();
  if (warp_in_grid() == 0) report_migrants(job, cursor.total);

  Transposer<Atom>& transposer = cuda::dynamic_shared<Shared>()->transposers[warp_in_block()];
  job.split.for_each_round([&](std::uint32_t item, bool exists) {
    Atom atom{};
    if (exists) atom = job.incoming[item];
    Atom* target = nullptr;
    job.split.deal(item, cursor, [&](unsigned way, std::uint32_t slot) {
      if (slot < job.outgoing.room(way)) target = job.outgoing.items(way) + slot;
    });
    atom.position = job.domain.wrap(atom.position);
    transposer.store(target, atom);
  });
}

}  // namespace

void run_route(const GpuTask& task) {
  const Domain& domain = task.constants<Constants>().domain;
  const Incoming incoming(task, route::incoming);
  Arena arena(task.stream.scratch(Split::scratch(task, incoming.size())));
  const Routing job{.domain = domain,
                    .place = domain.place_of(task.part),
                    .is_first_hop = task.arguments[0] == 0,
                    .status = status_in(task),
                    .incoming = incoming,
                    .outgoing = {task, route::outgoing},
                    .split = {task, incoming.size(), arena}};
  cuda::launch(tally_migrants, job.split.grid(), task.stream.handle(), job);
  cuda::launch(send_migrants, job.split.grid(sizeof(Shared)), task.stream.handle(), job);
}

void load_route() { cuda::load_kernels(tally_migrants, send_migrants); }

}  // namespace podium::md::gpu
