// Direct solves on a user's own diagonals, by the Thomas algorithm:
//
//   lower[i] x[i-1] + diagonal[i] x[i] + upper[i] x[i+1] = b[i].
//
//   fp::Thomas::solve(lower, diagonal, upper, b);                     // b becomes x
//   fp::Thomas::solve(lower, diagonal, upper, b, {.systems = 4096});
//   const auto lu = fp::Thomas::factor(lower, diagonal, upper, {.cyclic = true});
//   lu.solve(b);
//
// In a cyclic system, lower[0] multiplies x[n-1] and upper[n-1] multiplies x[0]. Otherwise those two are not read, and
// may be left out as in LAPACK. No rows are exchanged, so a matrix that needs it is refused.
#pragma once

#include <concepts>
#include <functional>
#include <ranges>
#include <type_traits>
#include <utility>

#include "fluidpde/backend/cpu/lines.hpp"
#include "fluidpde/backend/lines_refusal.hpp"
#include "fluidpde/core/by_name.hpp"
#include "fluidpde/core/error.hpp"

namespace fluidpde {

struct TridiagonalOptions {
  ByName by_name{};
  Index systems = 1;    // stored one after another
  bool cyclic = false;  // the first and last unknowns are neighbours
};

template <class R>
concept RealArray =
    std::ranges::contiguous_range<R> && std::ranges::sized_range<R> && Precision<std::ranges::range_value_t<R>>;

template <class R, class Real>
concept ArrayOf = RealArray<R> && std::same_as<std::ranges::range_value_t<R>, Real>;

template <class R, class Real>
concept WritableArrayOf = ArrayOf<R, Real> && std::ranges::output_range<R, Real>;

namespace detail {

struct DirectTridiagonal;

template <RealArray R>
Index length_of(const R& values) {
  return static_cast<Index>(std::ranges::size(values));
}

template <Backend B, RealArray R>
void require_reach(const B& backend, const char* name, const R& values) {
  if (length_of(values) > 0 && !backend.reaches(std::ranges::data(values)))
    fail("Thomas: ", name, " is in host memory, which the Cuda backend cannot read; pass a span of device memory");
}

}  // namespace detail

// The factors of one matrix, or of several of one size. They do not refer to the diagonals.
template <Precision Real = double, Backend B = Cpu>
class TridiagonalFactors {
 public:
  Index rows() const { return layout_.n; }
  Index matrices() const { return matrices_; }

  // Replaces each right-hand side in b by its solution; system s has matrix s % matrices(). Allocates nothing.
  template <WritableArrayOf<Real> Values>
  void solve(Values&& b) const {
    detail::require_reach(values_.backend(), "b", b);
    solve_in_place(std::ranges::data(b), detail::length_of(b));
  }

 private:
  friend detail::DirectTridiagonal;
  using Lines = detail::Lines<B>;

  TridiagonalFactors(const B& backend, const detail::Diagonals<Real>& a)
      : layout_(Lines::layout(a.n, a.cyclic)),
        matrices_(a.matrices),
        symmetric_(B::on_host && a.symmetric()),
        values_(backend, a.n * a.matrices * (symmetric_ ? 2 : 3)),
        flag_(backend, B::on_host ? 0 : 1) {
    const detail::Findings findings = Lines::factor(backend, a, factors(), flag_.data());
    if ((findings & detail::found_hazard) != 0) detail::refuse<Real>(backend, &a, nullptr, a.n, 0);
    amplifies_ = (findings & detail::found_amplification) != 0;
  }

  detail::LineFactors factors() const {
    double *r = values_.data(), *u = r + rows() * matrices_;
    return {layout_, symmetric_ ? u : u + rows() * matrices_, r, u};
  }

  void solve_in_place(Real* b, Index count) const {
    const Index all = rows() * matrices_;
    if (values_.size() == 0) detail::fail("Thomas: these factors were moved from; use the object that received them");
    if (count % all != 0)
      detail::fail("Thomas: b has ", count, " values, but the factors have ", all, " rows in all; give it ", all,
                   " values, or a multiple of that");
    if (count == 0) return;
    const detail::Substitution<Real> job{
        factors(), b, b, count / layout_.n, matrices_, amplifies_, detail::LineTask::solve_or_stop};
    if (!Lines::solve(values_.backend(), job, flag_.data()))
      detail::refuse<Real>(values_.backend(), nullptr, b, layout_.n, job.systems);
  }

