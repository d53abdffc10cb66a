// fluidpde::cuda must make this an error: nvcc on its own warns, and builds a kernel that does nothing.
#include <algorithm>

struct Clip {
  __host__ __device__ double operator()(double x) const { return std::max(x, 0.0); }
};

__global__ void clip(double* x) { *x = Clip{}(*x); }
