// Says why a tridiagonal solve was refused. The kernels only raise a flag; the cause is then sought on the host, in a
// copy of the data.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "fluidpde/backend/cpu/threads.hpp"
#include "fluidpde/backend/lines_eliminate.hpp"
#include "fluidpde/core/error.hpp"

namespace fluidpde::detail {

template <Precision Real, Backend B>
FLUIDPDE_COLD std::vector<Real> host_copy(const B& backend, const Real* data, Index count) {
  std::vector<Real> copy(static_cast<std::size_t>(count));
  if (count > 0) backend.download(copy.data(), data, copy.size() * sizeof(Real));
  return copy;
}

template <Precision Real>
FLUIDPDE_COLD void refuse_non_finite(const char* name, const Real* values, Index begin, Index end, Index system) {
  for (Index i = begin; i < end; ++i)
    if (!is_finite(values[i - begin]))
      fail("Thomas: ", name, " is ", values[i - begin], " in row ", i, " of system ", system,
           "; every entry of the matrix must be finite");
}

// Throws for the first matrix that cannot be factored within the limits divided by `strictness`, if there is one.
template <Precision Real, Backend B>
FLUIDPDE_COLD void refuse_matrices(const B& backend, const Diagonals<Real>& a, double strictness) {
  const Index n = a.n, corners = a.cyclic ? 1 : 0, total = (a.matrices - 1) * a.off_length + n - 1 + corners;
  const auto lower = host_copy(backend, a.below - corners, total), upper = host_copy(backend, a.above, total);
  const auto diagonal = host_copy(backend, a.diagonal, n * a.matrices);
  Diagonals<Real> host = a;
  host.below = lower.data() + corners, host.diagonal = diagonal.data(), host.above = upper.data();
  std::vector<double> unused(static_cast<std::size_t>(n));
  const LineFactors factors{{n, a.cyclic}, unused.data(), unused.data(), unused.data()};
  const char* const wider = std::same_as<Real, float> ? "use double, or " : "";

  for (Index k = 0; k < a.matrices; ++k) {
    refuse_non_finite("lower", lower.data() + k * a.off_length, 1 - corners, n, k);
    refuse_non_finite("diagonal", diagonal.data() + k * n, 0, n, k);
    refuse_non_finite("upper", upper.data() + k * a.off_length, 0, n - 1 + corners, k);
    FirstHazard first{.strictness = strictness};
    Serial::run(1, [&](int, int) { host.eliminate(k, factors, first); });
    if (!first.found) continue;
    const std::string pivot = text("Thomas: the pivot in row ", first.row, " of system ", k);
    if (first.hazard == Hazard::huge_pivot) fail(pivot, " is too close to overflow; scale the system down");
    if (first.hazard == Hazard::growth)
      fail(pivot, " is so small that the factors grow ", first.excess * growth_limit<Real>,
           " times larger than the matrix, where ", precision_name<Real>, " allows ", growth_limit<Real>, "; ", wider,
           "use a solver that exchanges rows, such as LAPACK's gtsv");
    fail(pivot, " is zero to within the rounding of ", precision_name<Real>, "; ", wider,
         first.row == n - 1 ? "remove the matrix's null space, for example by fixing one unknown"
                            : "use a solver that exchanges rows, such as LAPACK's gtsv, unless the matrix is singular");
  }
}

// Throws for the first value that is not finite, if there is one.
template <Precision Real, Backend B>
FLUIDPDE_COLD void refuse_values(const B& backend, const Real* b, Index n, Index systems) {
  const auto values = host_copy(backend, b, n * systems);
  for (Index i = 0; i < n * systems; ++i)
    if (!is_finite(values[static_cast<std::size_t>(i)]))
      fail("Thomas: row ", i % n, " of system ", i / n,
           " is not finite: b holds NaN or infinity there, or the solution overflows ", precision_name<Real>,
           "; check b, or scale it down");
}

// `a` is null if the matrices are known to be sound, and `b` is null if there was none.
template <Precision Real, Backend B>
[[noreturn]] FLUIDPDE_COLD void refuse(const B& backend, const Diagonals<Real>* a, const Real* b, Index n,
                                       Index systems) {
  if (a != nullptr) refuse_matrices(backend, *a, 1);
  if (b != nullptr) refuse_values(backend, b, n, systems);
  if (a != nullptr) refuse_matrices(backend, *a, 2);  // a kernel that rounds differently met a borderline case
  fail("Thomas: the elimination overflows; scale the system down");
}

}  // namespace fluidpde::detail
