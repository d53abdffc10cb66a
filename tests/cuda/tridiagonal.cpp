#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <fluidpde/backend/cuda.hpp>
#include <fluidpde/backend/cuda/lines.hpp>
#include <fluidpde/solver/chain.hpp>
#include <fluidpde/solver/thomas.hpp>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace {

namespace fp = fluidpde;
using fp::Index;
using fp::Thomas;

template <class Real>
struct Mirrored {
  std::vector<Real> host;
  fp::detail::Buffer<Real, fp::Cuda> device;

  Mirrored(Index size, double mean) : host(size), device({}, size) {
    for (Index i = 0; i < size; ++i) host[i] = static_cast<Real>(mean + std::sin(mean + static_cast<double>(i)));
  }

  std::span<Real> uploaded() {
    device.upload(host.data());
    return {device.data(), host.size()};
  }

  bool agree() const {
    std::vector<Real> copy(host.size());
    device.download(copy.data());
    return std::ranges::equal(copy, host,
                              [](Real a, Real b) { return std::abs(a - b) <= 16 * fp::detail::epsilon<Real>; });
  }
};

}  // namespace

TEST_SUITE_BEGIN("tridiagonal");

TEST_CASE_TEMPLATE("tridiagonal solves on the device agree with the host", Real, float, double) {
  for (const Index n : {1, 2, 3, 101})
    for (const Index matrices : {1, 70})
      for (const bool cyclic : {false, true}) {
        Mirrored<Real> lower(n * matrices, -1), diagonal(n * matrices, 6), upper(n * matrices, 1), b(n * 70, 0);
        const fp::TridiagonalOptions options{.systems = 70, .cyclic = cyclic};
        Thomas::solve(lower.uploaded(), diagonal.uploaded(), upper.uploaded(), b.uploaded(), options, fp::Cuda{});
        Thomas::solve(lower.host, diagonal.host, upper.host, b.host, options);
        CHECK(b.agree());
      }
}

TEST_CASE("the device refuses a zero pivot, NaN and host memory") {
  Mirrored<double> lower(400, -1), diagonal(400, 6), upper(400, 1), b(400, 0);
  const auto factor = [&] {
    return Thomas::factor(lower.uploaded(), diagonal.uploaded(), upper.uploaded(), {.systems = 40}, fp::Cuda{});
  };
  const auto refused_with = [](const char* part, const auto& call) {
    try {
      call();
    } catch (const fp::Error& error) {
      return std::string(error.what()).find(part) != std::string::npos;
    }
    return false;
  };
  const auto lu = factor();
  CHECK(refused_with("host memory", [&] { lu.solve(b.host); }));
  b.host[357] = std::numeric_limits<double>::quiet_NaN();
  CHECK(refused_with("row 7 of system 35", [&] { lu.solve(b.uploaded()); }));
  b.host[357] = 0;
  CHECK_NOTHROW(lu.solve(b.uploaded()));
  diagonal.host[330] = 0;
  CHECK(refused_with("row 0 of system 33", factor));
}

TEST_CASE_TEMPLATE("a chain on the device agrees with the host", Real, float, double) {
  for (const Index n : {1, 2, 3, 301})
    for (const bool cyclic : {false, true}) {
      Mirrored<double> d(n, 3), c(n + 1, 2);
      Mirrored<Real> x(n, 0);
      if (cyclic) c.host[n] = c.host[0];
      fp::detail::Chain<Real, fp::Cuda> on_device({}, n, cyclic);
      on_device.factor(d.uploaded().data(), c.uploaded().data());
      on_device.solve(x.uploaded().data(), x.device.data());
      fp::detail::Chain<Real, fp::Cpu> on_host({}, n, cyclic);
      on_host.factor(d.host.data(), c.host.data());
      on_host.solve(x.host.data(), x.host.data());
      CHECK(x.agree());
    }
}

TEST_SUITE_END();
