#include "harness/oracle.hpp"

#include <Eigen/Core>
#include <Eigen/LU>
#include <cmath>

namespace testing {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

Vector vector_of(const Values& values) { return Vector::Map(values.data(), std::ssize(values)); }

// capacity du/dt = g - A u
struct System {
  Matrix A;
  Vector g;

  System(const Problem& problem, double t, double source_time)
      : A(Matrix::Zero(problem.mesh.count(), problem.mesh.count())),
        g(vector_of(problem.source.on(problem.mesh, source_time))) {
    const Mesh& mesh = problem.mesh;
    const Values k = problem.coefficient.on(mesh, t), decay = problem.decay.on(mesh, t);
    for (Index i = 0; i < mesh.count(); ++i) {
      A(i, i) += decay[i];
      for (int s = 0; s < 2 * mesh.dim; ++s) {
        const int axis = s / 2, step = s % 2 == 0 ? -1 : 1;
        const double h = mesh.width(axis);
        if (const Index j = mesh.neighbour(mesh.cell(i), axis, step); j >= 0) {
          const double conductance = 1 / (h / (2 * k[i]) + h / (2 * k[j]));
          A(i, i) += conductance / h;
          A(i, j) -= conductance / h;
        } else {
          Point x = mesh.center(mesh.cell(i));
          x[axis] += step * h / 2;
          const Side& side = problem.sides[s];
          add_wall(i, side.kind, side.value.at(x, t), side.transfer.at(x, t), k[i], h);
        }
      }
    }
  }

  void add_wall(Index i, Kind kind, double value, double transfer, double k, double h) {
    if (kind == Kind::flux) g(i) += value / h;
    if (kind == Kind::neumann) g(i) += k * value / h;
    if (kind != Kind::dirichlet && kind != Kind::convective) return;
    const double conductance = 1 / (h / (2 * k) + (kind == Kind::convective ? 1 / transfer : 0));
    A(i, i) += conductance / h;
    g(i) += conductance * value / h;
  }
};

// The largest row sum, which for a symmetric matrix is also a bound on the 2-norm.
double norm(const Matrix& M) {
  double largest = 0;
  for (Index i = 0; i < M.rows(); ++i) largest = std::max(largest, M.row(i).cwiseAbs().sum());
  return largest;
}

double largest(const Vector& v) { return v.cwiseAbs().maxCoeff(); }

Vector times(const Matrix& M, const Vector& v) { return M.lazyProduct(v); }

// Solves M x = b, and adds the bounds of an iteration that starts from `from`.
Vector solve(const Matrix& M, const Vector& b, const Vector& from, Reference& reference) {
  const Matrix inverse = M.partialPivLu().inverse();
  Vector x = times(inverse, b);
  reference.per_tolerance += norm(inverse) * (b - times(M, from)).norm();
  reference.per_epsilon += 4 * norm(inverse) * (norm(M) * std::max(largest(x), largest(from)) + largest(b));
  return x;
}

}  // namespace

Reference dense_poisson(const Problem& problem, double t) {
  System system(problem, t, 0);
  const Index n = system.g.size();
  Reference reference;
  const bool singular = largest(times(system.A, Vector::Ones(n))) <= 1e-12 * norm(system.A);
  // This gives the constant mode an eigenvalue, and leaves the other modes alone.
  if (singular) system.A.array() += std::max(1.0, norm(system.A)) / static_cast<double>(4 * n);
  Vector p = solve(system.A, system.g, Vector::Zero(n), reference);
  if (singular) p.array() -= p.mean();
  reference.values.assign(p.data(), p.data() + n);
  return reference;
}

Reference dense_steps(const Problem& problem, Scheme scheme, const Values& start, const Call& call) {
  Reference reference;
  Vector u = vector_of(start);
  const double dt = call.dt, gamma = 2 - std::sqrt(2.0);
  const auto capacity = [&](double t) { return vector_of(problem.capacity.on(problem.mesh, t)); };
  const auto rate = [&](double t) -> Vector {
    const System system(problem, t, t);
    return system.g - times(system.A, u);
  };
  // c (x - known) = weight (F(x, t) + extra)
  const auto implicit = [&](const Vector& c, const Vector& known, double weight, double t, const Vector& extra) {
    const System system(problem, t, t);
    Matrix M = weight * system.A;
    M.diagonal() += c;
    return solve(M, c.cwiseProduct(known) + weight * (system.g + extra), u, reference);
  };
  const auto trapezoid = [&](double t, double h) { return implicit(capacity(t + h / 2), u, h / 2, t + h, rate(t)); };
  const Vector none = Vector::Zero(u.size());

  for (Index n = 0; n < call.count; ++n) {
    const double t = call.time.value_or(0) + static_cast<double>(n) * dt;
    if (scheme == Scheme::forward_euler) {
      const Vector next = u + dt * rate(t).cwiseQuotient(capacity(t));
      // A stable step is a sum of 2 dim + 3 terms, none much larger than these.
      reference.per_epsilon += (2 * problem.mesh.dim + 3) * (largest(u) + largest(next));
      u = next;
    } else if (scheme == Scheme::backward_euler) {
      u = implicit(capacity(t + dt), u, dt, t + dt, none);
    } else if (scheme == Scheme::crank_nicolson) {
      u = trapezoid(t, dt);
    } else {
      const Vector known = (trapezoid(t, gamma * dt) - (1 - gamma) * (1 - gamma) * u) / (gamma * (2 - gamma));
      u = implicit(capacity(t + dt), known, (1 - gamma) / (2 - gamma) * dt, t + dt, none);
    }
  }
  reference.values.assign(u.data(), u.data() + u.size());
  return reference;
}

}  // namespace testing