  detail::LineLayout layout_;
  Index matrices_;
  bool symmetric_, amplifies_ = false;
  detail::Buffer<double, B> values_;  // r, u, and l unless it equals u
  detail::Buffer<detail::Findings, B> flag_;
};

namespace detail {

// The static functions of Thomas. On Cuda, the arrays are spans of device memory.
struct DirectTridiagonal {
  // `options.systems` matrices lie one after another in the diagonals.
  template <RealArray Diagonal, Precision Real = std::ranges::range_value_t<Diagonal>, ArrayOf<Real> Lower,
            ArrayOf<Real> Upper, Backend B = Cpu>
  [[nodiscard]] static TridiagonalFactors<Real, B> factor(const Lower& lower, const Diagonal& diagonal,
                                                          const Upper& upper, const TridiagonalOptions& options = {},
                                                          const B& backend = {}) {
    const Index n = rows_per_system("diagonal", length_of(diagonal), options.systems);
    return {backend, diagonals<Real>(backend, lower, diagonal, upper, n, options.cyclic)};
  }

  // b holds `options.systems` right-hand sides. The diagonals hold a matrix for each, or one for all.
  template <RealArray Diagonal, Precision Real = std::ranges::range_value_t<Diagonal>, ArrayOf<Real> Lower,
            ArrayOf<Real> Upper, WritableArrayOf<Real> Values, Backend B = Cpu>
  static void solve(const Lower& lower, const Diagonal& diagonal, const Upper& upper, Values&& b,
                    const TridiagonalOptions& options = {}, const B& backend = {}) {
    const Index count = length_of(b), n = rows_per_system("b", count, options.systems);
    if (length_of(diagonal) != n && length_of(diagonal) != count)
      fail("Thomas: diagonal has ", length_of(diagonal), " values, but b holds ", options.systems, " system(s) of ", n,
           " rows; give one matrix or one for each system, and set .systems to the number of right-hand sides");
    if (overlap(lower, b) || overlap(diagonal, b) || overlap(upper, b))
      fail("Thomas: b shares memory with a diagonal, which the solution would overwrite; pass a copy");
    require_reach(backend, "b", b);
    solve_in_place(backend, diagonals<Real>(backend, lower, diagonal, upper, n, options.cyclic), std::ranges::data(b),
                   count);
  }

 private:
  static Index rows_per_system(const char* name, Index count, Index systems) {
    if (systems < 1) fail("Thomas: systems is ", systems, "; it must be at least 1");
    if (count == 0) fail("Thomas: ", name, " is empty; a system needs at least one row");
    if (count % systems != 0)
      fail("Thomas: ", name, " has ", count, " values, which ", systems,
           " systems cannot share equally; give each the same number of rows");
    return count / systems;
  }

  template <RealArray First, RealArray Second>
  static bool overlap(const First& first, const Second& second) {
    const auto *a = std::ranges::data(first), *b = std::ranges::data(second);
    return length_of(first) > 0 && std::less{}(a, b + length_of(second)) && std::less{}(b, a + length_of(first));
  }

  template <Precision Real, Backend B, ArrayOf<Real> Lower, ArrayOf<Real> Diagonal, ArrayOf<Real> Upper>
  static Diagonals<Real> diagonals(const B& backend, const Lower& lower, const Diagonal& diagonal, const Upper& upper,
                                   Index n, bool cyclic) {
    const Index full = length_of(diagonal), matrices = full / n, given = length_of(lower);
    if (given != length_of(upper) || (given != full && (cyclic || given != full - matrices)))
      fail("Thomas: lower has ", given, " values and upper has ", length_of(upper), "; beside a diagonal of ", full,
           ", both need ", full, cyclic ? ", since a cyclic system has corners" : text(", or both ", full - matrices));
    require_reach(backend, "lower", lower), require_reach(backend, "diagonal", diagonal);
    require_reach(backend, "upper", upper);
    const bool row_aligned = given == full;
    return {std::ranges::data(lower) + (row_aligned ? 1 : 0),
            std::ranges::data(diagonal),
            std::ranges::data(upper),
            n,
            matrices,
            row_aligned ? n : n - 1,
            cyclic};
  }

  template <Precision Real, Backend B>
  static void solve_in_place(const B& backend, const Diagonals<Real>& a, Real* b, Index count) {
    if constexpr (B::on_host) {
      if (Lines<B>::fill_lanes(a.matrices, a.n)) {
        if (!Lines<B>::solve_once(backend, a, b)) refuse(backend, &a, b, a.n, a.matrices);
        return;
      }
    }
    TridiagonalFactors<Real, B>(backend, a).solve_in_place(b, count);
  }
};

}  // namespace detail
}  // namespace fluidpde
