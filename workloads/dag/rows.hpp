// Tasks or edges by number, grouped.
#pragma once

#include <cstdint>
#include <span>

#include "suite/rows.hpp"

namespace podium::dag {

// The numbers below a count, sorted into rows by a function. Each row rises.
class Rows {
 public:
  Rows() = default;
  template <class RowOf>
  Rows(std::size_t rows, std::size_t count, const RowOf& row_of) {
    rows_.sort_into(rows, [&](const auto& add) {
      for (std::uint32_t item = 0; item < count; ++item) add(row_of(item), item);
    });
  }

  std::size_t size() const { return rows_.starts.size() - 1; }
  std::span<const std::uint32_t> operator[](std::size_t row) const { return rows_.row(row); }
  // Row after row.
  std::span<const std::uint32_t> all() const { return rows_.items; }

 private:
  podium::Rows<std::uint32_t> rows_;
};

}  // namespace podium::dag
