// Reads LAMMPS data files of the atomic style, as write_data writes them. Whatever would change the
// physics is either honoured or refused; nothing of that kind is skipped.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>

#include "suite/error.hpp"
#include "suite/saved_rows.hpp"
#include "suite/text.hpp"
#include "workloads/md/input.hpp"

namespace podium::md {
namespace {

constexpr std::array<std::string_view, axes> bounds_keywords{"xlo xhi", "ylo yhi", "zlo zhi"};

std::string join(std::span<const std::string_view> words) {
  return fmt::format("{}", fmt::join(words, " "));
}

class Reader {
 public:
  Reader(TextFile& file, const Physics& physics) : file_(file), contents_{.physics = physics} {}

  Contents read() {
    for (read_titles(); !words_.empty() && !at_heading(); advance()) read_header_line();
    if (atoms_ == 0) {
      file_.fail(
          "the header has no 'N atoms' line; expected a LAMMPS data file, whose first line "
          "is a title, or a NIST sample configuration");
    }
    for (const std::string_view keyword : bounds_keywords) {
      if (!seen_.contains(keyword)) file_.fail(fmt::format("the header has no '{}' line", keyword));
    }
    for (; !words_.empty(); advance()) read_section();
    if (contents_.records.empty()) file_.fail("the file ends with no Atoms section");
    return std::move(contents_);
  }

 private:
  // Moves to the next line with words on it. Returns false at the end.
  bool advance() {
    words_.clear();
    while (words_.empty()) {
      const auto line = file_.next_line();
      if (!line) return false;
      line_ = *line;
      words_ = split_row(line_);
    }
    return true;
  }

  bool at_heading() const {
    const char first = words_.front().front();
    return ((first >= 'A' && first <= 'Z') || (first >= 'a' && first <= 'z')) &&
           std::ranges::none_of(words_, is_number);
  }

  void note_once(const std::string& keyword) {
    if (!seen_.insert(keyword).second) file_.fail(in_quotes(keyword) + " appears twice");
  }

  // LAMMPS skips the first line, whatever it holds. Stops at the header.
  void read_titles() {
    line_ = file_.next_line().value_or("");
    words_ = split_row(line_);
    if (words_.size() == 2 && is_number(words_[0]) && lower_case(words_[1]) == "atoms" &&
        !names_atoms_again()) {
      return;
    }
    require_lj_units();
    for (std::size_t k = 0; advance() && !is_number(words_[0]) && k < most_title_rows; ++k) {
      require_lj_units();
    }
  }

  // If so, a first line of "N atoms" is the title.
  bool names_atoms_again() const {
    constexpr std::size_t header_bytes = 1000;
    const std::size_t rest = file_.text().size() - file_.bytes_left();
    TextFile header("", file_.text().substr(rest, header_bytes));
    for (Words words = header.next_row(); !words.empty(); words = header.next_row()) {
      if (words.size() == 2 && lower_case(words[1]) == "atoms") return true;
    }
    return false;
  }

  void require_lj_units() const {
    std::string title = lower_case(line_);
    std::erase(title, '#');
    const Words words = split_row(title);
    const auto units = std::ranges::find(words, "units");
    if (words.end() - units >= 3 && units[1] == "=" && units[2] != "lj") {
      file_.fail(fmt::format("the units are {}; only lj is supported", in_quotes(units[2])));
    }
  }

  void read_header_line() {
    const std::size_t numbers = std::ranges::find_if_not(words_, is_number) - words_.begin();
    const std::string keyword = lower_case(join(std::span(words_).subspan(numbers)));
    const std::size_t axis = std::ranges::find(bounds_keywords, keyword) - bounds_keywords.begin();
    note_once(keyword);
    if (numbers == 1 && keyword == "atoms") {
      atoms_ = read_atom_count(file_, words_[0]);
    } else if (numbers == 1 && keyword == "atom types") {
      if (file_.integer(words_[0], "the number of atom types") != 1) {
        file_.fail(fmt::format("there are {} atom types; only one is supported", words_[0]));
      }
    } else if (numbers == 2 && axis < axes) {
      corner_[axis] = file_.real(words_[0], "a bound");
      contents_.box[axis] = checked_edge(file_, file_.real(words_[1], "a bound") - corner_[axis]);
    } else if (numbers == 3 && keyword == "xy xz yz") {
      if (read_vector(file_, words_, "a tilt") != Vector{}) {
        file_.fail("the box is triclinic; only orthogonal boxes are supported");
      }
    } else if (numbers != 1 || keyword.empty() ||
               parse_real(words_[0]) != 0.0) {  // "0 bonds" is harmless.
      file_.fail(
          fmt::format("{} is not a header line of the atomic style", in_quotes(trim(line_))));
    }
  }

  void read_section() {
    if (!at_heading()) {
      file_.fail(
          fmt::format("expected a section's heading, not {}; does the section above have "
                      "more lines than the header claims?",
                      in_quotes(trim(line_))));
    }
    const std::string heading = lower_case(join(words_));
    note_once(heading + " section");
    if (heading == "atoms") {
      read_atoms();
    } else if (heading == "velocities") {
      read_velocities();
    } else if (heading == "masses") {
      next_row("Masses", 0, 1);
      expect(words_.size() == 2, "type mass");
      expect_type(words_[0]);
      contents_.physics.mass = coefficient(words_[1], "the mass");
    } else if (heading == "pair coeffs" || heading == "pairij coeffs") {
      read_coefficients(heading == "pair coeffs" ? 1 : 2);
    } else {
      file_.fail(
          fmt::format("the section {} is not supported; only Masses, Pair Coeffs, PairIJ "
                      "Coeffs, Atoms and Velocities are",
                      in_quotes(join(words_))));
    }
  }

