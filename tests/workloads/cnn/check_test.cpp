// cnn's check passes what is right, at awkward sizes, and catches each broken kernel.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/errors.hpp"
#include "tests/workloads/cnn/support.hpp"
#include "workloads/cnn/network.hpp"
#include "workloads/cnn/operands.hpp"

namespace podium::cnn {
namespace {

using testing::HasSubstr;

// The first tile that a task writes.
std::span<float> result_of(const TaskContext& task) {
  const auto written = std::ranges::find_if(task.accesses, &Access::writes);
  return task.tile<float>(written - task.accesses.begin());
}

TEST(Cnn, ResNet18HasThePublishedNumberOfParameters) {
  EXPECT_EQ(count_weights(resnet18({224, 3, 64, 1000})), 11'689'512U);
  EXPECT_EQ(train("model=resnet18,n=4,batch=1").outputs.at("parameters").values.at(0), 11'689'512);
}

TEST(Cnn, IsRightAtAwkwardSizes) {
  for (const char* settings :
       {"n=4,width=1,classes=2,batch=1,steps=1", "n=7,width=3,batch=7,shards=3,steps=5,window=2",
        "n=13,width=17,batch=5,shards=9,steps=2,weight_decay=0.1,momentum=0",
        "n=5,width=2,batch=9,shards=7,steps=7,images=10", "n=4,width=270,batch=2,shards=1,steps=1",
        "model=resnet18,n=37,width=3,classes=5,batch=5,shards=2,steps=2"}) {
    const Check check = train(settings);
    EXPECT_EQ(check.problem, "") << settings;
    EXPECT_LT(check.outputs.at("relative_error").values.at(0), 1e-5) << settings;
  }
}

TEST(Cnn, BothChecksCatchEveryKindThatIsOnePercentOut) {
  for (const auto& [size, name] :
       {std::pair("n=33,width=2", "reference"), {"n=48,width=12", "sampled-layers"}}) {
    const auto workload =
        make_cnn(std::string("model=resnet18,classes=3,batch=4,shards=2,") + size);
    const Check unbroken = test::run_serially(*workload).check;
    EXPECT_EQ(unbroken.name, name);
    EXPECT_EQ(unbroken.problem, "");
    for (const Kind& broken : workload->layout().kinds) {
      const auto spoil = [&](const Kind& kind, const TaskContext& task) {
        if (kind.name != broken.name) return;
        for (float& value : result_of(task)) value *= 1.01F;
      };
      EXPECT_THAT(test::run_serially(*workload, 1, spoil).check.problem,
                  HasSubstr("relative error"))
          << broken.name << " " << size;
    }
  }
}

TEST(Cnn, TheFullCheckNamesTheLayerOfOneWrongEntry) {
  const auto spoil = [](const Kind& kind, const TaskContext& task) {
    if (kind.name == "cnn.convolve" && task.arguments[0] == 3) result_of(task).back() += 0.01F;
  };
  EXPECT_THAT(train("n=8,width=2,batch=4,steps=1", spoil).problem,
              testing::ContainsRegex("layer 3 .* in its output,"));
}

// What a missing dependency would do.
TEST(Cnn, TheCheckCatchesAShardLeftOutOfTheSum) {
  const auto undo = [](const Kind& kind, const TaskContext& task) {
    if (kind.name != "cnn.sum" || task.arguments[0] != 3) return;
    const Sum sum = Sum::of(TaskView(task));
    for (std::size_t k = 0; k < sum.output.size(); ++k) sum.output[k] -= sum.addend[k];
  };
  for (const char* size : {"n=8,width=2,batch=4,steps=2", "batch=64,steps=2"}) {
    EXPECT_THAT(train(size, undo).problem, testing::ContainsRegex("layer 3 .* weights' gradient"));
  }
}

TEST(Cnn, TheDigestShowsAFaultInAnEarlierStep) {
  const auto spoil = [](const Kind& kind, const TaskContext& task) {
    if (kind.name == "cnn.load" && task.arguments[1] == 0) result_of(task).front() += 1;
  };
  const std::string settings = "n=8,width=2,batch=4,steps=3";
  EXPECT_EQ(train(settings).digest, train(settings).digest);
  EXPECT_NE(train(settings, spoil).digest, train(settings).digest);
}

TEST(Cnn, RefusesAbsurdSizesAtOnce) {
  const auto refusal = [](const char* settings) {
    return test::error_from([&] { make_cnn(settings); });
  };
  EXPECT_THAT(refusal("model=resnet18,batch=1e7"), HasSubstr("batch=10000000"));
  EXPECT_THAT(refusal("n=16384,width=4096"), HasSubstr("lower n or width"));
  EXPECT_THAT(refusal("steps=1e9,images=1e12"), HasSubstr("of memory"));
  EXPECT_THAT(refusal("n=3"), HasSubstr("n should be"));
}

}  // namespace
}  // namespace podium::cnn
