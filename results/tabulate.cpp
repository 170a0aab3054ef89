#include "results/tabulate.hpp"

#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "results/fields.hpp"

namespace podium {
namespace {

// In the column outputs/index, where the values of a list count from 0.
constexpr std::int64_t scalar_index = -1;
constexpr std::int64_t empty_list_index = -2;

// A field's value as its column holds it.
std::string to_cell(const std::string& text) { return stored_text(text); }
std::string to_cell(Mode mode) { return std::string(to_string(mode)); }
std::string to_cell(Status status) { return std::string(to_string(status)); }
double to_cell(double number) { return number; }
std::uint64_t to_cell(std::uint64_t number) { return number; }
std::int64_t to_cell(TraceEvent::Category category) { return static_cast<std::int64_t>(category); }
std::int64_t to_cell(std::integral auto number) { return number; }

// Whatever may be absent is a real, so that NaN can say so.
template <class Value>
double to_cell(const std::optional<Value>& reading) {
  return reading ? static_cast<double>(plain(*reading)) : std::numeric_limits<double>::quiet_NaN();
}

// The reverse. False if the field cannot hold the cell.
template <class Value, class Cell>
  requires std::is_arithmetic_v<Cell>
bool from_cell(Cell& cell, std::optional<Value>& reading) {
  const auto number = static_cast<double>(cell);
  if (std::isnan(number)) return true;
  if constexpr (std::same_as<Value, Bytes>) {
    if (number < 0 || number >= 0x1p64) return false;
    reading = Bytes{static_cast<std::uint64_t>(number)};
  } else {
    reading = static_cast<Value>(number);
  }
  return static_cast<double>(plain(*reading)) == number;
}

template <class Field, class Cell>
bool from_cell(Cell& cell, Field& field) {
  constexpr bool is_text = std::same_as<Cell, std::string>;
  if constexpr (std::same_as<Field, Cell>) {
    field = std::move(cell);
    return true;
  } else if constexpr (is_text && std::same_as<Field, Mode>) {
    const auto mode = parse_mode(cell);
    field = mode.value_or(field);
    return mode.has_value();
  } else if constexpr (is_text && std::same_as<Field, Status>) {
    const auto status = parse_status(cell);
    field = status.value_or(field);
    return status.has_value();
  } else if constexpr (std::integral<Cell> && std::same_as<Field, TraceEvent::Category>) {
    field = static_cast<Field>(cell);
    return std::cmp_equal(to_cell(field), cell) && field <= Field::queue;
  } else if constexpr (std::integral<Cell> && std::is_arithmetic_v<Field>) {
    field = static_cast<Field>(cell);
    if constexpr (std::integral<Field>) return std::cmp_equal(to_cell(field), cell);
    return true;
  } else {
    return false;
  }
}

template <class Record>
void add_fields(Table& table, std::span<const Record* const> records) {
  for_each_field<Record>([&]<class Field>(std::string_view name, Field Record::* member) {
    std::vector<decltype(to_cell(Field{}))> cells;
    cells.reserve(records.size());
    for (const Record* record : records) cells.push_back(to_cell(record->*member));
    table.add(name, std::move(cells));
  });
}

template <class Record>
std::vector<Record> take_fields(Table& table) {
  std::vector<Record> records(table.rows());
  for_each_field<Record>([&]<class Field>(std::string_view name, Field Record::* member) {
    const auto fill = [&](auto& cells) {
      for (std::size_t row = 0; row < records.size(); ++row) {
        if (from_cell(cells[row], records[row].*member)) continue;
        table.reject(name, "holds a value that this version does not know");
      }
    };
    if (Values* values = table.find(name)) std::visit(fill, *values);
  });
  return records;
}

std::vector<std::int64_t> take_owners(Table& table, std::size_t trial_rows) {
  std::vector<std::int64_t> owners = table.take_integers("trial");
  for (const std::int64_t owner : owners) {
    if (owner < 0 || std::cmp_greater_equal(owner, trial_rows)) {
      table.reject("trial", "names a trial that does not exist");
    }
  }
  return owners;
}

Table tabulate_outputs(std::span<const Trial* const> trials) {
  std::vector<std::int64_t> owners;
  std::vector<std::string> names;
  std::vector<std::int64_t> indices;
  std::vector<double> values;
  for (std::int64_t row = 0; row < std::ssize(trials); ++row) {
    for (const auto& [name, output] : trials[row]->outputs) {
      const std::string stored_name = stored_text(name);
      const auto add = [&](std::int64_t index, double value) {
        owners.push_back(row);
        names.push_back(stored_name);
        indices.push_back(index);
        values.push_back(value);
      };
      if (output.values.empty()) add(empty_list_index, std::numeric_limits<double>::quiet_NaN());
      for (std::int64_t index = 0; index < std::ssize(output.values); ++index) {
        add(output.is_scalar() ? scalar_index : index, output.values[index]);
      }
    }
  }
  Table table{"outputs"};
  table.add("trial", std::move(owners));
  table.add("name", std::move(names));
  table.add("index", std::move(indices));
  table.add("value", std::move(values));
  return table;
}

void take_outputs(Table table, std::span<Trial> trials) {
  const std::size_t rows = table.rows();
  const auto owners = take_owners(table, trials.size());
  auto names = table.take_texts("name");
  const auto indices = table.take_integers("index");
  const auto values = table.take_reals("value");
  for (std::size_t row = 0; row < rows; ++row) {
    Output& output = trials[owners[row]].outputs[std::move(names[row])];
    output.is_list = indices[row] != scalar_index;
    if (indices[row] != empty_list_index) output.values.push_back(values[row]);
  }
}

// A list that each trial holds.
template <class Record>
Table tabulate_list(std::string name, std::span<const Trial* const> trials,
                    std::vector<Record> Trial::* list) {
  std::vector<std::int64_t> owners;
  std::vector<const Record*> records;
  for (std::int64_t row = 0; row < std::ssize(trials); ++row) {
    for (const Record& record : trials[row]->*list) {
      owners.push_back(row);
      records.push_back(&record);
    }
  }
  Table table{std::move(name)};
  table.add("trial", std::move(owners));
  add_fields<Record>(table, records);
  return table;
}

template <class Record>
void take_list(Table table, std::span<Trial> trials, std::vector<Record> Trial::* list) {
  std::vector<Record> records = take_fields<Record>(table);
  const auto owners = take_owners(table, trials.size());
  for (std::size_t row = 0; row < records.size(); ++row) {
    (trials[owners[row]].*list).push_back(std::move(records[row]));
  }
}

}  // namespace

Tables tabulate_trials(std::span<const Trial* const> trials,
                       std::span<const std::int64_t> sequences) {
  Tables tables{{"trials"}};
  tables.front().add("sequence", std::vector(sequences.begin(), sequences.end()));
  add_fields<Trial>(tables.front(), trials);
  tables.push_back(tabulate_outputs(trials));
  tables.push_back(tabulate_list("devices", trials, &Trial::devices));
  tables.push_back(tabulate_list("links", trials, &Trial::links));
  tables.push_back(tabulate_list("telemetry", trials, &Trial::telemetry));
  tables.push_back(tabulate_list("telemetry_samples", trials, &Trial::telemetry_samples));
  return tables;
}

Sequenced<Trial> take_trials(Tables& tables) {
  Table table = take_table(tables, "trials");
  Sequenced<Trial> trials{take_fields<Trial>(table), table.take_integers("sequence")};
  take_outputs(take_table(tables, "outputs"), trials.records);
  take_list(take_table(tables, "devices"), trials.records, &Trial::devices);
  take_list(take_table(tables, "links"), trials.records, &Trial::links);
  take_list(take_table(tables, "telemetry"), trials.records, &Trial::telemetry);
  take_list(take_table(tables, "telemetry_samples"), trials.records, &Trial::telemetry_samples);
  return trials;
}

Table tabulate_events(std::span<const TraceEvent> events, std::size_t trial_row) {
  std::vector<const TraceEvent*> records;
  records.reserve(events.size());
  for (const TraceEvent& event : events) records.push_back(&event);
  Table table{"trace"};
  table.add("trial", std::vector(events.size(), static_cast<std::int64_t>(trial_row)));
  add_fields<TraceEvent>(table, records);
  return table;
}

Table tabulate_trace_names(std::span<const std::vector<std::string>> names_by_trial_row) {
  std::vector<std::int64_t> owners;
  std::vector<std::string> names;
  for (std::int64_t row = 0; row < std::ssize(names_by_trial_row); ++row) {
    for (const std::string& name : names_by_trial_row[row]) {
      owners.push_back(row);
      names.push_back(stored_text(name));
    }
  }
  Table table{"trace_names"};
  table.add("trial", std::move(owners));
  table.add("name", std::move(names));
  return table;
}

std::vector<std::vector<std::string>> take_trace_names(Table names, std::size_t trial_rows) {
  const std::size_t rows = names.rows();
  const auto owners = take_owners(names, trial_rows);
  auto texts = names.take_texts("name");
  std::vector<std::vector<std::string>> by_trial_row(trial_rows);
  for (std::size_t row = 0; row < rows; ++row) {
    by_trial_row[owners[row]].push_back(std::move(texts[row]));
  }
  return by_trial_row;
}

Trace take_trace(Table events, std::vector<std::string> names) {
  Trace trace{std::move(names), take_fields<TraceEvent>(events)};
  for (const TraceEvent& event : trace.events) {
    if (event.name >= trace.names.size()) events.reject("name", "points past the trace's names");
  }
  return trace;
}

Table tabulate_launches(std::span<const Launch> launches, std::size_t first_sequence) {
  std::vector<std::int64_t> sequences;
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (std::size_t row = 0; row < launches.size(); ++row) {
    const auto add = [&](std::string_view name, std::string_view value) {
      sequences.push_back(static_cast<std::int64_t>(first_sequence + row));
      names.push_back(stored_text(name));
      values.push_back(stored_text(value));
    };
    add("id", launches[row].id);
    for (const auto& [name, value] : launches[row].facts) add(name, value);
  }
  Table table{"launches"};
  table.add("sequence", std::move(sequences));
  table.add("name", std::move(names));
  table.add("value", std::move(values));
  return table;
}

Sequenced<Launch> take_launches(Table table) {
  const std::size_t rows = table.rows();
  const auto sequences = table.take_integers("sequence");
  const auto names = table.take_texts("name");
  const auto values = table.take_texts("value");
  Sequenced<Launch> launches;
  for (std::size_t row = 0; row < rows; ++row) {
    if (row == 0 || sequences[row] != sequences[row - 1]) {
      launches.records.push_back({values[row]});
      launches.sequences.push_back(sequences[row]);
    } else {
      launches.records.back().facts[names[row]] = values[row];
    }
  }
  return launches;
}

Table tabulate_campaign(const Campaign& campaign) {
  Table table{"campaign"};
  table.add("id", std::vector{stored_text(campaign.id)});
  table.add("experiment", std::vector{stored_text(campaign.experiment)});
  return table;
}

Campaign take_campaign(Table table) {
  if (table.rows() != 1) table.reject("id", "should have one row");
  return {table.take_texts("id").front(), table.take_texts("experiment").front()};
}

}  // namespace podium
