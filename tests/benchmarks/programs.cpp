#include "tests/benchmarks/programs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>
#include <thread>

#include "results/store.hpp"
#include "suite/text_file.hpp"
#include "tests/benchmarks/contender.hpp"
#include "tests/support/files.hpp"

namespace podium::bench {

void run_program(Words words, const std::filesystem::path& log,
                 const std::function<void(pid_t)>& watch) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + words[0]);

  int status = 0;
  while (waitpid(child, &status, watch ? WNOHANG : 0) == 0) {
    watch(child);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (status != 0) throw std::runtime_error(words[0] + " failed: " + read_file(log));
}

Words under_mpirun(std::size_t ranks, const std::filesystem::path& scratch, const Words& words) {
  constexpr const char* script = R"(set -e
    PATH="$PATH:/usr/sbin:/sbin"
    ip link set lo up
    ip addr add 127.0.0.2/8 dev lo
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
    export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo HWLOC_COMPONENTS=-gl
    export OMPI_MCA_osc="${OMPI_MCA_osc:-sm,pt2pt}" OMP_NUM_THREADS=1 TMPDIR="$0"
    exec mpirun --oversubscribe -n "$@")";
  Words command{"unshare", "--net", "sh", "-c", script, scratch, std::to_string(ranks)};
  if (geteuid() != 0) command.insert(command.begin() + 1, "--map-root-user");
  command.insert(command.end(), words.begin(), words.end());
  return command;
}

std::vector<Trial> run_trials(const Pairing& pairing) {
  const test::ScratchFolder folder;
  const std::string machine = fmt::format("cpu:{}", cores / pairing.ranks);
  Words words{PODIUM_PROGRAM, "run", "-w", pairing.workload, "-s", pairing.scheduler, "-m", machine,
              "--rounds",     "3",   "-o", folder / "out.h5"};
  if (pairing.ranks > 1) words = under_mpirun(pairing.ranks, folder / "", words);
  if (pairing.over_tcp) {
    words.insert(words.begin(), {"env", "OMPI_MCA_btl=self,tcp", "OMPI_MCA_osc=pt2pt"});
  }
  run_program(words, folder / "log");
  return read_results(folder / "out.h5").trials;
}

double median_makespan(const std::vector<Trial>& trials) {
  std::vector<double> makespans(trials.size());
  std::ranges::transform(trials, makespans.begin(), &Trial::makespan_s);
  return median(makespans);
}

double number_after(std::string_view label, const std::filesystem::path& path) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) return std::stod(line.substr(label.size()));
  }
  return 0;
}

double peak_mebibytes_of(pid_t process) {
  return number_after("VmHWM:", fmt::format("/proc/{}/status", process)) / 1024;
}

double peak_mebibytes_running(Words words, const std::filesystem::path& log) {
  double most = 0;
  run_program(std::move(words), log,
              [&](pid_t run) { most = std::max(most, peak_mebibytes_of(run)); });
  return most;
}

}  // namespace podium::bench
