// What each format shows, and that users' text stays text in it.
#include "analysis/formats.hpp"

#include <gmock/gmock.h>

#include "analysis/printable.hpp"
#include "analysis/wording.hpp"
#include "suite/text_file.hpp"
#include "tests/analysis/trials.hpp"
#include "tests/support/errors.hpp"

namespace podium {
namespace {

using test::make_trials;
using test::shown;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string with_label(const std::string& label, std::string_view format) {
  return shown(make_trials({{"a", 1}, {label, 0.5}}, 8), format);
}

std::string conclusion_of(const std::vector<Trial>& trials) {
  const ComparisonTable table = compare(trials, {});
  return conclusion(table.groups.at(0), table);
}

TEST(Formats, TheTableShowsFiguresReasonsAndAConclusion) {
  auto trials = make_trials({{"round-robin"}, {"work-stealing"}, {"atos"}}, 12, "md:cells=20");
  for (Trial& trial : trials) {
    const bool first = trial.scheduler_index == 0;
    trial.makespan_s = first ? 0.6 + 0.001 * trial.round : 0.4;
    trial.lower_bound_s = 0.38;
    trial.idle_fraction = first ? 0.35 : 0.03;
    trial.bytes_moved = first ? 1'500'000'000 : 20'000'000;
  }
  test::set_status(trials, "atos", 12, Status::not_applicable);
  EXPECT_EQ(shown(trials), R"(md:cells=20 on cpu:2 (measured): makespan_s, 12 rounds
scheduler      median  speed-up       95% CI       p  adj. p  verdict         idle     moved  /bound
----------------------------------------------------------------------------------------------------
round-robin    605 ms     1.000            -       -       -  baseline         35%  1.40 GiB    1.59
work-stealing  400 ms     1.514  1.507-1.520  <0.001  <0.001  faster            3%  19.1 MiB    1.05
atos                -         -            -       -       -  not-applicable     -         -       -
work-stealing is best: 1.514 times as fast as round-robin (95% CI 1.507-1.520).
)");
}

TEST(Formats, TheConclusionClaimsNoMoreThanTheEvidence) {
  const std::vector<test::Contender> close{{"a", 1}, {"b", 0.5}, {"c", 0.505}};
  EXPECT_EQ(conclusion_of(make_trials(close, 20)),
            "b and c are best, and within 2% of each other.");
  EXPECT_EQ(conclusion_of(make_trials(close, 4)),
            "b looks best, but these rounds cannot tell it from c.");
  auto flaky = make_trials({{"a", 1}, {"b", 0.5}}, 20);
  test::set_status(flaky, "b", 1, Status::failed);
  EXPECT_THAT(conclusion_of(flaky), HasSubstr("however, b failed in 1 of 20 trials"));
  test::set_status(flaky, "b", 1, Status::wrong_result);
  EXPECT_EQ(conclusion_of(flaky), "There is nothing to compare a with.");
  test::set_status(flaky, "a", 20, Status::failed);
  EXPECT_EQ(conclusion_of(flaky), "No scheduler can be ranked.");
}

TEST(Formats, EveryFormatShowsTheModeTheUnrankedAndTheMean) {
  auto trials = test::joined({make_trials({{"a", 1}, {"b", 0.5}, {"c", 1}}, 3, "md"),
                              make_trials({{"a", 1}, {"b", 0.5}}, 3, "bfs")});
  test::set_status(trials, "c", 1, Status::wrong_result);
  ASSERT_THAT(comparison_formats(),
              testing::ElementsAre("table", "markdown", "csv", "json", "latex"));
  for (const std::string& format : comparison_formats()) {
    EXPECT_THAT(shown(trials, format),
                AllOf(HasSubstr("measured"), HasSubstr("wrong-result"), HasSubstr("eometric"),
                      HasSubstr("need"), Not(HasSubstr("nan"))));
  }
  EXPECT_THAT(test::error_from([&] { shown(trials, "jsno"); }), HasSubstr("did you mean 'json'"));
}

TEST(Formats, InfiniteFiguresAreNullInJson) {
  auto trials = make_trials({{"a"}, {"b"}}, 10);
  test::change(trials, "a", 10, [](Trial& trial) { trial.bytes_moved = 1; });
  const ComparisonTable table = compare(trials, {.metric = "bytes_moved"});
  EXPECT_THAT(format_comparisons(table, "json"),
              HasSubstr(R"("speedup": null, "ci_low": null, "ci_high": null, "p_value": 0.00195)"));
  EXPECT_THAT(format_comparisons(table, "table"), HasSubstr("b is best: it beats a outright."));
}

TEST(Formats, ColumnsAlignWhateverTheScript) {
  TextFile text("table", shown(make_trials({{"調度器"}, {"cafe\u0301"}, {"größe"}}, 1)));
  for (int skipped = 0; skipped < 3; ++skipped) text.next_line();
  for (const std::string_view start : {"調度器     ", "cafe\u0301       ", "größe      "}) {
    EXPECT_THAT(std::string(*text.next_line()), AllOf(testing::StartsWith(std::string(start)),
                                                      Not(HasSubstr(std::string(start) + "  "))));
  }
}

TEST(Formats, LongSentencesWrap) {
  auto trials = make_trials({{"a"}, {"b"}}, 3);
  test::change(trials, "b", 1, [](Trial& trial) {
    trial.status = Status::failed;
    for (int word = 0; word < 50; ++word) trial.message += "reason ";
  });
  TextFile text("table", shown(trials));
  EXPECT_THAT(text.text(), HasSubstr("b failed in 1 of 3 trials (reason"));
  while (const auto line = text.next_line()) EXPECT_LE(line->size(), 100);
}

TEST(Formats, UsersTextStaysText) {
  EXPECT_EQ(printable("a\n\x1b[2J\xc2\x9b\xe2\x80\xae\xe9"), R"(a\x0a\x1b[2J\x9b\u202eé)");
  for (const std::string_view format : {"table", "markdown", "latex", "json"}) {
    EXPECT_THAT(with_label("x\x1b[2J\ny", format), Not(testing::ContainsRegex("\x1b|\ny")));
  }
  EXPECT_THAT(with_label("<script>|a_b*$(x)", "markdown"),
              AllOf(HasSubstr(R"(&lt;script&gt;\|a\_b\*\$(x))"), Not(HasSubstr("<script"))));
  EXPECT_THAT(with_label("1. b", "markdown"), HasSubstr("\n1\\. b is best"));
  EXPECT_THAT(with_label(R"([a_b%$(x)&\input{f}--)", "latex"),
              HasSubstr(R"({[}a\_b\%\$(x)\&\textbackslash{}input\{f\}-{}-)"));
  EXPECT_THAT(with_label("=1+1", "csv"), AllOf(HasSubstr(",'=1+1,"), Not(HasSubstr(",=1+1"))));
}

}  // namespace
}  // namespace podium
