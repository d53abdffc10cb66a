// Forward Euler as a careful programmer writes it by hand: two buffers, one OpenMP pass per step, zero-flux walls. On
// large grids it runs at memory bandwidth.
#include <cstddef>
#include <vector>

#include "peers.hpp"

namespace bench {
namespace {

template <int Dim, class T>
void step(const T* __restrict in, T* __restrict out, std::ptrdiff_t n, T r) {
  const std::ptrdiff_t planes = Dim == 3 ? n : 1;
#pragma omp parallel for collapse(2) schedule(static)
  for (std::ptrdiff_t k = 0; k < planes; ++k)
    for (std::ptrdiff_t j = 0; j < n; ++j) {
      const T* c = in + (k * n + j) * n;
      const T *south = j > 0 ? c - n : c, *north = j < n - 1 ? c + n : c;
      const T *below = k > 0 ? c - n * n : c, *above = k < planes - 1 ? c + n * n : c;
      T* next = out + (k * n + j) * n;
      const auto update = [&](std::ptrdiff_t i, T west, T east) {
        T sum = west + east + south[i] + north[i];
        if constexpr (Dim == 3) sum += below[i] + above[i];
        next[i] = c[i] + r * (sum - T(2 * Dim) * c[i]);
      };
      update(0, c[0], c[1]);
#pragma omp simd
      for (std::ptrdiff_t i = 1; i < n - 1; ++i) update(i, c[i - 1], c[i + 1]);
      update(n - 1, c[n - 2], c[n - 1]);
    }
}

}  // namespace

template <int Dim, class T>
void step_with_loops(std::vector<T>& now, std::vector<T>& next, int n, T r, int steps) {
  for (int s = 0; s < steps; ++s) {
    step<Dim>(now.data(), next.data(), n, r);
    now.swap(next);
  }
}

template void step_with_loops<2>(std::vector<float>&, std::vector<float>&, int, float, int);
template void step_with_loops<3>(std::vector<float>&, std::vector<float>&, int, float, int);
template void step_with_loops<2>(std::vector<double>&, std::vector<double>&, int, double, int);
template void step_with_loops<3>(std::vector<double>&, std::vector<double>&, int, double, int);

}  // namespace bench
