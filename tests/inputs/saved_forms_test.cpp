// Every text reader, on every sample, in every form that people save files in.
#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <functional>
#include <regex>

#include "suite/text_file.hpp"
#include "suite/toml_slips.hpp"
#include "tests/inputs/readers.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace podium::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

struct Sample {
  std::string reader;
  std::string extension;
  std::string text;

  bool is(std::initializer_list<std::string_view> extensions) const {
    return std::ranges::count(extensions, extension) > 0;
  }
  // Those with a grammar have no columns.
  bool has_columns() const { return !is({".toml", ".json", ".dot"}); }
};

std::vector<Sample> samples() {
  std::vector<Sample> all;
  for (const auto& entry : fs::recursive_directory_iterator(source_file("tests/inputs/samples"))) {
    const std::string reader = entry.path().parent_path().filename();
    if (!entry.is_regular_file() || reader == "label") continue;
    all.push_back({reader, entry.path().extension(), read_file(entry)});
  }
  return all;
}

std::string replaced(const std::string& text, const char* pattern, const char* with) {
  return std::regex_replace(text, std::regex(pattern), with);
}

std::string in_utf16(const std::string& text, bool big_endian) {
  std::string bytes = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char letter : text)
    bytes.append(big_endian ? std::string{0, letter} : std::string{letter, 0});
  return bytes;
}

std::string with_separator(const Sample& sample, const char* separator) {
  return replaced(sample.text, sample.is({".csv"}) ? "," : " ", separator);
}

std::string with_decimal_commas(const std::string& text) {
  // A schema's version is no number.
  return replaced(replaced(text, R"((\d)\.(\d))", "$1,$2"), R"("1,4")", R"("1.4")");
}

std::string with_semicolons(const Sample& sample) {
  if (sample.has_columns())
    return with_decimal_commas(replaced(with_separator(sample, ";"), "\n", ";;\n"));
  return with_decimal_commas(sample.is({".toml"}) ? replaced(sample.text, "\n", ";\n")
                                                  : sample.text);
}

std::string in_capitals(const Sample& sample) {
  std::string text = sample.text;
  std::ranges::transform(text, text.begin(), [](char letter) { return std::toupper(letter); });
  return text;
}

struct Form {
  const char* name;
  std::function<std::string(const Sample&)> make;
};

std::vector<Form> forms() {
  const auto changed = [](const char* pattern, const char* with) {
    return [=](const Sample& sample) { return replaced(sample.text, pattern, with); };
  };
  const auto under = [](const std::string& lines) {
    return [=](const Sample& sample) { return lines + sample.text; };
  };
  return {{"CRLF", changed("\n", "\r\n")},
          {"CR", changed("\n", "\r")},
          {"no last line end", changed("\n$", "")},
          {"BOM", under("\xef\xbb\xbf")},
          {"UTF-16 LE", [](const Sample& sample) { return in_utf16(sample.text, false); }},
          {"UTF-16 BE", [](const Sample& sample) { return in_utf16(sample.text, true); }},
          {"tabs",
           [](const Sample& sample) {
             return sample.has_columns() ? with_separator(sample, "\t")
                                         : replaced(sample.text, " ?([=:]) |\n +", "\t$&\t");
           }},
          {"blanks around lines", changed("\n", " \n  ")},
          {"blank lines", changed("\n", "\n\n")},
          {"blank lines above", under("\n\n")},
          {"comments", changed("\n", "\n# checked; see 1,5 and 2.500\n")},
          {"a comment above", under("# Saved by hand\n")},
          {"capitals", in_capitals},
          {"semicolons and decimal commas", with_semicolons},
          {"decimal commas",
           [](const Sample& sample) {
             return with_decimal_commas(sample.has_columns() ? with_separator(sample, "\t")
                                                             : sample.text);
           }},
          {"commas",
           [](const Sample& sample) {
             return sample.has_columns() ? with_separator(sample, ",") : sample.text;
           }},
          {"a title", under("Results of the second run\n")},
          {"title rows", under("Results of the second run;;\nExported on Monday, at noon\n\n")},
          {"all at once", [](const Sample& sample) {
             return in_utf16(replaced("Second run\n\n" + with_semicolons(sample), "\n", "\r\n"),
                             false);
           }}};
}

