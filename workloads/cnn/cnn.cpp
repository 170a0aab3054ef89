// Data-parallel training of a convolutional network, by gradient descent with momentum. This file
// turns the parameters into a plan; window.cpp has the task graph.
#include "workloads/cnn/cnn.hpp"

#include <fmt/core.h>

#include <cmath>

#include "suite/error.hpp"
#include "suite/host_memory.hpp"
#include "workloads/cnn/run.hpp"
#include "workloads/dnn/options.hpp"

namespace podium::cnn {
namespace {

constexpr std::uint32_t shortest_edge = 4;
constexpr std::size_t synthetic_batches = 16;
// Of all the shards together. It keeps a window's graph small.
constexpr std::size_t most_window_layers = 1 << 18;

// A network, and what goes with it by default.
struct Model {
  Network (*build)(const Dimensions&);
  Dimensions dimensions;
  std::size_t batch;
  std::size_t steps;
  std::size_t test_images;
};

constexpr Model small_model{small_network, {28, 1, 16, 10}, 64, 200, 10'000};
constexpr Model resnet18_model{resnet18, {224, 3, 64, 1000}, 16, 1, 64};

template <class Count>
Count count_or(const Settings& settings, std::string_view name, Count fallback) {
  return static_cast<Count>(integer_or(settings, name, static_cast<std::int64_t>(fallback)));
}

class Cnn final : public Workload {
 public:
  Cnn(Plan plan, DataSet data) : plan_(std::move(plan)), storage_(plan_), data_(std::move(data)) {
    plan_.library = &library_;
    for (std::size_t layer = 0; layer < plan_.network.size(); ++layer) {
      if (plan_.network[layer].operation != Operation::convolve) continue;
      for (const PartId part : plan_.shards.parts()) {
        library_.prepare(plan_.job(layer, part, dnn::Pass::forward));
        library_.prepare(plan_.job(layer, part, dnn::Pass::filter_gradient));
        if (layer > 0) library_.prepare(plan_.job(layer, part, dnn::Pass::input_gradient));
      }
    }
  }

  const Layout& layout() const override { return storage_.layout; }

  std::unique_ptr<Run> start(std::uint64_t seed, Tiles& tiles) override {
    return start_training(plan_, storage_, data_, seed, tiles);
  }

  std::optional<Sketch> sketch(std::uint64_t /*seed*/, Tiles& /*tiles*/) override {
    return sketch_training(plan_, storage_);
  }

 private:
  dnn::OneDnn library_;
  Plan plan_;
  Storage storage_;
  DataSet data_;
};

Dimensions choose_dimensions(const Settings& settings, Dimensions usual,
                             const std::optional<Catalog>& catalog) {
  if (catalog) {
    usual.edge = std::max(catalog->edge.value_or(usual.edge), shortest_edge);
    usual.channels = catalog->channels;
    usual.classes = catalog->classes;
  }
  const Dimensions chosen{count_or(settings, "n", usual.edge), usual.channels,
                          count_or(settings, "width", usual.width),
                          count_or(settings, "classes", usual.classes)};
  dnn::require_indexable(std::pow(chosen.edge, 2) * std::max(chosen.width, chosen.channels),
                         "cnn: one image's first layer", "lower n or width");
  return chosen;
}

void require_room(const Plan& plan, double nodes) {
  const dnn::Convolution& first = plan.network.front().shape;
  require_memory(
      Storage::bytes_needed(plan) / nodes,
      fmt::format("cnn with batch={}, n={}, width={}, shards={} and images={}", plan.shards.batch,
                  first.edge, first.filters, plan.shards.count, plan.batches * plan.shards.batch));
  for (std::size_t layer = 0; layer < plan.network.size(); ++layer) {
    const dnn::Convolution shape = plan.shape(layer, PartId{0});
    dnn::require_indexable(static_cast<double>(plan.network[layer].weights()),
                           "cnn: a layer's weights", "lower n, width or classes");
    dnn::require_indexable(
        static_cast<double>(std::max(shape.input().size(), shape.output().size())),
        "cnn: a shard's tensor", "raise shards");
  }
}

std::unique_ptr<Workload> make(const Settings& settings, double nodes) {
  const Model& model = settings.text("model") == "small" ? small_model : resnet18_model;
  std::optional<Catalog> catalog;
  if (settings.has("data")) {
    catalog = survey_folder(settings.text("data"), count_or<std::uint32_t>(settings, "classes", 0));
  } else if (settings.has("test_images")) {
    throw InputError("cnn: test_images goes with data; synthetic images have no test set");
  }
  const Dimensions dimensions = choose_dimensions(settings, model.dimensions, catalog);
  const std::size_t batch = count_or(settings, "batch", model.batch);
  const auto real = [&](const char* name) { return static_cast<float>(settings.real(name)); };
  Plan plan{.network = model.build(dimensions),
            .shards = dnn::shards_from(settings, batch),
            .descent = {real("learning_rate"), real("momentum"), real("weight_decay")},
            .steps = count_or(settings, "steps", model.steps),
            .allows_tf32 = dnn::allows_tf32(settings)};
  plan.window_steps = std::clamp<std::size_t>(
      most_window_layers / (plan.network.size() * plan.shards.count), 1,
      std::min(plan.steps, static_cast<std::size_t>(settings.integer("window"))));

  const std::size_t available = catalog ? catalog->training.size() : plan.steps * batch;
  const std::size_t wanted =
      count_or(settings, "images", catalog ? available : synthetic_batches * batch);
  const std::size_t images = std::min({wanted, available, plan.steps * batch});
  plan.batches = (images + batch - 1) / batch;
  require_room(plan, nodes);

  DataSet data;
  if (catalog) {
    data.training = read_images(*catalog, catalog->training, images, dimensions.edge);
    data.test = read_images(*catalog, catalog->test,
                            count_or(settings, "test_images", model.test_images), dimensions.edge);
  }
  return std::make_unique<Cnn>(std::move(plan), std::move(data));
}

std::vector<Parameter> parameters() {
  const auto count = [](const char* name, const char* help, double least, double most) {
    return Parameter{.name = name, .help = help, .least = least, .most = most};
  };
  const auto real = [](const char* name, const char* fallback, const char* help, double most) {
    return Parameter{name, Parameter::Type::real, fallback, help, 0, most};
  };
  return {
      {.name = "model",
       .type = Parameter::Type::choice,
       .fallback = "small",
       .help = "the network; small has two convolutions",
       .choices = {"small", "resnet18"}},
      {.name = "data",
       .type = Parameter::Type::folder,
       .help = "IDX files, or a folder of JPEGs for each class; by default, synthetic images"},
      count("batch", "the images of one step; by default 64, or 16 for resnet18", 1,
            dnn::most_images),
      count("steps", "training steps; by default 200, or 1 for resnet18", 1, 1e9),
      dnn::shards_parameter("4"),
      count("n", "an image's edge; by default 28, 224 for resnet18, or that of the IDX files",
            shortest_edge, dnn::longest_edge),
      count("width", "the first convolution's filters; by default 16, or 64 for resnet18", 1, 4096),
      count("classes", "by default 10, 1000 for resnet18, or those of the data", 2, 1 << 20),
      real("learning_rate", "0.01", "the step size of gradient descent", 1e30),
      real("momentum", "0.9", "the share of its velocity that a weight keeps", 1),
      real("weight_decay", "0", "this much of each weight is added to its gradient", 1e30),
      count("images",
            "training images to hold, rounded up to whole batches; by default all, or 16 synthetic "
            "batches",
            1, 1e12),
      count("test_images",
            "with data, the most images to test on; by default 10000, or 64 for resnet18", 0, 1e12),
      {.name = "window", .fallback = "16", .help = "the steps between barriers", .least = 1},
      dnn::precision_parameter()};
}

}  // namespace
}  // namespace podium::cnn

podium::WorkloadType podium::cnn_workload() {
  return {.name = "cnn",
          .summary = "Data-parallel training of a small network or ResNet-18, on oneDNN or cuDNN",
          .parameters = cnn::parameters(),
          .make = cnn::make,
          .may_sketch = true};
}
