// Predicts how long a task takes on a device, from durations seen during warm-up.
//
// A task's declared work gives a nominal time. What is learned is the ratio of true to nominal
// time, for each kind, device and size class, as the median of recent samples: a task that was
// descheduled, or that paid for a library's start-up, moves nothing. Devices of one model
// fill the gaps in each other's samples.
#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <string>
#include <vector>

#include "suite/graph.hpp"
#include "suite/machine.hpp"

namespace podium {

// Run times that are known beforehand, as a simulated machine's are but for its noise.
class RunTimes {
 public:
  virtual Seconds of(const Task& task, DeviceId device) const = 0;

 protected:
  ~RunTimes() = default;
};

class CostModel {
 public:
  // Until it is fitted, it knows only the declared work, the devices' slowdowns, and a guess at
  // GPUs.
  CostModel(const Machine& machine, std::size_t kinds);
  // Predicts those times, which must outlive it, and is never fitted. Speeds are compared on the
  // sample of tasks.
  CostModel(const RunTimes& times, std::size_t devices, std::size_t kinds,
            std::span<const Task> sample);

  void record(const Task& task, DeviceId device, Seconds duration);
  // Brings the predictions up to date with what has been recorded.
  void fit();

  Seconds predict(const Task& task, DeviceId device) const {
    if (known_ != nullptr) return known_->of(task, device);
    const double nominal = nominal_seconds(task.work);
    return Seconds{nominal * kinds_[task.kind].devices[device].ratios[size_class(nominal)]};
  }

  // As a fraction of the fastest device's: on one kind, and on the kinds as they were mixed.
  double speed(KindId kind, DeviceId device) const { return kinds_[kind].devices[device].speed; }
  double speed(DeviceId device) const { return speeds_[device]; }
  DeviceId fastest(KindId kind) const { return kinds_[kind].fastest; }
  // The nominal seconds that the fastest device gets through in a second.
  double pace() const { return pace_; }
  double pace(KindId kind) const {
    return kinds_[kind].nominal_total() / kinds_[kind].fastest_total;
  }
  bool has_samples() const { return has_samples_; }

 private:
  static constexpr double overhead_seconds = 0x1p-24;
  static constexpr std::size_t size_classes = 160;  // Four to each doubling.

  struct Samples {
    std::vector<double> ratios;  // The latest ones, with the device's slowdown divided out.
    std::size_t seen = 0;
  };
  struct OnDevice {
    std::map<std::size_t, Samples> samples;  // By size class.
    std::vector<float> ratios;
    double speed = 1;
  };
  struct OfKind {
    IdVector<DeviceId, OnDevice> devices;
    DeviceId fastest{};
    std::vector<double> nominal_by_size = std::vector<double>(size_classes);  // Of all recorded.
    double fastest_total = 0;  // The time for all of that on the fastest device.

    double nominal_total() const;
  };

  static double nominal_seconds(Work work) {
    return podium::nominal_seconds(work, overhead_seconds);
  }
  // A double's exponent and first two fraction bits rise with its logarithm.
  static std::size_t size_class(double nominal) {
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value) >> 50; };
    return std::min<std::size_t>(bits(nominal) - bits(overhead_seconds), size_classes - 1);
  }

  // The devices of one model.
  struct Family {
    std::vector<DeviceId> devices;
    bool is_gpu = false;
  };

  static std::vector<double> pooled_ratios(const OfKind& kind, const Family& family);
  void fit_device(OfKind& kind, DeviceId id, const std::vector<double>& pooled) const;
  static void compare_devices(OfKind& kind);
  void compare_kinds(std::size_t devices);

  const RunTimes* known_ = nullptr;
  std::map<std::string, Family> families_;
  IdVector<DeviceId, double> slowdowns_;
  IdVector<KindId, OfKind> kinds_;
  IdVector<DeviceId, double> speeds_;
  double pace_ = 1;
  bool has_samples_ = false;
};

}  // namespace podium
