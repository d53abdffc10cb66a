// One value in each cell of a grid. A field owns its memory and copies deeply.
//
//   fp::Field T(grid, [](double x, double y) { return x * y; });  // or a number; zero by default
//   T(3, 4) = 1;                                                  // on the Cpu backend
//   std::vector<double> dense = T.to_vector();                    // on any backend, x fastest
#pragma once

#include <array>
#include <concepts>
#include <span>
#include <vector>

#include "fluidpde/grid/function.hpp"

namespace fluidpde {
namespace detail {

template <Precision T>
struct CopyCell {
  Strided<T> to;
  Strided<const T> from;
  FLUIDPDE_CELL void operator()(const Index3& cell) const { to(cell) = from(cell); }
};

// Copies between an array and strided memory, on the host or where the array is.
template <Precision T, Backend B>
void copy_into(Array<T, B>& array, const Strided<const T>& from) {
  const Box box = array.layout().owned;
  if (array.backend().reaches(from.data)) return for_each(array.backend(), box, CopyCell<T>{array.cells(), from});
  array.write([&](const Strided<T>& host) { for_each_index(box, CopyCell<T>{host, from}); });
}

template <class AnArray, Precision T>
void copy_out_of(AnArray& array, const Strided<T>& to) {
  const Box box = array.layout().owned;
  if (array.backend().reaches(to.data)) return for_each(array.backend(), box, CopyCell<T>{to, array.cells()});
  array.read([&](const Strided<const T>& host) { for_each_index(box, CopyCell<T>{to, host}); });
}

// What fields on cells and on faces have in common.
template <StructuredGrid G>
class Values {
 public:
  using Grid = G;
  using Real = typename G::Real;

  const G& grid() const { return grid_; }

  // How many values there are along an axis, and in all.
  Index count(int axis) const { return grid_.cells(axis) + (axis == face_axis_ && !grid_.periodic(axis) ? 1 : 0); }
  Index size() const { return array_.layout().owned.count(); }

  template <std::integral... Is>
  Real& operator()(Is... index) {
    return array_.cells()(checked(index...));
  }
  template <std::integral... Is>
  const Real& operator()(Is... index) const {
    return array_.cells()(checked(index...));
  }

  // Value (i, j, k) is data()[i + j * stride(1) + k * stride(2)]. On the Cpu backend this stays true across steps; a
  // device pointer lasts until the next step.
  Real* data() { return &array().cells()({}); }
  const Real* data() const { return &array().cells()({}); }
  Index stride(int axis) const { return count(axis) > 0 ? array_.cells().stride[axis] : 0; }

  // Dense values, x fastest, in host memory or on the field's device.
  void copy_from(std::span<const Real> values) { copy_into(array(), dense(values)); }
  void copy_to(std::span<Real> values) const { copy_out_of(array(), dense(values)); }

  std::vector<Real> to_vector() const {
    std::vector<Real> values(static_cast<std::size_t>(size()));
    copy_to(values);
    return values;
  }

  void fill(double value) { array().fill(static_cast<Real>(value)); }

  template <FunctionOf<G::dim> F>
  void fill(F f) {
    fill(f, std::identity{});
  }

  // For the library's own use.
  ArrayOn<G>& array() { return require_memory(), array_; }
  const ArrayOn<G>& array() const { return require_memory(), array_; }
  int face_axis() const { return face_axis_; }  // -1 for cell centres
  Lattice lattice() const { return Lattice(grid_, face_axis_); }

  template <FunctionOf<G::dim> F, class Pick>
  void fill(F& f, const Pick& pick) {
    array().write(
        [&](const Strided<Real>& out) { tabulate<G::dim>(f, lattice(), array_.layout().owned, 0, out, pick); });
  }

 protected:
  Values(const G& grid, int face_axis)
      : grid_(grid),
        face_axis_(face_axis),
        array_(grid.backend(),
               face_axis < 0 || grid.periodic(face_axis) ? grid.layout() : grid.layout().faces(face_axis)) {}

 private:
  void require_memory() const {
    if (array_.empty()) fail("this field has been moved from, and holds no values");
  }

  template <class... Is>
  Index3 checked(Is... index) const {
    static_assert(sizeof...(Is) == G::dim, "fluidpde: a field takes one index for each dimension of its grid");
    static_assert(G::Backend::on_host,
                  "fluidpde: the host cannot index a device field; use to_vector() or copy_from()");
    const Index3 cell{{static_cast<Index>(index)...}}, &n = array().layout().cells;
    for (int a = 0; a < G::dim; ++a)
      if (cell[a] < 0 || cell[a] >= n[a])
        fail("Field: index ", cell[a], " along ", axis_name(a), " is outside 0 to ", n[a] - 1);
    return cell;
  }

  template <class T>
  Strided<T> dense(std::span<T> values) const {
    if (std::ssize(values) != size()) fail("Field: given ", values.size(), " values, but it has ", size());
    return Strided<T>::dense(values.data(), array_.layout().owned);
  }

  G grid_;
  int face_axis_;
  ArrayOn<G> array_;
};

}  // namespace detail

template <StructuredGrid G>
class Field : public detail::Values<G> {
 public:
  explicit Field(const G& grid) : detail::Values<G>(grid, -1) {}

  template <Number T>
  Field(const G& grid, T value) : Field(grid) {
    if (value != 0) this->fill(static_cast<double>(value));
  }

  template <class F>
  requires(!Number<F>) Field(const G& grid, F f) : Field(grid) {
    static_assert(FunctionOf<F, G::dim>,
                  "fluidpde: a field is made from a number, or a function of one coordinate per axis");
    this->fill(std::move(f));
  }
};

// One value on each face normal to an axis. Face i is the lower face of cell i, so there is one more than there are
// cells, except on a periodic axis, where the last would be the first.
template <StructuredGrid G>
class FaceField : public detail::Values<G> {
 public:
  FaceField(const G& grid, int axis) : detail::Values<G>(grid, axis) {}
};

}  // namespace fluidpde
