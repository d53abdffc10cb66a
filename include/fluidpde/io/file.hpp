// Writing a file so that a failure, such as a full disk, leaves the one before it whole.
#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>

#include "fluidpde/core/error.hpp"

namespace fluidpde::detail {

inline void replace_file(const std::filesystem::path& path, std::string_view bytes, const char* owner) {
  namespace fs = std::filesystem;
  std::error_code error;
  // A link, a pipe or a device is written through: renaming would replace it.
  const fs::file_status status = fs::symlink_status(path, error);
  const bool through = fs::exists(status) && !fs::is_regular_file(status);
  const fs::path draft = through ? path : fs::path(path) += ".partial";

  std::ofstream file(draft, std::ios::binary);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  file.close();
  error = file ? std::error_code() : std::error_code(errno, std::generic_category());
  if (!error && !through) fs::rename(draft, path, error);
  if (!error) return;
  if (std::error_code ignored; !through) fs::remove(draft, ignored);
  fail(owner, ": cannot write ", path, ": ", error.message());
}

}  // namespace fluidpde::detail
