// Functors that look at one cell only, for stages and for the terms of reductions. They compute in T.
#pragma once

#include <cmath>

#include "fluidpde/core/real.hpp"

namespace fluidpde::detail {

// a x
template <Precision T>
struct Product {
  template <class A, class X>
  FLUIDPDE_CELL T operator()(const A& a, const X& x) const {
    return static_cast<T>(a()) * static_cast<T>(x());
  }
};

// a x, and exactly 0 where a is, even if x is not finite
template <Precision T>
struct Multiple {
  template <class A, class X>
  FLUIDPDE_CELL T operator()(const A& a, const X& x) const {
    return a() == 0 ? T{0} : Product<T>{}(a, x);
  }
};

// x + y
template <Precision T>
struct Sum {
  template <class X, class Y>
  FLUIDPDE_CELL T operator()(const X& x, const Y& y) const {
    return static_cast<T>(x()) + static_cast<T>(y());
  }
};

// y + a x
template <Precision T>
struct AddMultiple {
  template <class Y, class A, class X>
  FLUIDPDE_CELL T operator()(const Y& y, const A& a, const X& x) const {
    return static_cast<T>(y()) + static_cast<T>(a()) * static_cast<T>(x());
  }
};

// a x + b y
template <Precision T>
struct Combination {
  T a, b;
  template <class X, class Y>
  FLUIDPDE_CELL T operator()(const X& x, const Y& y) const {
    return a * static_cast<T>(x()) + b * static_cast<T>(y());
  }
};

// (a x)^2
template <Precision T>
struct ScaledSquare {
  template <class A, class X>
  FLUIDPDE_CELL T operator()(const A& a, const X& x) const {
    const T ax = Product<T>{}(a, x);
    return ax * ax;
  }
};

// |x|
template <Precision T>
struct Magnitude {
  template <class X>
  FLUIDPDE_CELL T operator()(const X& x) const {
    return std::fabs(static_cast<T>(x()));
  }
};

// x / y, or 0 where y is 0
template <Precision T>
struct Quotient {
  template <class X, class Y>
  FLUIDPDE_CELL T operator()(const X& x, const Y& y) const {
    // Dividing in every cell, with no branch, lets the loop vectorise.
    const T divisor = static_cast<T>(y()), zero = divisor == 0 ? 1 : 0;
    return (static_cast<T>(x()) - zero * static_cast<T>(x())) / (divisor + zero);
  }
};

}  // namespace fluidpde::detail
