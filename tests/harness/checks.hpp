// Norms and assertions on dense values and on errors.
#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <cstring>
#include <fluidpde/core/error.hpp>
#include <limits>
#include <string>

#include "harness/mesh.hpp"

namespace testing {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

// NaN if any value is, so that no comparison with it passes.
inline double largest(const Values& values) {
  double result = 0;
  for (const double value : values) result = std::abs(value) > result || std::isnan(value) ? std::abs(value) : result;
  return result;
}

inline double dot(const Values& a, const Values& b) {
  long double sum = 0;
  for (std::size_t n = 0; n < a.size(); ++n) sum += static_cast<long double>(a[n]) * b.at(n);
  return static_cast<double>(sum);
}

inline double sum(const Values& values) { return dot(values, Values(values.size(), 1)); }
inline double norm(const Values& values) { return std::sqrt(dot(values, values)); }

inline Values scaled(double factor, Values values) {
  for (double& value : values) value *= factor;
  return values;
}

inline Values difference(Values a, const Values& b) {
  if (a.size() != b.size()) return {not_a_number};
  for (std::size_t n = 0; n < a.size(); ++n) a[n] -= b[n];
  return a;
}

inline double distance(const Values& a, const Values& b) { return largest(difference(a, b)); }

inline bool same_bits(const Values& a, const Values& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(double)) == 0);
}

// Fails, at the caller's line, unless the action throws a fluidpde::Error whose message holds the words.
void check_error(const std::function<void()>& action, const std::string& words, const char* file, int line);

}  // namespace testing

#define CHECK_ERROR(words, ...) testing::check_error([&] { static_cast<void>(__VA_ARGS__); }, words, __FILE__, __LINE__)
