#include "tests/benchmarks/stencil_peers.hpp"

#include <starpu.h>
#include <tbb/flow_graph.h>
#include <tbb/task_arena.h>

#include <cstdlib>
#include <deque>
#include <stdexcept>

#include "suite/hash.hpp"
#include "tests/benchmarks/contender.hpp"
#include "workloads/synthetic/kernel.hpp"

namespace podium::bench {
namespace {

constexpr int task_count = Stencil::width * Stencil::steps;

template <class Visit>
void in_program_order(const Visit& visit) {
  for (int task = 0; task < task_count; ++task) visit(task / Stencil::width, task % Stencil::width);
}

}  // namespace

Stencil::Stencil(std::uint64_t iterations) : iterations_(iterations) {
  for (std::size_t k = 0; k < cells_.size(); ++k) cells_[k].value = mix(1, k);
}

void Stencil::run_task(int step, int point) {
  std::uint64_t sum = cell(slot(step, point));
  for (int input = first_input(point); input <= last_input(point); ++input) {
    sum = synthetic::fold(sum, cell(slot(step - 1, input)));
  }
  cell(slot(step, point)) = synthetic::compute(sum, iterations_);
}

std::uint64_t Stencil::checksum() const {
  std::uint64_t sum = 0;
  for (const Cell& each : cells_) sum = mix(sum, each.value);
  return sum;
}

double run_serially(Stencil& stencil) {
  return seconds_taken(
      [&] { in_program_order([&](int step, int point) { stencil.run_task(step, point); }); });
}

double run_on_openmp(Stencil& stencil) {
  double seconds = 0;
  const auto submit = [grid = &stencil](int step, int point) {
    Stencil* const target = grid;
    [[maybe_unused]] std::uint64_t* const own = &target->cell(Stencil::slot(step, point));
    const auto input = [&](int at) { return &target->cell(Stencil::slot(step - 1, at)); };
    [[maybe_unused]] const std::uint64_t* const left = input(Stencil::first_input(point));
    [[maybe_unused]] const std::uint64_t* const middle = input(point);
    [[maybe_unused]] const std::uint64_t* const right = input(Stencil::last_input(point));
#pragma omp task firstprivate(target, step, point) depend(inout : own[0]) \
    depend(in : left[0], middle[0], right[0])
    target->run_task(step, point);
  };
#pragma omp parallel num_threads(cores)
#pragma omp single
  seconds = seconds_taken([&] {
    in_program_order(submit);
#pragma omp taskwait
  });
  return seconds;
}

double run_on_onetbb(Stencil& stencil) {
  using tbb::flow::continue_msg;
  static tbb::task_arena arena(cores);
  return arena.execute([&] {
    tbb::flow::graph graph;
    std::deque<tbb::flow::continue_node<continue_msg>> nodes;
    return seconds_taken([&] {
      in_program_order([&](int step, int point) {
        nodes.emplace_back(graph,
                           [&, step, point](continue_msg) { stencil.run_task(step, point); });
        if (step == 0) return;
        for (int input = Stencil::first_input(point); input <= Stencil::last_input(point);
             ++input) {
          make_edge(nodes[(step - 1) * Stencil::width + input], nodes.back());
        }
      });
      for (int point = 0; point < Stencil::width; ++point) nodes[point].try_put({});
      graph.wait_for_all();
    });
  });
}

StarPu::StarPu() {
  setenv("STARPU_SILENT", "1", 0);
  starpu_conf settings;
  starpu_conf_init(&settings);
  settings.ncpus = cores;
  settings.ncuda = settings.nopencl = 0;
  if (starpu_init(&settings) != 0) throw std::runtime_error("StarPU did not start");
  starpu_pause();
}

StarPu::~StarPu() {
  starpu_resume();
  starpu_shutdown();
}

double StarPu::run(Stencil& stencil) {
  struct Job {
    Stencil* stencil;
    int step;
    int point;
  };
  std::vector<Job> jobs;
  in_program_order([&](int step, int point) { jobs.push_back({&stencil, step, point}); });
  starpu_codelet codelet;
  starpu_codelet_init(&codelet);
  codelet.nbuffers = STARPU_VARIABLE_NBUFFERS;
  codelet.cpu_funcs[0] = [](void** /*buffers*/, void* argument) {
    const Job& job = *static_cast<Job*>(argument);
    job.stencil->run_task(job.step, job.point);
  };

  starpu_resume();
  std::array<starpu_data_handle_t, 2 * Stencil::width> handles{};
  for (int slot = 0; slot < 2 * Stencil::width; ++slot) {
    starpu_variable_data_register(&handles[slot], STARPU_MAIN_RAM,
                                  reinterpret_cast<std::uintptr_t>(&stencil.cell(slot)),
                                  sizeof(std::uint64_t));
  }
  const double seconds = seconds_taken([&] {
    for (Job& job : jobs) {
      starpu_task* task = starpu_task_create();
      task->cl = &codelet;
      task->cl_arg = &job;
      int count = 0;
      for (int at = Stencil::first_input(job.point); at <= Stencil::last_input(job.point); ++at) {
        task->handles[count] = handles[Stencil::slot(job.step - 1, at)];
        task->modes[count++] = STARPU_R;
      }
      task->handles[count] = handles[Stencil::slot(job.step, job.point)];
      task->modes[count++] = STARPU_RW;
      task->nbuffers = count;
      if (starpu_task_submit(task) != 0) throw std::runtime_error("StarPU refused a task");
    }
    starpu_task_wait_for_all();
  });
  for (starpu_data_handle_t handle : handles) starpu_data_unregister(handle);
  starpu_pause();
  return seconds;
}

}  // namespace podium::bench
