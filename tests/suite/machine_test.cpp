#include <gmock/gmock.h>

#include "suite/machine_file.hpp"
#include "tests/support/errors.hpp"

namespace podium::test {
namespace {

using testing::HasSubstr;

Machine read(const std::string& toml) { return read_machine({"m.toml", toml}); }

TEST(Machine, ReadsDevicesMemoriesAndLinks) {
  const Machine machine = read(R"(
    [[device]]
    [[device]]
    name = "card"
    count = 2
    slowdown = 2.5
    Memory = "Private"
    capacity = "1.5 KiB"
    link_rate = "2GB/s"
    link_latency = "3 us")");
  ASSERT_EQ(machine.devices().size(), 3U);
  const Device& card = machine.devices().back();
  EXPECT_EQ(card.name, "card1");
  EXPECT_EQ(card.slowdown, 2.5);
  EXPECT_EQ(machine.memories()[card.memory].capacity, Bytes{1536});
  EXPECT_DOUBLE_EQ(machine.link(MemoryId{1}, card.memory)->time_for({2000}).count(), 4e-6);
  EXPECT_EQ(machine.mode(), Mode::emulated);
}

TEST(Machine, IdentityFollowsTheDevicesAndNotTheirNames) {
  EXPECT_EQ(resolve_machine("auto", {3}).identity(),
            read("[[device]]\nname='x'\ncount=3").identity());
  EXPECT_EQ(resolve_machine("cpu:3", {1}).mode(), Mode::measured);
  const std::string two = "[[device]]\ncount=2\nmemory='private'\n";
  for (const std::string& other : {two + "link_rate='1 GB/s'", two + "capacity='1 GB'",
                                   two + "lookahead=3", "peer_links=false\n" + two}) {
    EXPECT_NE(read(two).identity(), read(other).identity()) << other;
  }
}

TEST(Machine, ErrorsNameTheLine) {
  const auto error = [](const std::string& lines) {
    return error_from([&] { read("[[device]]\n" + lines); });
  };
  EXPECT_THAT(error("slowdwon = 2"),
              HasSubstr("m.toml:2: unknown key 'slowdwon'; did you mean 'slowdown'?"));
  EXPECT_THAT(error("\nslowdown = 0.5"), HasSubstr("m.toml:3: slowdown should be a number from 1"));
  EXPECT_THAT(error("slowdown = "), HasSubstr("m.toml:2: "));
  EXPECT_THAT(error("capacity = '1 GB'"), HasSubstr("needs memory = \"private\""));
  EXPECT_THAT(error("copy_rate = '1 GB/s'"), HasSubstr("needs memory = \"private\""));
  EXPECT_THAT(error("crowded_copy_rate = '1 GB/s'"), HasSubstr("needs memory = \"private\""));
  EXPECT_THAT(error("memory = 'private'\ncapacity = 8"), HasSubstr("a number and a unit"));
  EXPECT_THAT(error("memory = 'private'\nlink_rate = '0 GB/s'"), HasSubstr("from 1 kB/s"));
  EXPECT_THAT(error("memory = 'private'\nlink_rate = '8 Gb/s'"), HasSubstr("a number and a unit"));
  EXPECT_THAT(error("memory = 'private'\ncount = 64"), HasSubstr("at most 63 private memories"));
  EXPECT_THAT(error_from([] { read(""); }), HasSubstr("at least one [[device]]"));
  EXPECT_THAT(error_from([] { resolve_machine("fast-slwo", {1}); }),
              HasSubstr("mean 'fast-slow'?"));
  EXPECT_THAT(error_from([] { resolve_machine("cpu:0", {1}); }), HasSubstr("from 1 to 1024"));
}

}  // namespace
}  // namespace podium::test