TEST(SavedForms, GiveTheCleanFilesResult) {
  ASSERT_GE(samples().size(), 14U);
  for (const Sample& sample : samples()) {
    const std::string clean = read_with(sample.reader, sample.text);
    for (const Form& form : forms()) {
      const std::string text = form.make(sample);
      std::string found;
      const std::string error = error_from([&] { found = read_with(sample.reader, text); });
      EXPECT_EQ(found, clean) << sample.reader << sample.extension << " with " << form.name << ": "
                              << error;
    }
  }
}

TEST(SavedForms, CleanFilesAreReadRightly) {
  const auto read = [](const char* reader, const std::string& name) {
    return read_with(reader, read_file(source_file("tests/inputs/samples") / reader / name));
  };
  EXPECT_EQ(read("stl", "wedge.stl"), "0 0 0.5; 1.125 0 0.5; 0 2.25 0.5; ");
  EXPECT_EQ(read("atoms", "nist.txt"), "8 8 8.5 1; 2.5 6.125 4.25 0 0 0; 5 3.675 6.75 0 0 0");
  EXPECT_EQ(read("graph", "edges.txt"), "4 10>20 20>30 30>10 30>70");
  EXPECT_THAT(read("tasks", "fork.stg"), testing::StartsWith("0 2.5 4.125 3 0;"));
  EXPECT_THAT(read("experiment", "sweep.toml"), HasSubstr("timeout=2.5 trace=true 1.25 1 2"));
  EXPECT_EQ(read_with("idx", binary_sample("idx")), "1: 97 98; 0: 99 100; ");
  EXPECT_EQ(read_with("journal", binary_sample("journal")), "md ");
}

TEST(SavedForms, TitlesMayStartLikeTheFormat) {
  for (const Sample& sample : samples()) {
    if (sample.reader != "tasks" && sample.reader != "stl") continue;
    for (const char* title :
         {"Graph 1\n", "Strictly ordered\n", "[draft] tasks\n", "Solid wedge\n"}) {
      EXPECT_EQ(read_with(sample.reader, title + sample.text),
                read_with(sample.reader, sample.text));
    }
  }
}

TEST(SavedForms, WhatIsAmbiguousIsRefusedWithItsLine) {
  const auto error = [](const char* reader, const std::string& text) {
    return error_from([&] { read_with(reader, text); });
  };
  EXPECT_THAT(error("tasks", "1\n0 0 0\n1 1,250 1 0\n2 0 1 1\n"),
              HasSubstr("input:3: in a task's run time, '1,250', the mark may be"));
  EXPECT_THAT(error("tasks", "1\n0;0,5;0\n1;1.250;1;0\n2;0;1;1\n"),
              HasSubstr("input:3: in a task's"));
  EXPECT_THAT(error("tasks", "digraph { a [size=\"1,250\"] }"), HasSubstr("not '1,250'"));
  EXPECT_THAT(error("experiment", "workloads = ['md']\ntimeout = 1,250\n"), HasSubstr("input:2:"));
  for (const std::string line : {"rounds: 3", "round: 3", "\"rounds\": 3", "--rounds 3"}) {
    EXPECT_THAT(error("experiment", line + "\nworkloads = ['md']\n"),
                HasSubstr("input:1: write 'rounds = VALUE'"));
  }
  EXPECT_THAT(error("experiment", "roudns: 3\nworkloads = ['md']\n"), HasSubstr("input:1: write"));
  EXPECT_THAT(error("atoms", "Title\nUNITS = METAL\n\n1 atoms\n1 atom types\n"),
              HasSubstr("input:2: the units are"));
}

TEST(SavedForms, StringsInTomlAreNeverMended) {
  EXPECT_THAT(read_with("experiment", "workloads = ['a;b:x=1,y=TRUE;'];\n[slurm]\nnodes = 1\n"),
              HasSubstr("a;b:x=1,y=true;"));
  EXPECT_EQ(mend_toml_line("w = ['y=TRUE;', FALSE];"), "w = ['y=TRUE;', false] ");
}

}  // namespace
}  // namespace podium::test
