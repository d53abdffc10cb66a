// write_png, read back by libpng.
#include <png.h>

#include <filesystem>
#include <fluidpde/io/png.hpp>
#include <random>

#include "harness/checks.hpp"

namespace {

namespace fp = fluidpde;
namespace fs = std::filesystem;

struct Folder {
  Folder() { fs::create_directory(path); }
  ~Folder() { fs::remove_all(path); }
  fs::path path = fs::temp_directory_path() / ("fluidpde-test-" + std::to_string(std::random_device{}()));
};

struct Image {
  template <class G>
  explicit Image(const fp::Field<G>& field) {
    const Folder folder;
    const std::string file = (folder.path / "field.png").string();
    fp::write_png(file, field);
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    REQUIRE(png_image_begin_read_from_file(&image, file.c_str()) != 0);
    image.format = PNG_FORMAT_RGB;
    width = image.width, height = image.height;
    pixels.resize(width * height);
    REQUIRE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) != 0);
  }

  // By fractions of the picture, from its left and from its top.
  std::array<png_byte, 3> at(double right, double down) const {
    const auto pixel = [](double f, std::size_t n) { return static_cast<std::size_t>(f * static_cast<double>(n)); };
    return pixels.at(pixel(down, height) * width + pixel(right, width));
  }
  int green(double right, double down) const { return at(right, down)[1]; }  // it rises all along the colour map

  std::size_t width = 0, height = 0;
  std::vector<std::array<png_byte, 3>> pixels;
};

TEST_CASE("a picture has x to the right, y upwards and the domain's own aspect") {
  fp::Field field(fp::Grid<2>({.cells = {3, 2}, .size = {1, 4}}), [](double x, double y) { return 3 * x + 2 * y; });
  const Image image(field);
  CHECK(image.height == 4 * image.width);
  int last = -1;
  for (const double down : {0.51, 0.49})
    for (const double right : {0.01, 0.5, 0.99}) {
      CHECK(image.green(right, down) > last);
      last = image.green(right, down);
    }

  field(2, 0) = testing::not_a_number;
  const Image spoilt(field);
  CHECK(spoilt.at(0.9, 0.9) == std::array<png_byte, 3>{255, 0, 0});
  CHECK(spoilt.at(0.5, 0.9) == image.at(0.5, 0.9));
}

TEST_CASE("a line is pictured as a strip, and a volume by its middle slice") {
  const Image strip(fp::Field(fp::Grid<1, float>({.cells = {5}}), [](double x) { return x; }));
  CHECK(strip.width > strip.height);
  CHECK(strip.green(0.1, 0.5) < strip.green(0.9, 0.5));

  const auto rises_in_the_middle = [](double x, double /*y*/, double z) { return z > 0.4 && z < 0.6 ? x : -x; };
  const Image slice(fp::Field(fp::Grid<3>({.cells = {2, 2, 5}}), rises_in_the_middle));
  CHECK(slice.green(0.1, 0.5) < slice.green(0.9, 0.5));
}

TEST_CASE("a picture that cannot be written is an error that names the file") {
  const Folder folder;
  const fp::Field field(fp::Grid<2>({.cells = {2, 2}}));
  CHECK_ERROR("missing/field.png", fp::write_png(folder.path / "missing/field.png", field));
  CHECK(fs::is_empty(folder.path));
}

}  // namespace
