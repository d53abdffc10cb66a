// The same discrete problems, assembled from the textbook formulas into dense matrices and solved by Eigen.
//
// A Neumann side must come with a uniform coefficient: what the coefficient is on the wall itself is left to the tests
// of the order in space.
#pragma once

#include "harness/setup.hpp"

namespace testing {

struct Reference {
  Values values;

  // A relative residual rho in solving M x = b moves x by at most |M^-1| |b| rho, and rounding M, x and b moves it by
  // at most |M^-1| (|M| |x| + |b|) epsilon.
  double per_tolerance = 0, per_epsilon = 0;

  double bound(const Setup& setup) const {
    return per_tolerance * (setup.direct() ? 0 : setup.tolerance()) + per_epsilon * setup.epsilon();
  }
};

// Of a singular problem, the zero-mean answer for f less its mean.
Reference dense_poisson(const Problem& problem, double t);

Reference dense_steps(const Problem& problem, Scheme scheme, const Values& start, const Call& call);

}  // namespace testing
