#include "suite/cost_model.hpp"

#include <cmath>
#include <numeric>
#include "suite/samples.hpp"

namespace podium {
namespace {

constexpr std::size_t samples_kept = 63;
// The fewest of which the median survives one outlier.
constexpr std::size_t samples_trusted = 3;
// Devices this close to their declared speed are taken to have it, so that noise does not make a
// static split of equal cores uneven.
constexpr double speed_tolerance = 1.15;
// What a GPU is taken to be until it has run a kind.
constexpr double guessed_gpu_speed = 100;
constexpr double guessed_launch_seconds = 1e-5;
// Speeds are compared on tasks of this nominal time until the kind has run.
constexpr double usual_seconds = 1e-3;

}  // namespace

CostModel::CostModel(const Machine& machine, std::size_t kinds) : kinds_(kinds) {
  for (const Device& device : machine.devices()) {
    Family& family = families_[device.model];
    family.devices.push_back(slowdowns_.add(device.slowdown));
    family.is_gpu = device.is_gpu();
  }
  for (OfKind& kind : kinds_) kind.devices.resize(slowdowns_.size());
  fit();
}

CostModel::CostModel(const RunTimes& times, std::size_t devices, std::size_t kinds,
                     std::span<const Task> sample)
    : known_(&times), kinds_(kinds), has_samples_(true) {
  // Never 0, so that a kind whose tasks take no time is equally fast everywhere.
  constexpr double instant = 1e-18;
  IdVector<KindId, IdVector<DeviceId, double>> totals(kinds,
                                                      IdVector<DeviceId, double>(devices, instant));
  for (const Task& task : sample) {
    const double nominal = nominal_seconds(task.work);
    kinds_[task.kind].nominal_by_size[size_class(nominal)] += nominal;
    for (const DeviceId id : IdRange<DeviceId>(devices)) {
      totals[task.kind][id] += times.of(task, id).count();
    }
  }
  for (const KindId id : kinds_.ids()) {
    const double nominal = kinds_[id].nominal_total();
    for (const double total : totals[id]) kinds_[id].devices.add({.speed = nominal / total});
  }
  compare_kinds(devices);
}

void CostModel::record(const Task& task, DeviceId device, Seconds duration) {
  const double nominal = nominal_seconds(task.work);
  has_samples_ = true;
  OfKind& kind = kinds_[task.kind];
  kind.nominal_by_size[size_class(nominal)] += nominal;
  Samples& samples = kind.devices[device].samples[size_class(nominal)];
  if (samples.ratios.size() < samples_kept) samples.ratios.emplace_back();
  samples.ratios[samples.seen++ % samples_kept] =
      std::max(duration.count(), 1e-9) / nominal / slowdowns_[device];
}

// For each size class, the median over the family, reaching into nearby classes where it must.
std::vector<double> CostModel::pooled_ratios(const OfKind& kind, const Family& family) {
  std::vector<std::vector<double>> by_class(size_classes);
  for (const DeviceId device : family.devices) {
    for (const auto& [size, samples] : kind.devices[device].samples) {
      by_class[size].insert(by_class[size].end(), samples.ratios.begin(), samples.ratios.end());
    }
  }
  std::vector<double> pooled;
  for (std::size_t size = 0; size < size_classes; ++size) {
    std::vector<double> near = by_class[size];
    for (std::size_t reach = 1; reach < size_classes && near.size() < samples_trusted; ++reach) {
      for (const std::size_t other : {size - reach, size + reach}) {  // Below 0 wraps round.
        if (other >= size_classes) continue;
        near.insert(near.end(), by_class[other].begin(), by_class[other].end());
      }
    }
    const double nominal = overhead_seconds * std::exp2(static_cast<double>(size) / 4);
    const double gpu_guess = 1 / guessed_gpu_speed + guessed_launch_seconds / nominal;
    pooled.push_back(lower_median(near, family.is_gpu ? gpu_guess : 1));
  }
  return pooled;
}

// Leaves its speed in nominal seconds a second.
void CostModel::fit_device(OfKind& kind, DeviceId id, const std::vector<double>& pooled) const {
  OnDevice& device = kind.devices[id];
  std::vector<double> departures;
  for (const auto& [size, samples] : device.samples) {
    for (const double ratio : samples.ratios) departures.push_back(ratio / pooled[size]);
  }
  const double departure = departures.size() < samples_trusted ? 1 : lower_median(departures, 1);
  device.ratios.resize(size_classes);
  for (std::size_t size = 0; size < size_classes; ++size) {
    const auto own = device.samples.find(size);
    const bool trusted = own != device.samples.end() && own->second.seen >= samples_trusted;
    const double ratio = trusted ? lower_median(own->second.ratios, 1) : pooled[size] * departure;
    device.ratios[size] = static_cast<float>(ratio * slowdowns_[id]);
  }
  const std::vector<double>& mix = kind.nominal_by_size;
  const double total = std::reduce(mix.begin(), mix.end());
  const double family_ratio =
      total > 0 ? std::transform_reduce(mix.begin(), mix.end(), pooled.begin(), 0.0) / total
                : pooled[size_class(usual_seconds)];
  const bool as_declared = std::abs(std::log(departure)) < std::log(speed_tolerance);
  device.speed = 1 / (family_ratio * slowdowns_[id] * (as_declared ? 1 : departure));
}

double CostModel::OfKind::nominal_total() const {
  return std::reduce(nominal_by_size.begin(), nominal_by_size.end(), overhead_seconds);
}

// Turns speeds in nominal seconds a second into fractions of the fastest.
void CostModel::compare_devices(OfKind& kind) {
  const auto fastest = std::ranges::max_element(kind.devices, {}, &OnDevice::speed);
  kind.fastest = make_id<DeviceId>(fastest - kind.devices.begin());
  const double best = fastest->speed;
  for (OnDevice& device : kind.devices) device.speed /= best;
  kind.fastest_total = kind.nominal_total() / best;
}

void CostModel::compare_kinds(std::size_t devices) {
  IdVector<DeviceId, double> time_for_all(devices);
  double nominal = 0;
  for (OfKind& kind : kinds_) {
    compare_devices(kind);
    nominal += kind.nominal_total();
    for (const DeviceId id : kind.devices.ids()) {
      time_for_all[id] += kind.fastest_total / kind.devices[id].speed;
    }
  }
  const double least = std::ranges::min(time_for_all);
  if (least > 0) pace_ = nominal / least;
  speeds_.clear();
  for (const double time : time_for_all) speeds_.add(time > 0 ? least / time : 1);
}

void CostModel::fit() {
  for (OfKind& kind : kinds_) {
    for (const auto& [model, family] : families_) {
      const std::vector<double> pooled = pooled_ratios(kind, family);
      for (const DeviceId id : family.devices) fit_device(kind, id, pooled);
    }
  }
  compare_kinds(slowdowns_.size());
}

}  // namespace podium
