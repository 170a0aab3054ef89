#include "workloads/dag/kernel.hpp"

#include <numeric>

#include "workloads/synthetic/kernel.hpp"

namespace podium::dag {

void run_task(const TaskContext& task) {
  const auto& constants = task.constants<Constants>();
  const auto node = static_cast<std::size_t>(task.arguments[0]);
  std::size_t number = 0;
  Word sum = 0;
  for (; !task.accesses[number].writes(); ++number) {
    const std::span<const Word> input = task.tile<const Word>(number);
    sum = std::reduce(input.begin(), input.end(), sum);
  }
  const Word result =
      synthetic::compute(starting_value(constants.salt(node), sum), constants.iterations[node]);
  for (; number < task.accesses.size(); ++number) {
    const std::span<Word> output = task.tile<Word>(number);
    const Word first = first_word(result, task.accesses[number].tile);
    for (std::size_t place = 0; place < output.size(); ++place)
      output[place] = word_at(first, place);
  }
}

}  // namespace podium::dag
