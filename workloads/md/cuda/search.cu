// md.search: builds the neighbour list. The points are sorted by cell, in single precision, so an
// atom's candidates are nine runs of three cells. A team of lanes sieves them, and compacts what it
// keeps by ballot. The rows wait in shared memory until their group's length is known, so the
// distances are computed once, with no counting pass, and the list is written in whole lines.
//
// One atomic gives a group its room in the tile. Where a group lies therefore varies from run to
// run, but what its rows hold, and in which order, does not.
#include "suite/cuda/load_kernels.cuh"
#include "workloads/md/cuda/bins.cuh"
#include "workloads/md/cuda/kernels.hpp"
#include "workloads/md/cuda/points.cuh"
#include "workloads/md/sieve.hpp"

namespace podium::md::gpu {
namespace {

struct alignas(16) Candidate {
  Coarse position;  // From the part's corner.
  std::uint32_t entry;
};

// Counts the groups that have taken their room in its low bits, and that room in the rest, in the
// least that a group can take. So the last group learns the total from its own atomic.
using Ledger = unsigned long long;
constexpr unsigned ledger_group_bits = 27;
constexpr std::size_t ledger_unit = group_size * row_multiple;
static_assert(groups_for(most_points) <= Ledger{1} << ledger_group_bits);

struct Candidates {
  Bins bins;
  Candidate* by_point;
  Candidate* by_bin;
  Ledger* ledger;
};

__global__ void __launch_bounds__(block_size)
    bin_points(const __grid_constant__ Points points, const __grid_constant__ Candidates candidates,
               Vector corner) {
  const std::uint32_t point = thread_in_grid();
  if (point == 0) *candidates.ledger = 0;
  if (point >= points.size()) return;
  const Vector position = points[point];
  candidates.bins.enter(point, position);
  candidates.by_point[point] = {coarse_from(corner, position), entry_of(point)};
}

__global__ void __launch_bounds__(block_size)
    place_points(const __grid_constant__ Candidates candidates) {
  const std::uint32_t point = thread_in_grid();
  if (point >= candidates.bins.items) return;
  candidates.by_bin[candidates.bins.sorted_place(point)] = candidates.by_point[point];
}

// Where a search's outcome goes.
struct Report {
  Status* status;
  ListHeader* header;
  std::uint64_t* used;
  std::size_t capacity;
  std::uint32_t atoms;
  std::uint32_t points;

