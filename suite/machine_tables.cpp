#include "suite/machine_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "suite/error.hpp"
#include "suite/machine_keys.hpp"
#include "suite/model_keys.hpp"
#include "suite/node_machine.hpp"
#include "suite/text.hpp"

namespace podium {
namespace {

constexpr Link default_link{Seconds{5e-6}, 8e9};
constexpr const char* only_simulated = "exists only in the simulator; add --simulate";

using Tables = std::vector<const TomlValue*>;

Tables tables_in(const TomlValue& root, std::string_view key) {
  const TomlValue* list = root.find(key);
  return list == nullptr ? Tables{} : list->as_list();
}

std::string type_in(const TomlValue& table) {
  // By its spelling alone, the nearest would be "cpu".
  const TomlValue* type = table.find("type");
  if (type != nullptr && lower_case(type->as_text()) == "gpu") {
    type->fail("unknown type 'gpu'; did you mean 'cuda'? (valid: cpu, cuda, simulated-gpu)");
  }
  return choice_in(table, "type", {"cpu", "cuda", "simulated-gpu"});
}

// 3, "2-5", "4-", or a list of those.
bool is_for_rank(const TomlValue* ranks, std::size_t rank) {
  if (ranks == nullptr) return true;
  bool named = false;
  for (const TomlValue* item : ranks->as_list()) {
    const std::string_view text = trim(item->as_text());
    const std::size_t dash = std::min(text.find('-'), text.size());
    const auto first = parse_integer(trim(text.substr(0, dash)));
    const auto last = dash == text.size()       ? first
                      : dash + 1 == text.size() ? std::numeric_limits<std::int64_t>::max()
                                                : parse_integer(trim(text.substr(dash + 1)));
    if (!first || !last || *last < *first) {
      item->fail("ranks should be numbers, or ranges such as \"2-5\" or \"4-\", not " +
                 in_quotes(text));
    }
    named |= std::cmp_less_equal(*first, rank) && std::cmp_less_equal(rank, *last);
  }
  return named;
}

void check_keys(const TomlValue& root) {
  root.expect_keys({"description", "basis", "peer_links", "noise", "device_noise",
                    "simulated_ranks", "network", "overheads", "device", "link"});
  if (root.find("device") == nullptr) root.fail("a machine needs at least one [[device]] table");
  std::vector<std::string> keys{"name",     "type",      "count",        "slowdown",   "memory",
                                "capacity", "link_rate", "link_latency", "contention", "lookahead",
                                "gpu",      "streams",   "ranks",        "model"};
  std::ranges::copy(device_model_keys(), std::back_inserter(keys));
  for (const TomlValue* table : tables_in(root, "device")) {
    refuse_keys(*table, {"peer_links", "noise", "device_noise", "simulated_ranks", "basis"},
                "belongs at the top of the file, before any [[device]]");
    table->expect_keys(keys);
  }
  for (const TomlValue* table : tables_in(root, "link")) {
    table->expect_keys({"between", "rate", "latency", "contention", "ranks"});
  }
}

// Those of one rank. Ranks with the same tables have the same shape.
struct RankTables {
  Tables devices;
  Tables links;

  RankTables(const TomlValue& root, std::size_t rank)
      : devices(tables_in(root, "device")), links(tables_in(root, "link")) {
    const auto is_others = [&](const TomlValue* table) {
      return !is_for_rank(table->find("ranks"), rank);
    };
    std::erase_if(devices, is_others);
    std::erase_if(links, is_others);
    if (devices.empty()) root.fail(fmt::format("no device is for rank {}", rank));
  }
  auto operator<=>(const RankTables&) const = default;
};

class RankBuilder {
 public:
  // With no node, the rank is simulated.
  RankBuilder(const TomlValue& root, const Node* node) : node_(node) {
    if (const auto* peers = root.find("peer_links")) peers_ = peers->as_flag();
  }

  RankModel build(const RankTables& tables) && {
    for (const TomlValue* table : tables.devices) add_devices(*table);
    for (const TomlValue* table : tables.links) add_links(*table);
    return {std::move(machine_), std::move(models_)};
  }

 private:
  bool is_live() const { return node_ != nullptr; }

  void add_devices(const TomlValue& table) {
    const std::string type = type_in(table);
    if (is_live()) {
      if (type == "simulated-gpu") table.fail(fmt::format("this GPU {}", only_simulated));
      refuse_keys(table, {"changes"}, fmt::format("is a key that {}", only_simulated));
    }
    const std::size_t count = count_in(table, "count", 1, most_devices).value_or(1);
    if (machine_.devices().size() + count > most_devices) {
      table.fail(fmt::format("a machine may have at most {} devices", most_devices));
    }
    for (std::size_t k = 0; k < count; ++k) {
      std::string name = next_device_name(machine_, type != "cpu");
      if (const auto* given = table.find("name")) {
        name = given->as_text() + (count > 1 ? std::to_string(k) : "");
      }
      if (std::ranges::count(machine_.devices(), name, &Device::name) > 0) {
        table.fail("two devices are named " + in_quotes(name));
      }
      if (type == "cpu") {
        add_cpu(table, name);
      } else {
        add_card(table, name, k, type == "cuda");
      }
    }
    models_.insert(models_.end(), count, device_model_in(table));
  }

  void add_cpu(const TomlValue& table, const std::string& name) {
    refuse_keys(table, {"gpu", "streams", "model"}, "needs type = \"cuda\"");
    const bool is_private = choice_in(table, "memory", {"host", "private"}) == "private";
    Device device{.name = name,
                  .slowdown = real_in(table, "slowdown", 1, 1000).value_or(1),
                  .lookahead = count_in(table, "lookahead", 1, 64).value_or(is_private ? 2 : 1)};
    if (is_private) {
      device.memory = add_private_memory(table, name);
    } else {
      refuse_keys(table,
                  {"capacity", "link_rate", "link_latency", "contention", "copy_cost", "copy_rate",
                   "crowded_copy_rate"},
                  "needs memory = \"private\"");
    }
    machine_.add_device(device);
  }

