// Tables as the bytes of one journal record. Every table and column carries its name and type, so
// a reader can skip what it does not know. docs/file-formats.md gives the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "results/table.hpp"

namespace podium {

std::string encode_tables(const Tables& tables);
// Leaves out the table named `skipped`, at no cost. Throws Damage.
Tables decode_tables(std::string_view bytes, std::string_view skipped = {});

// Unsigned numbers of up to eight bytes, the least significant first.
void append_little_endian(std::string& bytes, std::uint64_t number, std::size_t width);
std::uint64_t from_little_endian(std::string_view bytes);

// Seven bits a byte, the least significant first.
inline void append_leb128(std::string& bytes, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

}  // namespace podium
