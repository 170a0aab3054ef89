// Reads NIST's Lennard-Jones sample configurations: the box's three edges, the number of atoms,
// then "index x y z" for each, in a box centred on the origin. The atoms start at rest.
#include <fmt/core.h>

#include <algorithm>

#include "suite/saved_rows.hpp"
#include "workloads/md/input.hpp"

namespace podium::md {
namespace {

// The digits of the exponent in "1.5E+00", or nothing for a number without one.
std::optional<std::size_t> exponent_digits(std::string_view word) {
  const std::size_t mark = word.find_first_of("eE");
  if (mark == std::string_view::npos) return {};
  return word.size() - std::min(word.find_first_of("0123456789", mark), word.size());
}

// NIST gives every number an exponent of two digits, so one that lacks it has been cut short.
bool is_cut_short(const TextFile& file, const Words& words) {
  const auto digits = exponent_digits(words[1]);
  return ends_file(file, words[3]) && digits && exponent_digits(words[2]) == digits &&
         exponent_digits(words[3]) < digits;
}

}  // namespace

Contents read_nist_sample(TextFile& file, const Physics& physics) {
  Contents contents{.physics = physics};
  Words words = file.next_row();
  for (std::size_t k = 0; k < most_title_rows && !std::ranges::all_of(words, is_number); ++k) {
    words = file.next_row();
  }
  if (words.size() != axes) file.fail("expected the box's three edges, as NIST's layout begins");
  for (std::size_t axis = 0; axis < axes; ++axis) {
    contents.box[axis] = checked_edge(file, file.real(words[axis], "a box edge"));
  }
  words = file.next_row();
  if (words.size() != 1) file.fail("expected the number of atoms, alone on its line");
  const std::size_t count = read_atom_count(file, words[0]);

  while (contents.records.size() < count) {
    words = file.next_row();
    if (words.empty()) {
      file.fail(
          fmt::format("the file ends after {} of its {} atoms", contents.records.size(), count));
    }
    if (words.size() != 4)
      file.fail(fmt::format("expected 'index x y z', not {} values", words.size()));
    if (is_cut_short(file, words))
      file.fail("the file seems to end within a number; if it is whole, end its last line");
    Record record{.label = file.integer(words[0], "an atom's index"),
                  .line = file.line_number(),
                  .position = read_vector(file, std::span(words).subspan(1), "a coordinate")};
    for (std::size_t axis = 0; axis < axes; ++axis) record.position[axis] += contents.box[axis] / 2;
    contents.records.push_back(record);
  }
  if (!file.next_row().empty())
    file.fail(fmt::format("there is more after the {} atoms that the header claims", count));
  sort_records(file, contents.records);
  return contents;
}

}  // namespace podium::md
