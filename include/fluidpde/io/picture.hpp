// A field as coloured pixels.
#pragma once

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <vector>

#include "fluidpde/grid/field.hpp"

namespace fluidpde::detail {

struct Picture {
  Index width = 0, height = 0;
  std::vector<std::uint8_t> rgb;  // from the top row down
};

// From 0 to 1, through nine samples of the viridis map (van der Walt and Smith, CC0), whose lightness rises evenly.
inline std::array<std::uint8_t, 3> colour_of(double fraction) {
  static constexpr double samples[9][3] = {{68, 1, 84},    {71, 45, 123},  {59, 82, 139},
                                           {44, 114, 142}, {33, 145, 140}, {40, 174, 128},
                                           {94, 201, 98},  {173, 220, 48}, {253, 231, 37}};
  const double s = 8 * std::clamp(fraction, 0.0, 1.0);
  const int i = std::min(static_cast<int>(s), 7);
  std::array<std::uint8_t, 3> colour{};
  for (int c = 0; c < 3; ++c)
    colour[c] = static_cast<std::uint8_t>(std::lround(std::lerp(samples[i][c], samples[i + 1][c], s - i)));
  return colour;
}

template <StructuredGrid G>
Picture picture_of(const Field<G>& field) {
  const G& grid = field.grid();
  const Index3 n = grid.layout().cells;
  // One pixel across the narrower side of a cell, magnified to at least 512 pixels and shrunk to at most 8192.
  const double lx = grid.size(0), ly = G::dim > 1 ? grid.size(G::dim > 1 ? 1 : 0) : lx / 16, longer = std::max(lx, ly);
  const double natural = std::max(static_cast<double>(n[0]) / lx, static_cast<double>(n[1]) / ly) * longer;
  const double pixels = std::min(natural * std::ceil(512 / natural - 1e-9), 8192.0) / longer;
  Picture picture{std::max<Index>(1, std::llround(lx * pixels)), std::max<Index>(1, std::llround(ly * pixels)), {}};
  picture.rgb.reserve(static_cast<std::size_t>(3 * picture.width * picture.height));

  field.array().read([&](const Strided<const typename G::Real>& values) {
    double least = DBL_MAX, most = -DBL_MAX;
    for_each_index(grid.layout().owned.layer(2, n[2] / 2), [&](const Index3& cell) {
      if (const double value = values(cell); is_finite(value))
        least = std::min(least, value), most = std::max(most, value);
    });
    const double half_range = most / 2 - least / 2;
    for (Index row = picture.height - 1; row >= 0; --row)
      for (Index column = 0; column < picture.width; ++column) {
        const double value = values(
            {{(2 * column + 1) * n[0] / (2 * picture.width), (2 * row + 1) * n[1] / (2 * picture.height), n[2] / 2}});
        const auto colour = is_finite(value) ? colour_of(half_range > 0 ? (value / 2 - least / 2) / half_range : 0.5)
                                             : std::array<std::uint8_t, 3>{255, 0, 0};
        picture.rgb.insert(picture.rgb.end(), colour.begin(), colour.end());
      }
  });
  return picture;
}

}  // namespace fluidpde::detail
