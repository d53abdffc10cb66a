// The finite-volume form of  (shift * capacity + decay) u - div(coefficient grad u)  with its boundary conditions.
//
// A face conducts with the harmonic mean of the coefficients on its two sides, which is exact for layers. The operator
// is divided by a power of two, `unit`, that brings its largest conductance near 1, so that any physical units fit in
// a float.
#pragma once

#include <cmath>
#include <utility>

#include "fluidpde/grid/quantity.hpp"
#include "fluidpde/stencil/walls.hpp"

namespace fluidpde::detail {

template <StructuredGrid G>
using OperatorOn = Operator<typename G::Backend, G::dim, typename G::Real>;

template <Precision T>
struct FaceConductance {
  Strided<T> faces;
  Strided<const T> coefficient;
  int axis;
  Index cells;
  bool periodic;
  double factor;

  FLUIDPDE_CELL void operator()(const Index3& face) const {
    const Index i = axis == 0 ? face[0] : axis == 1 ? face[1] : face[2];
    const double below = coefficient(shifted(face, axis, i > 0 ? -1 : periodic ? cells - 1 : 0));
    const double above = coefficient(shifted(face, axis, i < cells ? 0 : periodic ? -cells : -1));
    faces(face) = static_cast<T>(factor * (below == above ? below : 2 * below * (above / (below + above))));
  }
};

template <StructuredGrid G>
class Medium {
  static constexpr int D = G::dim;
  using Real = typename G::Real;

 public:
  FLUIDPDE_COLD Medium(const G& grid, const char* owner, Quantity<G> coefficient, Quantity<G> capacity,
                       Quantity<G> decay, const Boundary<D>& boundary)
      : grid_(grid),
        owner_(owner),
        coefficient_(sampled_coefficient(std::move(coefficient))),
        capacity_(grid, std::move(capacity), owner, "capacity", Range::positive),
        decay_(grid, std::move(decay), owner, "decay", Range::not_negative),
        walls_(grid, boundary, owner),
        A_(grid.backend(), grid.layout()),
        sweep_(grid.backend()) {
    for (int a = 0; a < D; ++a) A_.geometry[a] = geometry(a);
    if (!capacity_.uniform() || !decay_.uniform()) A_.diagonal = A_.new_array();
    sweep_.reserve(A_.layout, sizeof(double), false);
    rebuild();
  }

  void set_coefficient(Quantity<G> coefficient) {
    Sampled<G> sampled = sampled_coefficient(std::move(coefficient));
    unit_for(sampled);  // if this throws, nothing has changed yet
    coefficient_ = std::move(sampled);
    rebuild();
  }
  void set_boundary(const Boundary<D>& boundary) {
    walls_ = Walls<G>(grid_, boundary, owner_);
    rebuild();
  }

  const G& grid() const {
    if (A_.zero.empty()) fail(owner_, ": this object has been moved from");
    return grid_;
  }
  const OperatorOn<G>& matrix() const { return A_; }
  double unit() const { return unit_; }
  const Sampled<G>& capacity() const { return capacity_; }
  const Sampled<G>& decay() const { return decay_; }
  bool homogeneous() const { return walls_.homogeneous(); }

  // The equation's own sweep, which this shares so that there is one scratch memory.
  SweepOn<G>& sweep() { return sweep_; }

  bool matrix_varies_in_time() const {
    return faces_vary_in_time() || capacity_.varies_in_time() || decay_.varies_in_time();
  }
  bool varies_in_time() const { return matrix_varies_in_time() || walls_.values_vary_in_time(); }

  // Brings all but the capacity to time t, and returns the ghosts with their boundary values. Those of different
  // slots can be in use together.
  FLUIDPDE_NOINLINE Ghosts at_time(double t, int slot = 0) {
    if (faces_vary_in_time()) {
      coefficient_.at_time(t);
      walls_.transfer_at_time(t);
      build_faces();
    }
    decay_.at_time(t);
    walls_.values_at_time(t, slot);
    return walls_.with_values(A_.ghosts, slot);
  }
  void capacity_at_time(double t) { capacity_.at_time(t); }

