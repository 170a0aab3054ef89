#include "results/table_bytes.hpp"

#include <bit>
#include <utility>

namespace podium {
namespace {

// Most of a trace's integers take one byte.
void put(std::string& bytes, std::uint64_t number) { append_leb128(bytes, number); }

// Zigzag: 0, -1, 1, -2 are stored as 0, 1, 2, 3.
void put(std::string& bytes, std::int64_t number) {
  put(bytes, static_cast<std::uint64_t>(number) << 1 ^ static_cast<std::uint64_t>(number >> 63));
}

void put(std::string& bytes, double number) {
  append_little_endian(bytes, std::bit_cast<std::uint64_t>(number), sizeof number);
}

void put(std::string& bytes, std::string_view text) {
  put(bytes, std::uint64_t{text.size()});
  bytes += text;
}

class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : left_(bytes) {}

  bool at_end() const { return left_.empty(); }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(take(1).front());
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    throw Damage("a record holds a number that is too long");
  }

  std::string_view text() { return take(number()); }

  template <class Value>
  std::vector<Value> values(std::uint64_t count) {
    require(count);  // Every value takes a byte or more.
    std::vector<Value> result(count);
    for (Value& value : result) get(value);
    return result;
  }

 private:
  void require(std::uint64_t size) const {
    if (size > left_.size()) throw Damage("a record ends too soon");
  }
  std::string_view take(std::uint64_t size) {
    require(size);
    return std::exchange(left_, left_.substr(size)).substr(0, size);
  }

  void get(std::string& value) { value = text(); }
  void get(double& value) { value = std::bit_cast<double>(from_little_endian(take(sizeof value))); }
  void get(std::uint64_t& value) { value = number(); }
  void get(std::int64_t& value) {
    const std::uint64_t zigzag = number();
    value = static_cast<std::int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
  }

  std::string_view left_;
};

std::string encode_columns(const Table& table) {
  std::string bytes;
  put(bytes, std::uint64_t{table.rows()});
  for (const Column& column : table.columns) {
    std::string cells;
    const auto put_all = [&](const auto& values) {
      for (const auto& value : values) put(cells, value);
    };
    std::visit(put_all, column.values);
    put(bytes, column.name);
    put(bytes, std::uint64_t{column.values.index()});
    put(bytes, cells);
  }
  return bytes;
}

void decode_columns(Cursor cursor, Table& table) {
  const std::uint64_t rows = cursor.number();
  while (!cursor.at_end()) {
    const std::string_view name = cursor.text();
    const std::uint64_t type = cursor.number();
    Cursor cells(cursor.text());
    if (type == 0) table.add(name, cells.values<std::string>(rows));
    if (type == 1) table.add(name, cells.values<double>(rows));
    if (type == 2) table.add(name, cells.values<std::int64_t>(rows));
    if (type == 3) table.add(name, cells.values<std::uint64_t>(rows));
  }
}

}  // namespace

std::string encode_tables(const Tables& tables) {
  std::string bytes;
  for (const Table& table : tables) {
    if (table.rows() == 0) continue;
    put(bytes, table.name);
    put(bytes, encode_columns(table));
  }
  return bytes;
}

Tables decode_tables(std::string_view bytes, std::string_view skipped) {
  Tables tables;
  for (Cursor cursor(bytes); !cursor.at_end();) {
    const std::string_view name = cursor.text();
    const Cursor columns(cursor.text());
    if (name != skipped) decode_columns(columns, tables.emplace_back(Table{std::string(name)}));
  }
  return tables;
}

void append_little_endian(std::string& bytes, std::uint64_t number, std::size_t width) {
  for (std::size_t at = 0; at < width; ++at) bytes += static_cast<char>(number >> (8 * at));
}

std::uint64_t from_little_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    number |= std::uint64_t{static_cast<unsigned char>(bytes[at])} << (8 * at);
  }
  return number;
}

}  // namespace podium
