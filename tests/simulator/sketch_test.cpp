// A sketch must give the very simulation that a recording of the real run gives.
#include "tests/simulator/support.hpp"
#include "tests/support/built_in.hpp"

namespace podium::test {
namespace {

class WithoutSketch final : public Workload {
 public:
  explicit WithoutSketch(Workload& real) : real_(real) {}
  const Layout& layout() const override { return real_.layout(); }
  std::unique_ptr<Run> start(std::uint64_t seed, Tiles& tiles) override {
    return real_.start(seed, tiles);
  }

 private:
  Workload& real_;
};

class Sketched : public testing::TestWithParam<const char*> {};

TEST_P(Sketched, IsWhatTheRealRunDoes) {
  const auto workload = built_in_workload(GetParam());
  WithoutSketch recorded(*workload);
  const MachineModel model = nominal_model(private_machine({1, 2}, 1e-7), 2);
  const auto make = [] { return make_scheduler("eft"); };
  const Trial expected = simulate(recorded, model, make);
  const Trial trial = simulate(*workload, model, make);
  ASSERT_EQ(expected.message, "");
  EXPECT_EQ(trial.check, "schedule");
  EXPECT_NE(expected.check, "schedule");
  EXPECT_GT(trial.bytes_moved, 0U);
  EXPECT_TRUE(trial.trace == expected.trace);
  for (const auto& [name, output] : trial.outputs) {
    EXPECT_NEAR(output.values.front() / expected.outputs.at(name).values.front(), 1, 1e-12) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Workloads, Sketched,
    testing::Values("matmul:n=70,tile=16", "cholesky:n=70,tile=16,dtype=f64",
                    "conv:batch=5,channels=2,filters=3,n=4,shards=4,steps=70",
                    "cnn:n=8,width=2,batch=4,steps=5,window=2",
                    "navier-stokes:n=11,re=5,tile=4,steps=5,window=2",
                    "jacobi:n=40,tile=9,steps=30,window=7,speed=0.5,radius=2",
                    "taskbench:pattern=random,imbalance=0.5,steps=40,window=16,iterations=20"));

}  // namespace
}  // namespace podium::test