  // Between steps: changes the unit if the coefficient has moved far from it, or if it is so small that a diagonal of
  // shift * capacity would be out of range.
  void fit_unit(double shift) {
    least_unit_ = 0x1p-40 * shift * capacity_.most();
    if (!has_unit_ || std::abs(std::ilogb(unit_for(coefficient_)) - std::ilogb(unit_)) < 20) return;
    has_unit_ = false;
    if (!faces_vary_in_time()) build_faces();
  }

  // Makes the diagonal shift * capacity + decay.
  FLUIDPDE_NOINLINE void set_shift(double shift) {
    if (shift == shift_ && !matrix_varies_in_time()) return;
    shift_ = shift;
    const double s = shift / unit_;
    A_.k[D] = s * capacity_.least() + decay_.least() / unit_;
    A_.mean_diagonal = s * capacity_.mean() + decay_.mean() / unit_;
    A_.largest_diagonal = s * capacity_.most() + decay_.most() / unit_;
    ++A_.diagonal_version;
    if (A_.diagonal.is_constant()) return A_.diagonal.fill(static_cast<Real>(A_.k[D]));
    sweep_.over(A_.layout);
    const Combination<double> sum{s * capacity_.factor(), decay_.factor() / unit_};
    sweep_.store(sweep_.template map<Real>(sum, capacity_.cells(), decay_.cells()), A_.diagonal);
    sweep_.run();
  }

 private:
  Sampled<G> sampled_coefficient(Quantity<G> given) const {
    return {grid_, std::move(given), owner_, "coefficient", Range::not_negative};
  }

  bool faces_vary_in_time() const { return coefficient_.varies_in_time() || walls_.transfer_varies_in_time(); }

  FLUIDPDE_COLD void rebuild() {
    const double k = coefficient_.most();
    const bool uniform = coefficient_.uniform() && k > 0 && A_.diagonal.is_constant() && !walls_.need_arrays(k);
    for (int a = 0; a < D; ++a)
      if (uniform != A_.conductances[a].empty())
        A_.conductances[a] = uniform ? ArrayOn<G>() : ArrayOn<G>(A_.backend, A_.layout.faces(a));
    A_.uniform = uniform;
    has_unit_ = false;
    // What varies in time may have no value at t = 0, so it waits to be given a time. Until then the operator has its
    // storage but no meaning, which is enough for a solver to allocate.
    if (faces_vary_in_time())
      ++A_.faces_version;
    else
      build_faces();
  }

  // Zero on a periodic axis of one cell, whose only face joins the cell to itself.
  double geometry(int axis) const {
    return grid_.periodic(axis) && grid_.cells(axis) == 1 ? 0 : 1 / (grid_.width(axis) * grid_.width(axis));
  }

  double unit_for(const Sampled<G>& coefficient) const {
    double largest = 0;
    for (int a = 0; a < D; ++a) largest = std::max(largest, coefficient.most() * geometry(a));
    if (largest == 0) largest = decay_.most() > 0 ? decay_.most() : capacity_.most() > 0 ? capacity_.most() : 1;
    const double unit = std::ldexp(1.0, std::ilogb(std::max(largest, least_unit_)));
    if (!is_finite(largest) || !is_finite(1 / unit))
      fail(owner_, ": coefficient / width^2 is ", largest, ", beyond the range of double; choose other units");
    return unit;
  }

  FLUIDPDE_NOINLINE void build_faces() {
    if (!has_unit_) unit_ = unit_for(coefficient_), has_unit_ = true, shift_ = -1;
    for (int a = 0; a < D; ++a) {
      A_.k[a] = coefficient_.most() * geometry(a) / unit_;
      if (A_.uniform) continue;
      for_each(A_.backend, A_.conductances[a].layout().owned,
               FaceConductance<Real>{A_.conductances[a].cells(), coefficient_.array().cells(), a, grid_.cells(a),
                                     grid_.periodic(a), coefficient_.factor() * geometry(a) / unit_});
    }
    A_.contrast = coefficient_.most() > 0 ? coefficient_.least() / coefficient_.most() : 0;
    walls_.close(A_, unit_, coefficient_.array().cells());
    ++A_.faces_version;
  }

  G grid_;
  const char* owner_;
  Sampled<G> coefficient_, capacity_, decay_;
  Walls<G> walls_;
  OperatorOn<G> A_;
  SweepOn<G> sweep_;
  double unit_ = 1, least_unit_ = 0, shift_ = -1;
  bool has_unit_ = false;
};

}  // namespace fluidpde::detail
