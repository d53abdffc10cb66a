// Eigen's conjugate gradients, with its default diagonal preconditioner. Filling the matrix is not timed.
#include <Eigen/Sparse>

#include "peers.hpp"

namespace bench {
namespace {

// Only a full row-major matrix gets the threaded product.
using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

// h^2 A
Matrix assemble(const Problem& problem) {
  Matrix matrix(problem.cells(), problem.cells());
  matrix.reserve(problem.cells() * (2 * problem.dim + 1));
  problem.for_each_cell([&](Cell c) {
    const std::size_t outer = problem.index(c);
    const auto couple = [&](int axis, int side) {
      const Cell other = Problem::neighbour(c, axis, side);
      if (!problem.inside(other, axis)) return;
      matrix.insertBackByOuterInner(outer, problem.index(other)) = -problem.coupling(c, axis, side);
    };
    matrix.startVec(outer);
    for (int axis = problem.dim - 1; axis >= 0; --axis) couple(axis, -1);
    matrix.insertBackByOuterInner(outer, outer) = problem.diagonal(c);
    for (int axis = 0; axis < problem.dim; ++axis) couple(axis, +1);
  });
  matrix.finalize();
  return matrix;
}

}  // namespace

Result solve_with_eigen_cg(const Problem& problem) {
  const Matrix matrix = assemble(problem);
  Eigen::VectorXd f(problem.cells()), u(problem.cells());
  problem.for_each_cell([&](Cell c) { f[problem.index(c)] = problem.rhs(c) / problem.inverse_h2(); });

  Result result;
  Eigen::ConjugateGradient<Matrix, Eigen::Lower | Eigen::Upper> cg;
  result.setup_seconds = seconds([&] { cg.compute(matrix); });
  cg.setMaxIterations(100 * problem.n);
  tighten_until_converged([&](double stop) {
    cg.setTolerance(stop);
    result.seconds = best_time([&] { return seconds([&] { u = cg.solve(f); }); });
    result.iterations = static_cast<int>(cg.iterations());
    return problem.residual(u.data());
  });
  return result;
}

}  // namespace bench