  MemoryId add_private_memory(const TomlValue& table, const std::string& name) {
    if (machine_.memories().size() == most_memories) {
      table.fail(fmt::format("a machine may have at most {} private memories", most_memories - 1));
    }
    const Link link = link_in(table, "link_", default_link);
    if (is_live() && !link.is_shared) {
      refuse_keys(table, {"contention"}, fmt::format("= \"none\" {}", only_simulated));
    }
    return machine_.add_memory({name, bytes_in(table, "capacity").value_or(unlimited)}, link,
                               peers_);
  }

  void add_card(const TomlValue& table, const std::string& name, std::size_t place, bool is_real) {
    const std::string its_own =
        "does not apply to a GPU, whose speed, memory and links are its own";
    refuse_keys(table,
                {"slowdown", "memory", "copy_rate", "copy_cost", "crowded_copy_rate", "cache"},
                its_own);
    if (is_real && table.find("memory_rate") == nullptr) {
      refuse_keys(table, {"link_rate", "link_latency", "contention"}, its_own);
      if (!is_live()) table.fail(calibrate_first);
    }
    GpuRequest request{.name = name,
                       .peers = peers_,
                       .capacity = bytes_in(table, "capacity"),
                       .streams = count_in(table, "streams", 1, 32),
                       .lookahead = count_in(table, "lookahead", 1, 64)};
    if (const auto first = count_in(table, "gpu", 0, 1000)) request.number = *first + place;
    const Link link = link_in(table, "link_", default_link);
    const GpuSurvey survey = is_live() ? node_->survey() : imagine_gpus(table, request);
    try {
      add_gpu(machine_, survey, request);
    } catch (const InputError& error) {
      table.fail(error.what());
    }
    if (!is_live()) join(host_memory, machine_.devices().back().memory, link);
  }

  // As many as a machine can have, all like the table's. They have no peers but by a [[link]].
  static GpuSurvey imagine_gpus(const TomlValue& table, GpuRequest& request) {
    require_keys(table, {"f32_rate", "f64_rate", "memory_rate"}, "is needed to simulate a GPU");
    require_keys(table, {"link_rate"}, "is needed, or the GPU's memory is unreachable");
    request.number.reset();
    request.capacity = request.capacity.value_or(unlimited);
    const TomlValue* model = table.find("model");
    const GpuInfo gpu{.model = model != nullptr ? model->as_text() : "GPU", .memory = unlimited};
    return {std::vector(most_memories, gpu)};
  }

  void add_links(const TomlValue& table) {
    require_keys(table, {"between", "rate"}, "is needed in a [[link]]");
    if (!peers_) table.fail("a [[link]] contradicts peer_links = false");
    const Link link = link_in(table, "", default_link);
    const std::vector<MemoryId> ends = ends_in(*table.find("between"));
    // Real GPUs' links are measured at each launch.
    if (is_live()) return;
    for (std::size_t k = 0; k < ends.size(); ++k) {
      for (std::size_t j = 0; j < k; ++j) join(ends[j], ends[k], link);
    }
  }

  std::vector<MemoryId> ends_in(const TomlValue& list) const {
    std::vector<MemoryId> ends;
    for (const TomlValue* name : list.as_list()) {
      const Device& device = device_named(*name);
      if (device.memory == host_memory) {
        name->fail(in_quotes(device.name) + " has no memory of its own to link");
      }
      if (is_live() && !device.is_gpu()) {
        name->fail(fmt::format("a [[link]] to an emulated device {}", only_simulated));
      }
      if (std::ranges::count(ends, device.memory) > 0) {
        name->fail(in_quotes(device.name) + " is named twice");
      }
      ends.push_back(device.memory);
    }
    if (ends.size() < 2) list.fail("between should name at least two devices");
    return ends;
  }

  const Device& device_named(const TomlValue& name) const {
    std::vector<std::string> names;
    for (const Device& device : machine_.devices()) {
      if (device.name == name.as_text()) return device;
      names.push_back(device.name);
    }
    name.fail(unknown_name("device", name.as_text(), names));
  }

  void join(MemoryId one, MemoryId other, Link link) {
    machine_.set_link(one, other, link);
    machine_.set_link(other, one, link);
  }

  const Node* node_;
  bool peers_ = true;
  Machine machine_;
  IdVector<DeviceId, DeviceModel> models_;
};

std::size_t ranks_in(const TomlValue& root) {
  return count_in(root, "simulated_ranks", 1, most_simulated_ranks).value_or(1);
}

}  // namespace

Machine live_machine_in(const TomlValue& root, const Node& node) {
  check_keys(root);
  machine_model_in(root);
  if (ranks_in(root) > 1) {
    refuse_keys(root, {"simulated_ranks"}, fmt::format("is a key that {}", only_simulated));
  }
  return RankBuilder(root, &node).build({root, node.rank}).machine;
}

MachineModel simulated_machine_in(const TomlValue& root, std::optional<std::size_t> ranks) {
  check_keys(root);
  MachineModel model = machine_model_in(root);
  const std::size_t count = ranks.value_or(ranks_in(root));
  std::map<RankTables, std::size_t> shapes;
  for (std::size_t rank = 0; rank < count; ++rank) {
    const auto [shape, is_new] = shapes.try_emplace({root, rank}, shapes.size());
    if (is_new) model.shapes.push_back(RankBuilder(root, nullptr).build(shape->first));
    model.ranks.push_back(shape->second);
  }
  return model;
}

}  // namespace podium