  __device__ void write(std::uint64_t entries) const {
    const std::size_t entry_bytes = entry_bytes_for(points);
    const std::size_t bytes = List::bytes(atoms, entries, entry_bytes).count;
    const bool fits = bytes <= capacity;
    status->needs.points = points;
    status->needs.entries = entries;
    if (!fits) status->overflowed = true;
    *header = {fits ? groups_for(atoms) : 0, entry_bytes};
    *used = fits ? bytes : sizeof(ListHeader);
  }
};

__global__ void report_no_rows(Report report) { report.write(0); }

template <class Entry>
struct Listing {
  Candidates candidates;
  float radius_squared;
  ListSections<Entry> list;
  Report report;
};

// Enough for a liquid at the usual cutoff, and 4 more than a multiple of the banks. A group with a
// longer row is sieved a second time, straight into the list.
constexpr unsigned staged_length = 132;
template <class Entry>
using StagedRows = std::array<std::array<Entry, staged_length>, group_size>;

__device__ std::uint32_t most_of_teams(std::uint32_t value) {
  return reduce<warp_size, team_size>(
      value, [](std::uint32_t one, std::uint32_t other) { return std::max(one, other); });
}

// Returns how many neighbours the team's atom has, and writes the first `room` of them.
template <class Entry>
__device__ std::uint32_t sieve_row(const Listing<Entry>& job, Entry* row, std::uint32_t room) {
  const Bins& bins = job.candidates.bins;
  const std::uint32_t atom = thread_in_grid() / team_size;
  const bool exists = atom < job.report.atoms;
  const Candidate centre = job.candidates.by_point[exists ? atom : 0];
  const std::uint32_t corner_bin =
      bins.homes[exists ? atom : 0] - 1 - bins.grid.row() - bins.grid.plane();

  std::uint32_t length = 0;
  for (unsigned run = 0; run < 9; ++run) {
    // A run that passes the last bin goes on from the first.
    const std::uint32_t last_bin = bins.grid.bins() - 1;
    const std::uint32_t from =
        (corner_bin + run % 3 * bins.grid.row() + run / 3 * bins.grid.plane()) & last_bin;
    const std::uint32_t to = (from + 3) & last_bin;
    const std::uint32_t first = bins.starts[from];
    const std::uint32_t end = exists ? bins.starts[to] + (to < from ? bins.items : 0) : first;

    const std::uint32_t rounds = most_of_teams((end - first + team_size - 1) / team_size);
    for (std::uint32_t round = 0; round < rounds; ++round) {
      const std::uint32_t at = first + round * team_size + lane_in_team();
      const std::uint32_t wrapped = at < bins.items ? at : at - bins.items;
      const Candidate other = job.candidates.by_bin[at < end ? wrapped : 0];
      float squared = 0;
      for (std::size_t axis = 0; axis < axes; ++axis) {
        const float apart = centre.position[axis] - other.position[axis];
        squared += apart * apart;
      }
      const bool near = at < end && squared <= job.radius_squared && other.entry != centre.entry;
      const unsigned keepers =
          __ballot_sync(whole_warp, near) >> (team_in_warp() * team_size) & ((1U << team_size) - 1);
      const std::uint32_t slot = length + bits_below(keepers, lane_in_team());
      if (near && slot < room) row[slot] = static_cast<Entry>(other.entry);
      length += __popc(keepers);
    }
  }
  return length;
}

// By one lane. Returns the group's first entry.
template <class Entry>
__device__ Ledger take_room(const Listing<Entry>& job, std::uint32_t row_length) {
  const Ledger units = row_length / row_multiple;
  const Ledger before = atomicAdd(job.candidates.ledger, units << ledger_group_bits | 1);
  const Ledger first = (before >> ledger_group_bits) * ledger_unit;
  job.list.groups[warp_in_grid()] = {first, row_length};
  if (before % (Ledger{1} << ledger_group_bits) == groups_for(job.report.atoms) - 1) {
    // With the slack that a CPU would need, should it run this window again.
    job.report.write(first + units * ledger_unit + sieve_slack);
  }
  return first;
}

// Without the second bound, ptxas spills registers to make room for more blocks.
template <class Entry>
__global__ void __launch_bounds__(block_size, 4)
    list_neighbours(const __grid_constant__ Listing<Entry> job) {
  if (warp_in_grid() >= groups_for(job.report.atoms)) return;
  StagedRows<Entry>& staged = cuda::dynamic_shared<StagedRows<Entry>>()[warp_in_block()];
  const std::uint32_t length = sieve_row(job, staged[team_in_warp()].data(), staged_length);
  constexpr auto multiple = static_cast<std::uint32_t>(row_multiple);
  const std::uint32_t row_length = (most_of_teams(length) + multiple - 1) / multiple * multiple;

  const Ledger first = __shfl_sync(whole_warp, lane() == 0 ? take_room(job, row_length) : 0, 0);
  if (first + group_size * row_length > job.list.entries.size()) return;
  Entry* const rows = job.list.entries.data() + first;

  const auto pad = [&](Entry* row) {
    for (std::uint32_t at = length + lane_in_team(); at < row_length; at += team_size) {
      row[at] = static_cast<Entry>(entry_of(job.report.points));
    }
  };
  if (row_length > staged_length) {
    Entry* const row = rows + std::size_t{team_in_warp()} * row_length;
    sieve_row(job, row, row_length);
    pad(row);
    return;
  }
  pad(staged[team_in_warp()].data());
  __syncwarp();
  for (unsigned row = 0; row < group_size; ++row) {
    for (std::uint32_t at = lane(); at < row_length; at += warp_size) {
      rows[row * row_length + at] = staged[row][at];
    }
  }
}

template <class Entry>
void launch_listing(const GpuTask& task, const Candidates& candidates, const Report& report) {
  const Domain& domain = task.constants<Constants>().domain;
  const float radius = coarse_radius(domain.reach, std::ranges::max(domain.edge));
  const cuda::Grid grid =
      grid_for(std::size_t{report.atoms} * team_size, warps_per_block * sizeof(StagedRows<Entry>));
  cuda::launch(
      list_neighbours<Entry>, grid, task.stream.handle(),
      {candidates, radius * radius, {task.tile<std::byte>(search::list), report.atoms}, report});
}

}  // namespace

void run_search(const GpuTask& task) {
  const Points points(task, search::state, search::ghosts);
  const Report report{.status = status_in(task),
                      .header = task.tile<ListHeader>(search::list).data(),
                      .used = &task.stream.used_lengths()[search::list],
                      .capacity = task.tile<std::byte>(search::list).size(),
                      .atoms = points.atoms(),
                      .points = points.size()};
  cudaStream_t stream = task.stream.handle();
  if (points.atoms() == 0 || List::bytes(points.atoms(), 0, 0).count > report.capacity) {
    cuda::launch(report_no_rows, {1, 1}, stream, report);
    return;
  }

  const Domain& domain = task.constants<Constants>().domain;
  const Place place = domain.place_of(task.part);
  const Vector corner{place[0] * domain.edge[0], place[1] * domain.edge[1],
                      place[2] * domain.edge[2]};
  const FoldedGrid grid(domain, place, points.atoms());
  const Bytes copy = Arena::bytes<Candidate>(points.size());
  Arena arena(task.stream.scratch(Bins::scratch(grid, points.size()) + copy + copy +
                                  Arena::bytes<Ledger>(1)));
  const Candidates candidates{.bins = {grid, points.size(), arena},
                              .by_point = arena.take<Candidate>(points.size()).data(),
                              .by_bin = arena.take<Candidate>(points.size()).data(),
                              .ledger = arena.take<Ledger>(1).data()};

  candidates.bins.clear(task);
  cuda::launch(bin_points, grid_for(points.size()), stream, points, candidates, corner);
  candidates.bins.sort(task);
  cuda::launch(place_points, grid_for(points.size()), stream, candidates);
  const bool narrow = entry_bytes_for(points.size()) == 2;
  (narrow ? launch_listing<std::uint16_t> : launch_listing<std::uint32_t>)(task, candidates,
                                                                           report);
}

void load_search() {
  cuda::load_kernels(bin_points, place_points, report_no_rows, list_neighbours<std::uint16_t>,
                     list_neighbours<std::uint32_t>);
}

}  // namespace podium::md::gpu
