#include "drivers/slurm/job_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <fstream>
#include <system_error>

#include "results/file.hpp"
#include "results/output_checks.hpp"
#include "results/paths.hpp"
#include "suite/error.hpp"

namespace podium::slurm {
namespace {

namespace fs = std::filesystem;

// Its presence also shows that the folder is Podium's to replace.
constexpr const char* fingerprint_name = "fingerprint";
constexpr const char* jobs_name = "jobs";

fs::path aside(fs::path path) { return path += ".replaced"; }

void write_text(const fs::path& path, std::string_view text) {
  File(path, O_WRONLY | O_CREAT | O_TRUNC).write(0, text);
}

void refuse_queued_jobs(const Submission& submission) {
  std::ifstream file(submission.folder() / jobs_name);
  for (std::string line; std::getline(file, line);) {
    if (const auto job = parse_job_id(line); job && is_queued(*job)) {
      throw InputError(fmt::format("job {} is still in the queue for {}; wait, or scancel it",
                                   job->number, submission.output.string()));
    }
  }
}

// A script that was given to sbatch by hand leaves its copy of the experiment, and no fingerprint.
bool is_ours(const fs::path& folder) {
  if (!is_directory(folder)) return false;
  if (is_present(folder / fingerprint_name)) return true;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.path().filename().string().starts_with("nodes-")) return false;
  }
  return true;
}

}  // namespace

void check_destination(const Submission& submission, bool force) {
  const fs::path& output = submission.output;
  const fs::path folder = submission.folder();
  require_result_output(output);
  if (is_present(folder) && !is_ours(folder)) {
    throw InputError(folder.string() + " is in the way, and Podium did not make it");
  }
  refuse_queued_jobs(submission);
  if (force) return;
  const bool has_journal = is_present(journal_path(output));
  if (!submission.resume) {
    refuse_existing(output, has_journal);
    refuse_existing(folder, false);
    return;
  }
  // A lone job checks the file that it resumes. With several, a mismatch would show only at the
  // end.
  std::string earlier;
  std::ifstream(folder / fingerprint_name) >> earlier;
  if (earlier.empty() ? submission.needs_merge() && (is_present(output) || has_journal)
                      : earlier != submission.fingerprint) {
    throw InputError(fmt::format(
        "{} was begun with another experiment, or other nodes, ranks, cores, GPUs or shards; "
        "submit it as it was, name another output, or pass --force in place of --resume",
        output.string()));
  }
}

JobFolder::JobFolder(const Submission& submission, bool force) : folder_(submission.folder()) {
  try {
    const fs::path& output = submission.output;
    for (const fs::path& path :
         {follow_links(output), journal_path(output), fs::path(output) += ".log", folder_}) {
      if (!force || !is_present(path)) continue;
      fs::remove_all(aside(path));
      fs::rename(path, aside(path));
      set_aside_.push_back(path);
    }
    is_new_ = fs::create_directory(folder_);
    write_text(folder_ / fingerprint_name, submission.fingerprint + '\n');
  } catch (const std::system_error& error) {
    undo();
    throw InputError(error.what());
  }
}

JobFolder::~JobFolder() {
  if (!is_kept_) undo();
}

fs::path JobFolder::write(const JobScript& script) const {
  fs::path path = folder_ / script.name;
  write_text(path, script.text);
  return path;
}

void JobFolder::add(const JobId& job) {
  jobs_.push_back(job);
  std::string lines;
  for (const auto& [number, cluster] : jobs_) {
    lines += fmt::format("{}{}{}\n", number, cluster.empty() ? "" : ";", cluster);
  }
  write_text(folder_ / jobs_name, lines);
}

void JobFolder::keep() {
  is_kept_ = true;
  std::error_code ignored;
  for (const fs::path& path : set_aside_) fs::remove_all(aside(path), ignored);
}

void JobFolder::undo() {
  std::error_code ignored;
  for (const JobId& job : jobs_) cancel(job);
  if (is_new_) fs::remove_all(folder_, ignored);
  for (const fs::path& path : set_aside_) fs::rename(aside(path), path, ignored);
}

}  // namespace podium::slurm
