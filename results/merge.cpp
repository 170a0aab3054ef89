#include "results/merge.hpp"

#include <optional>
#include <system_error>
#include <utility>

#include "results/file.hpp"
#include "results/output_checks.hpp"
#include "results/paths.hpp"
#include "results/provenance.hpp"
#include "results/result_reader.hpp"
#include "results/saving.hpp"
#include "suite/error.hpp"

namespace podium {
namespace {

namespace fs = std::filesystem;

// Keeps runs and other merges off the output, by the lock on its journal.
class OutputLock {
 public:
  explicit OutputLock(const fs::path& output) : journal_(File::open_locked(journal_path(output))) {
    if (!journal_) throw InputError(output.string() + " is in use by another run");
    is_spare_ = journal_->size() == 0;
  }
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;
  ~OutputLock() {
    if (is_spare_) journal_->remove();
  }

  bool journal_has_records() const { return !is_spare_; }
  void discard_journal() { is_spare_ = true; }

 private:
  std::optional<File> journal_;
  bool is_spare_ = false;
};

// Holds one input open at a time, since an array may have more files than a process may open.
class TraceFetcher {
 public:
  TraceFetcher(std::span<const std::string> inputs, const Combination& all)
      : inputs_(inputs), all_(&all) {}

  Trace fetch(std::size_t trial) {
    const auto [input, place] = all_->sources[trial];
    if (!reader_ || open_input_ != input) reader_.emplace(inputs_[input]);
    open_input_ = input;
    // A run that goes on only appends, so a trial keeps its place unless the file is replaced.
    const std::vector<Trial>& held = reader_->results().trials;
    if (place >= held.size() || held[place].launch != all_->results.trials[trial].launch) {
      throw InputError(inputs_[input] + " was replaced during the merge");
    }
    return reader_->trace(place);
  }

 private:
  std::span<const std::string> inputs_;
  const Combination* all_;
  std::optional<ResultReader> reader_;
  std::size_t open_input_ = 0;
};

std::vector<MergeInput> read_inputs(std::span<const std::string> names) {
  std::vector<MergeInput> inputs;
  for (const std::string& name : names) {
    ResultReader reader(name);
    if (!reader.has_begun()) throw InputError(name + " is missing, or its run never began");
    inputs.push_back({name, std::move(reader.results())});
  }
  return inputs;
}

}  // namespace

Combination merge_files(std::span<const std::string> inputs, const fs::path& output,
                        bool may_replace) {
  try {
    require_result_output(output);
    // Before the inputs are read, so that no trial can reach one that is also the output.
    OutputLock lock(output);
    if (!may_replace && (is_present(output) || lock.journal_has_records())) {
      throw InputError((is_present(output) ? output : journal_path(output)).string() +
                       " exists; pass --force to replace it, and name it among the inputs too to "
                       "keep its trials");
    }
    Combination all = combine(read_inputs(inputs));
    TraceFetcher traces(inputs, all);
    const fs::path target = follow_links(output);
    save_by_rename(target, all.results, unique_id(),
                   [&](std::size_t trial) { return traces.fetch(trial); });
    sync_folder_of(target);
    lock.discard_journal();
    return all;
  } catch (const std::system_error& error) {
    blame(error);
  }
}

}  // namespace podium
