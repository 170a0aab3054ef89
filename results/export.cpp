#include "results/export.hpp"

#include <fmt/core.h>

#include <ostream>
#include <set>
#include <string>
#include <type_traits>

#include "results/csv.hpp"
#include "results/fields.hpp"
#include "results/json.hpp"

namespace podium {
namespace {

constexpr int export_schema_version = 1;
constexpr auto one_line = JsonWriter::Layout::one_line;

template <class Field>
constexpr bool may_be_absent = requires(Field field) { field.has_value(); };

template <class Record>
void write_fields(JsonWriter& json, const Record& record) {
  for_each_field<Record>([&]<class Field>(std::string_view name, Field Record::* member) {
    if constexpr (std::is_enum_v<Field>) {
      json.member(name, to_string(record.*member));
    } else if constexpr (may_be_absent<Field>) {
      const Field& reading = record.*member;
      json.member(name, reading ? std::optional(plain(*reading)) : std::nullopt);
    } else {
      json.member(name, record.*member);
    }
  });
}

template <class Record>
void write_rows(JsonWriter& json, const std::vector<Record>& records) {
  json.begin_array();
  for (const Record& record : records) {
    write_fields(json.begin_object(one_line), record);
    json.end_object();
  }
  json.end_array();
}

template <class Value>
void write_list(JsonWriter& json, const std::vector<Value>& values) {
  json.begin_array(one_line);
  for (const Value& value : values) json.value(value);
  json.end_array();
}

void write_trial(JsonWriter& json, const Trial& trial) {
  write_fields(json.begin_object(), trial);
  json.key("outputs").begin_object();
  for (const auto& [name, output] : trial.outputs) {
    if (output.is_scalar()) {
      json.member(name, output.values.front());
    } else {
      write_list(json.key(name), output.values);
    }
  }
  json.end_object();
  write_rows(json.key("devices"), trial.devices);
  if (!trial.links.empty()) write_rows(json.key("links"), trial.links);
  if (!trial.telemetry.empty()) write_rows(json.key("telemetry"), trial.telemetry);
  if (!trial.telemetry_samples.empty()) {
    write_rows(json.key("telemetry_samples"), trial.telemetry_samples);
  }
  if (!trial.trace.events.empty()) {
    write_list(json.key("trace").begin_object().key("names"), trial.trace.names);
    write_rows(json.key("events"), trial.trace.events);
    json.end_object();
  }
  json.end_object();
}

template <class Field>
std::string to_csv(const Field& field) {
  if constexpr (std::is_enum_v<Field>) {
    return csv_field(to_string(field));
  } else if constexpr (std::is_arithmetic_v<Field>) {
    return fmt::format("{}", field);
  } else if constexpr (may_be_absent<Field>) {
    return field ? to_csv(plain(*field)) : "";
  } else {
    return csv_field(field);
  }
}

std::set<std::string> scalar_output_names(const Results& results) {
  std::set<std::string> names;
  for (const Trial& trial : results.trials) {
    for (const auto& [name, output] : trial.outputs) {
      if (!trial.superseded && output.is_scalar()) names.insert(name);
    }
  }
  return names;
}

// Each cell of the line is followed by a comma.
void write_line(std::ostream& out, std::string line) {
  line.back() = '\n';
  out << line;
}

}  // namespace

void export_json(const Results& results, std::ostream& out) {
  JsonWriter json(out);
  json.begin_object().member("schema_version", export_schema_version);
  json.key("trials").begin_array();
  for (const Trial& trial : results.trials) {
    if (!trial.superseded) write_trial(json, trial);
  }
  json.end_array().key("launches").begin_array();
  for (const Launch& launch : results.launches) {
    json.begin_object().member("id", launch.id).key("facts").begin_object();
    for (const auto& [name, value] : launch.facts) json.member(name, value);
    json.end_object().end_object();
  }
  json.end_array().member("experiment", results.experiment).end_object();
}

void export_csv(const Results& results, std::ostream& out) {
  const std::set<std::string> outputs = scalar_output_names(results);
  std::set<std::string_view> fields;
  std::string heading;
  for_each_field<Trial>([&](std::string_view name, auto /*member*/) {
    fields.insert(name);
    heading.append(name) += ',';
  });
  for (const std::string& name : outputs) {
    heading.append(csv_field(fields.contains(name) ? "outputs." + name : name)) += ',';
  }
  write_line(out, std::move(heading));

  for (const Trial& trial : results.trials) {
    if (trial.superseded) continue;
    std::string line;
    for_each_field<Trial>(
        [&](std::string_view /*name*/, auto member) { line.append(to_csv(trial.*member)) += ','; });
    for (const std::string& name : outputs) {
      const auto found = trial.outputs.find(name);
      if (found != trial.outputs.end() && found->second.is_scalar()) {
        line += to_csv(found->second.values.front());
      }
      line += ',';
    }
    write_line(out, std::move(line));
  }
}

}  // namespace podium
