#include "workloads/navier_stokes/vtk.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "suite/error.hpp"

namespace podium::navier_stokes {
namespace {

namespace fs = std::filesystem;

constexpr std::array<const char*, 3> arrays{
    R"(type="Float32" Name="velocity" NumberOfComponents="3")", R"(type="Float32" Name="pressure")",
    R"(type="UInt8" Name="fluid")"};
constexpr const char* attributes = R"(Vectors="velocity" Scalars="pressure")";

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const bool is_special = letter == '&' || letter == '<' || letter == '>' || letter == '"';
    result += is_special ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return result;
}

// In the cells' corners, so neighbours share a face.
std::string extent_of(const Cell& origin, const Cell& size) {
  return fmt::format("{} {} {} {} {} {}", origin[0], origin[0] + size[0], origin[1],
                     origin[1] + size[1], origin[2], origin[2] + size[2]);
}

std::string opening(const char* type, const std::string& extent, const Frame& frame) {
  return fmt::format(
      "<?xml version=\"1.0\"?>\n"
      "<VTKFile type=\"{0}\" version=\"1.0\" byte_order=\"{1}Endian\" header_type=\"UInt64\">\n"
      "<{0} WholeExtent=\"{2}\" Origin=\"{3}\" Spacing=\"{4} {4} {4}\">\n",
      type, std::endian::native == std::endian::little ? "Little" : "Big", extent,
      fmt::join(frame.origin, " "), frame.cell_size);
}

fs::path piece_name(const fs::path& path, PartId part) {
  return fs::path(path.stem().string() + ".parts") / fmt::format("{}.vti", index(part));
}

void write_by_rename(const fs::path& path, const std::string& bytes) {
  const fs::path temporary = fmt::format("{}.{}.saving", path.string(), getpid());
  std::ofstream file(temporary, std::ios::binary);
  file << bytes;
  file.close();
  if (file && std::rename(temporary.c_str(), path.c_str()) == 0) return;
  const std::string reason = std::strerror(errno);
  std::error_code ignored;
  fs::remove(temporary, ignored);
  throw std::runtime_error(fmt::format("{}: {}", path.string(), reason));
}

// In units of the flow's speed, and of the density times its square. Solid cells hold zeros.
std::string piece_of(const Field& field, PartId part) {
  const Flow& flow = field.problem.flow;
  const Block& block = field.problem.constants.blocks[part];
  const std::size_t cells = block.size[0] * block.size[1] * block.size[2];
  std::vector<float> velocity(axes * cells);
  std::vector<float> pressure(cells);
  std::vector<std::uint8_t> fluid(cells);
  field.visit(part, [&](const Cell& cell, const Populations& populations) {
    std::size_t place = 0;
    for (int axis = axes - 1; axis >= 0; --axis) {
      place = place * block.size[axis] + (cell[axis] - block.origin[axis]);
    }
    const Moments<double> moments = moments_of(populations);
    for (int axis = 0; axis < axes; ++axis) {
      velocity[axes * place + axis] = static_cast<float>(moments.velocity[axis] / flow.speed);
    }
    pressure[place] = static_cast<float>(moments.density / (3 * flow.speed * flow.speed));
    fluid[place] = 1;
  });

  const std::string extent = extent_of(block.origin, block.size);
  std::string text = opening("ImageData", extent, flow.frame) +
                     fmt::format("<Piece Extent=\"{}\">\n<CellData {}>\n", extent, attributes);
  const std::array contents{std::as_bytes(std::span(velocity)), std::as_bytes(std::span(pressure)),
                            std::as_bytes(std::span(fluid))};
  std::string data;
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    text +=
        fmt::format("<DataArray {} format=\"appended\" offset=\"{}\"/>\n", arrays[k], data.size());
    const std::uint64_t size = contents[k].size();
    data.append(reinterpret_cast<const char*>(&size), sizeof size);
    data.append(reinterpret_cast<const char*>(contents[k].data()), size);
  }
  return text + "</CellData>\n</Piece>\n</ImageData>\n<AppendedData encoding=\"raw\">\n_" + data +
         "\n</AppendedData>\n</VTKFile>\n";
}

std::string index_of(const Problem& problem, const fs::path& path) {
  std::string text = opening("PImageData", extent_of({}, problem.flow.size), problem.flow.frame) +
                     fmt::format("<PCellData {}>\n", attributes);
  for (const char* array : arrays) text += fmt::format("<PDataArray {}/>\n", array);
  text += "</PCellData>\n";
  for (const PartId part : problem.constants.blocks.ids()) {
    const Block& block = problem.constants.blocks[part];
    text +=
        fmt::format("<Piece Extent=\"{}\" Source=\"{}\"/>\n", extent_of(block.origin, block.size),
                    escaped(piece_name(path, part).string()));
  }
  return text + "</PImageData>\n</VTKFile>\n";
}

void on_every_rank(Tiles& tiles, const std::function<void()>& write) {
  std::string reason = "another rank could not write its files";
  double failures = 0;
  try {
    write();
  } catch (const std::runtime_error& error) {
    reason = error.what();
    failures = 1;
  }
  tiles.all_reduce(std::span(&failures, 1), Tiles::Reduction::sum);
  if (failures != 0) throw std::runtime_error("navier-stokes: cannot save the fields: " + reason);
}

}  // namespace

void check_save_path(const fs::path& path) {
  if (path.extension() != ".pvti") {
    throw InputError("navier-stokes: save should end in .pvti, not " + in_quotes(path.string()));
  }
  const fs::path folder = path.parent_path() / ".";
  if (access(folder.c_str(), W_OK) != 0) {
    throw InputError(
        fmt::format("navier-stokes: cannot save {}: {}", path.string(), std::strerror(errno)));
  }
}

void save_fields(const Field& field, const fs::path& path) {
  const std::span<const PartId> parts = field.tiles.local_parts();
  on_every_rank(field.tiles, [&] {
    fs::create_directories((path.parent_path() / piece_name(path, {})).parent_path());
    for (const PartId part : parts) {
      write_by_rename(path.parent_path() / piece_name(path, part), piece_of(field, part));
    }
  });
  on_every_rank(field.tiles, [&] {
    if (field.tiles.is_local(PartId{0})) write_by_rename(path, index_of(field.problem, path));
  });
}

}  // namespace podium::navier_stokes
