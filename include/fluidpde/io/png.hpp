// Pictures of fields, through libpng. Link the CMake target fluidpde::png.
#pragma once

#include "fluidpde/grid/field.hpp"

#if defined(FLUIDPDE_WITH_PNG)
#include <png.h>

#include <filesystem>
#include <vector>

#include "fluidpde/io/file.hpp"
#include "fluidpde/io/picture.hpp"
#endif

namespace fluidpde {

#if defined(FLUIDPDE_WITH_PNG)
inline namespace with_png {

// Colours a field from its least value (dark) to its greatest (light), with y upwards and its true aspect. A 3D field
// shows its middle slice across z, and a 1D field a strip. Values that are not finite are red.
template <StructuredGrid G>
void write_png(const std::filesystem::path& path, const Field<G>& field) {
  const detail::Picture picture = detail::picture_of(field);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(picture.width);
  image.height = static_cast<png_uint_32>(picture.height);
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<char> bytes(size);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.rgb.data(), 0, nullptr) == 0)
    detail::fail("write_png: cannot encode ", path, ": ", image.message);
  detail::replace_file(path, {bytes.data(), size}, "write_png");
}

}  // namespace with_png
#else
inline namespace without_png {

template <class Path, StructuredGrid G>
void write_png(const Path& /*path*/, const Field<G>& /*field*/) {
  static_assert(G::dim == 0, "fluidpde: write_png needs libpng; link fluidpde::png, or use -DFLUIDPDE_WITH_PNG -lpng");
}

}  // namespace without_png
#endif

}  // namespace fluidpde