  // write_data names the style in a one-word comment after the heading, with a suffix if it is
  // accelerated.
  void expect_style(std::string_view style) const {
    const std::size_t mark = line_.find('#');
    if (mark == std::string_view::npos) return;
    const Words comment = split_row(line_.substr(mark + 1));
    if (comment.size() != 1) return;
    for (const char* suffix : {"", "/opt", "/omp", "/gpu", "/intel", "/kk"}) {
      if (lower_case(comment[0]) == std::string(style) + suffix) return;
    }
    file_.fail(fmt::format("the style is {}; only {} is supported", in_quotes(comment[0]), style));
  }

  void next_row(std::string_view section, std::size_t done, std::size_t rows) {
    if (!advance() || at_heading()) {
      file_.fail(fmt::format("the {} section ends after {} of its {} lines", section, done, rows));
    }
    if (is_cut_short())
      file_.fail("the file seems to end within a number; if it is whole, end its last line");
  }

  // write_data ends every line and prints numbers in full, so a short one that follows a long one
  // and ends the file has lost its last digits.
  bool is_cut_short() const {
    constexpr std::size_t full_length = 15;
    return ends_file(file_, words_.back()) && words_.size() > 1 &&
           words_.back().size() < full_length && words_[words_.size() - 2].size() >= full_length;
  }

  void expect(bool holds, std::string_view form) const {
    if (!holds) file_.fail(fmt::format("expected '{}', not {} values", form, words_.size()));
  }

  void expect_type(std::string_view word) const {
    if (file_.integer(word, "the atom type") != 1) {
      file_.fail(fmt::format("the atom type is {}; only type 1 is supported", word));
    }
  }

  double coefficient(std::string_view word, std::string_view what) const {
    const double value = file_.real(word, what);
    if (value < 1e-6 || value > 1e6) {
      file_.fail(fmt::format("{} should be from 1e-6 to 1e6, not {}", what, word));
    }
    return value;
  }

  void read_coefficients(std::size_t types) {
    expect_style("lj/cut");
    next_row("Pair Coeffs", 0, 1);
    expect(words_.size() == types + 2 || words_.size() == types + 3,
           types == 1 ? "type epsilon sigma [cutoff]" : "type type epsilon sigma [cutoff]");
    for (std::size_t at = 0; at < types; ++at) expect_type(words_[at]);
    Physics& physics = contents_.physics;
    physics.epsilon = coefficient(words_[types], "epsilon");
    physics.sigma = coefficient(words_[types + 1], "sigma");
    if (words_.size() == types + 3 && file_.real(words_.back(), "the cutoff") != physics.cutoff) {
      file_.fail(fmt::format("the file's cutoff is {0} and the workload's is {1}; give cutoff={0}",
                             words_.back(), physics.cutoff));
    }
  }

  void read_atoms() {
    expect_style("atomic");
    std::size_t columns = 0;
    for (std::size_t done = 0; done < atoms_; ++done) {
      next_row("Atoms", done, atoms_);
      if (done == 0) columns = words_.size() == 8 ? 8 : 5;
      expect(words_.size() == columns, columns == 8 ? "id type x y z ix iy iz" : "id type x y z");
      Record record{.label = file_.integer(words_[0], "an atom's id"), .line = file_.line_number()};
      if (record.label < 1) file_.fail("an atom's id should be 1 or more");
      expect_type(words_[1]);
      record.position = read_vector(file_, std::span(words_).subspan(2), "a coordinate");
      for (std::size_t axis = 0; axis < axes; ++axis) record.position[axis] -= corner_[axis];
      // Image flags say how an atom came to be here, which changes no force.
      for (std::size_t at = 5; at < columns; ++at) file_.integer(words_[at], "an image flag");
      contents_.records.push_back(record);
    }
    sort_records(file_, contents_.records);
  }

  void read_velocities() {
    std::vector<Record>& records = contents_.records;
    if (records.empty()) file_.fail("Velocities should come after Atoms");
    std::vector<bool> given(atoms_);
    for (std::size_t done = 0; done < atoms_; ++done) {
      next_row("Velocities", done, atoms_);
      expect(words_.size() == 4, "id vx vy vz");
      const std::int64_t label = file_.integer(words_[0], "an atom's id");
      const auto record = std::ranges::lower_bound(records, label, {}, &Record::label);
      if (record == records.end() || record->label != label) {
        file_.fail(fmt::format("there is no atom {}", label));
      }
      if (given[record - records.begin()])
        file_.fail(fmt::format("atom {} has two velocities", label));
      given[record - records.begin()] = true;
      record->velocity = read_vector(file_, std::span(words_).subspan(1), "a velocity");
    }
  }

  TextFile& file_;
  Contents contents_;
  std::string_view line_;
  Words words_;
  std::set<std::string, std::less<>> seen_;
  std::size_t atoms_ = 0;
  Vector corner_{};
};

}  // namespace

Contents read_lammps_data(TextFile& file, const Physics& physics) {
  return Reader(file, physics).read();
}

}  // namespace podium::md
