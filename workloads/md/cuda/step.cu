// md.step and md.measure, in three launches: one copies the atoms and ghosts into an array of
// points; one computes the forces from that copy and moves each atom at once, so forces never go to
// memory; one writes all the halos, while its first block adds up what the second one's blocks saw.
// Every sum is a tree whose shape depends only on the number of atoms.
#include "suite/cuda/load_kernels.cuh"
#include "suite/cuda/piece_queue.cuh"
#include "workloads/md/cuda/forces.cuh"
#include "workloads/md/cuda/kernels.hpp"
#include "workloads/md/cuda/points.cuh"
#include "workloads/md/verlet.hpp"

namespace podium::md::gpu {
namespace {

__global__ void __launch_bounds__(block_size)
    gather_points(const __grid_constant__ Points source, Point* points) {
  const std::uint32_t point = thread_in_grid();
  if (point > source.size()) return;
  points[point] = point == source.size() ? filler() : Point{source[point], 0};
}

// Over every `stride`th lane. The warp's first lane gets the result.
template <unsigned stride, class Summary>
__device__ Summary merge_in_warp(const Summary& summary) {
  return reduce<warp_size, stride>(summary, [](Summary one, const Summary& other) {
    one.merge(other);
    return one;
  });
}

template <class Summary>
__device__ Summary merge_in_order(const Summary* summaries, std::uint32_t count) {
  Summary summary = summaries[0];
  for (std::uint32_t at = 1; at < count; ++at) summary.merge(summaries[at]);
  return summary;
}

// Over the first lane of each warp. The block's first thread gets the result.
template <class Summary>
__device__ Summary merge_warps(const Summary& summary) {
  return cuda::reduce_warps(summary, cuda::dynamic_shared<Summary>(),
                            [](Summary total, const Summary& other) {
                              total.merge(other);
                              return total;
                            });
}

// A Summary is a Motion for md.step, and a Measurement for md.measure.
template <class Summary>
struct Stepping {
  Verlet verlet;
  Potential potential;
  Status* status;
  std::uint32_t atom_count;
  Atom* atoms;
  const Vector* anchors;
  Observation* observations;  // Only if the run ends here.
  Point* points;
  Summary* summaries;  // One for each block of move_atoms, or each shared piece.
};

// The whole warp calls this for one group of the list.
template <class Summary, class Entry>
__device__ Summary move_group(const Stepping<Summary>& job, std::uint32_t group,
                              const ListGroup* groups, const Entry* entries) {
  constexpr bool measures = std::is_same_v<Summary, Measurement>;
  Summary summary;
  if (job.status->overflowed) return summary;
  const std::uint32_t number = group * std::uint32_t{group_size} + team_in_warp();
  const Point here = job.points[std::min(number, job.atom_count - 1)];
  const Felt felt =
      sum_row<measures>(job.potential, job.points, entries, groups[group], here.position);
  if (lane_in_team() == 0 && number < job.atom_count) {
    Atom atom{here.position, job.atoms[number].velocity};
    if constexpr (measures) {
      summary.advance(job.verlet, atom, job.anchors[number], felt.observation, felt.pairs);
      if (job.verlet.ends_run) job.observations[number] = felt.observation;
    } else {
      summary.advance(job.verlet, atom, job.anchors[number], felt.observation.force);
    }
    job.atoms[number].position = atom.position;
    job.atoms[number].velocity = atom.velocity;
  }
  return merge_in_warp<team_size>(summary);
}

// A piece is a group of the list. Shared pieces leave a summary each, which close_step merges just
// as a block would have, so the two forms round alike.
template <class Summary, class Entry>
__global__ void __launch_bounds__(block_size)
    move_atoms(const __grid_constant__ Stepping<Summary> job, const ListGroup* groups,
               const Entry* entries, cuda::PieceQueue pieces) {
  auto* const shared = cuda::dynamic_shared<Summary>();
  if (lane() == 0) shared[warp_in_block()] = {};
  pieces.for_each([&](std::uint32_t group) {
    const Summary summary = move_group(job, group, groups, entries);
    if (lane() == 0)
      (pieces.is_shared() ? job.summaries[group] : shared[warp_in_block()]) = summary;
  });
  if (pieces.is_shared()) return;
  __syncthreads();
  if (threadIdx.x == 0) job.summaries[blockIdx.x] = merge_in_order(shared, warps_per_block);
}

struct Sending {
  const std::uint32_t* borders = nullptr;  // Null if no step follows.
  Outgoing<Vector, directions> halos;
};

// A thread for each coordinate, so that a warp's stores are contiguous.
__device__ void send_halos(const Sending& job, const Atom* atoms, unsigned block) {
  Runs& runs = *cuda::dynamic_shared<Runs>();
  if (warp_in_block() == 0) {
    const std::uint32_t length = lane() < directions ? job.borders[lane()] : 0;
    runs.starts[lane()] = running_sum(length) - length;
    if (block == 0 && lane() < directions) job.halos.set_length(length, lane());
  }
  __syncthreads();
  const std::size_t coordinate = std::size_t{block} * block_size + threadIdx.x;
  const auto item = static_cast<std::uint32_t>(coordinate / axes);
  const std::size_t axis = coordinate % axes;
  if (item >= runs.total()) return;
  const unsigned direction = runs.run_of(item);
  job.halos.items(direction)[item - runs.starts[direction]][axis] =
      atoms[job.borders[directions + item]].position[axis];
}

struct Closing {
  std::uint32_t summaries;
  std::uint32_t run;  // How many of them stand for one block.
  bool overflowed;
  Outgoing<Observation> observations;  // Only if the run ends here.
};

template <class Summary>
__global__ void __launch_bounds__(block_size)
    close_step(const __grid_constant__ Stepping<Summary> job,
               const __grid_constant__ Sending sending, const __grid_constant__ Closing closing) {
  if (blockIdx.x != 0) return send_halos(sending, job.atoms, blockIdx.x - 1);

  Summary summary;
  for (std::uint32_t at = threadIdx.x * closing.run; at < closing.summaries;
       at += block_size * closing.run) {
    summary.merge(
        merge_in_order(job.summaries + at, std::min(closing.run, closing.summaries - at)));
  }
  summary = merge_warps(merge_in_warp<1>(summary));
  if (threadIdx.x != 0) return;
  summary.report(job.verlet, *job.status);
  if (closing.overflowed) job.status->overflowed = true;
  if (job.verlet.ends_run) closing.observations.set_length(job.atom_count);
}

template <class Summary, class Entry>
void launch_step(const GpuTask& task, const Points& points) {
  const Verlet verlet(task);

  // A search that overflowed leaves only the list's header.
  Closing closing{.overflowed = task.used(step::list) < List::bytes(points.atoms(), 0, 0)};
  if (verlet.ends_run) {
    closing.observations = {task, step::observations};
    closing.overflowed |= closing.observations.room() < points.atoms();
  }
  const std::uint32_t atoms = closing.overflowed ? 0 : points.atoms();
  const auto groups = static_cast<unsigned>(groups_for(atoms));
  const cuda::PiecePlan plan(task, move_atoms<Summary, Entry>, block_size,
                             warps_per_block * sizeof(Summary), groups);
  closing.run = plan.is_shared() ? warps_per_block : 1;
  closing.summaries = plan.is_shared() ? groups : (groups + warps_per_block - 1) / warps_per_block;

  Arena arena(task.stream.scratch(Arena::bytes<Point>(points.size() + 1) +
                                  Arena::bytes<Summary>(closing.summaries) +
                                  Arena::bytes<unsigned>(1)));
  const Stepping<Summary> job{.verlet = verlet,
                              .potential = Potential(verlet.physics),
                              .status = status_in(task),
                              .atom_count = atoms,
                              .atoms = items_of<Atom>(task, step::state),
                              .anchors = items_of<Vector>(task, step::anchors),
                              .observations = closing.observations.items(),
                              .points = arena.take<Point>(points.size() + 1).data(),
                              .summaries = arena.take<Summary>(closing.summaries).data()};
  if (atoms != 0) {
    cuda::launch(gather_points, grid_for(points.size() + 1), task.stream.handle(), points,
                 job.points);
    const ListSections<Entry> list(task.tile<std::byte>(step::list), atoms);
    cuda::launch(move_atoms<Summary, Entry>, plan.grid(), task.stream.handle(), job, list.groups,
                 list.entries.data(), plan.open(arena.take<std::byte>(sizeof(unsigned))));
  }

  Sending sending;
  unsigned blocks = 1;
  if ((task.arguments[1] & step::sends) != 0) {
    sending = {items_of<std::uint32_t>(task, step::borders), {task, step::halos}};
    const std::size_t sent = count_of<std::uint32_t>(task, step::borders) - directions;
    blocks += cuda::blocks_for(axes * sent, block_size);
  }
  cuda::launch(close_step<Summary>, {blocks, block_size, block_size * sizeof(Summary)},
               task.stream.handle(), job, sending, closing);
}

template <class Summary>
void launch_step(const GpuTask& task) {
  const Points points(task, step::state, step::ghosts);
  if (entry_bytes_for(points.size()) == 2) return launch_step<Summary, std::uint16_t>(task, points);
  launch_step<Summary, std::uint32_t>(task, points);
}

}  // namespace

void run_step(const GpuTask& task) { launch_step<Motion>(task); }
void run_measure(const GpuTask& task) { launch_step<Measurement>(task); }

void load_step() {
  cuda::load_kernels(gather_points, move_atoms<Motion, std::uint16_t>,
                     move_atoms<Motion, std::uint32_t>, move_atoms<Measurement, std::uint16_t>,
                     move_atoms<Measurement, std::uint32_t>, close_step<Motion>,
                     close_step<Measurement>);
}

}  // namespace podium::md::gpu
