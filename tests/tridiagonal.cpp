#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fluidpde/solver/chain.hpp>
#include <fluidpde/solver/thomas.hpp>
#include <limits>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "harness/fixed_vectors.hpp"

namespace {

namespace fp = fluidpde;
using fp::Index;
using fp::Thomas;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN(), inf = std::numeric_limits<double>::infinity();

template <class Real>
constexpr double eps = std::numeric_limits<Real>::epsilon();

// Entries and solutions are small integers, so that b = A x is exact in either precision.
template <class Real = double>
struct Systems {
  Index n, count, matrices;
  bool cyclic;
  std::vector<Real> lower, diagonal, upper, x, b;

  Systems(Index rows, Index systems, Index distinct, bool ring, bool symmetric = false)
      : n(rows), count(systems), matrices(distinct), cyclic(ring) {
    std::minstd_rand random(static_cast<unsigned>(rows + 7 * systems));
    const auto draw = [&] { return static_cast<Real>(static_cast<int>(random() % 19) - 9); };
    lower.resize(n * matrices), x.resize(n * count);
    diagonal = upper = lower;
    std::ranges::generate(lower, draw), std::ranges::generate(upper, draw), std::ranges::generate(x, draw);
    for (Index k = 0; k < n * matrices; ++k) {
      if (symmetric) upper[k] = lower[k / n * n + (k + 1) % n];
      diagonal[k] = (std::abs(lower[k]) + std::abs(upper[k]) + 1) * (draw() < 0 ? Real{-1} : Real{1});
    }
    multiply();
  }

  void multiply() {
    b = x;
    for (Index s = 0; s < count; ++s)
      for (Index i = 0; i < n; ++i) {
        const Index k = s % matrices * n + i;
        b[s * n + i] = diagonal[k] * x[s * n + i];
        if (cyclic || i > 0) b[s * n + i] += lower[k] * x[s * n + (i + n - 1) % n];
        if (cyclic || i < n - 1) b[s * n + i] += upper[k] * x[s * n + (i + 1) % n];
      }
  }

  // Every row becomes (a, d, c).
  void fill(Real a, Real d, Real c) {
    std::ranges::fill(lower, a), std::ranges::fill(diagonal, d), std::ranges::fill(upper, c);
    multiply();
  }

  template <class Backend = fp::Cpu>
  void solve(const Backend& backend = {}) {
    Thomas::solve(lower, diagonal, upper, b, {.systems = count, .cyclic = cyclic}, backend);
  }

  std::string refusal() {
    try {
      solve();
    } catch (const fp::Error& refused) {
      return refused.what();
    }
    return "";
  }

  double error() const {
    double worst = 0;
    for (Index i = 0; i < n * count; ++i)
      if (const double miss = std::abs(static_cast<double>(b[i]) - x[i]); !(miss <= worst) && !std::isnan(worst))
        worst = miss;
    return worst;
  }

  // Dominance by 1 bounds the condition number by 37, and |x| is at most 9.
  bool solved() const { return error() <= 37 * 9 * eps<Real>; }
};

using testing::FixedVectors;

bool says(const std::string& message, const std::string& part) {
  if (message.find(part) == std::string::npos) MESSAGE("the message was: ", message);
  return message.find(part) != std::string::npos;
}

}  // namespace

TEST_SUITE_BEGIN("tridiagonal");

TEST_CASE_TEMPLATE("one system of any length is solved to round-off", Real, float, double) {
  std::vector<Index> sizes(130);
  std::iota(sizes.begin(), sizes.end(), 1);
  sizes.insert(sizes.end(), {2049, 4096, 4097, 20011});
  for (const Index n : sizes)
    for (const int kind : {0, 1, 2, 3}) {
      Systems<Real> one(n, 1, 1, kind % 2 == 1, kind >= 2);
      one.solve();
      CHECK_MESSAGE(one.solved(), "n = ", n, ", kind ", kind);
    }
}

TEST_CASE("a system with the most pieces is solved to round-off") {
  Systems one(600'011, 1, 1, true);
  one.solve();
  CHECK(one.solved());
}

TEST_CASE_TEMPLATE("batches of any shape are solved to round-off", Real, float, double) {
  for (const Index n : {1, 2, 3, 4, 17, 64, 511, 512, 513, 514, 1025})
    for (const Index count : {2, 4, 7, 8, 9, 25})
      for (const int kind : {0, 1, 2, 3}) {
        Systems<Real> batch(n, count, kind >= 2 ? count : 1, kind % 2 == 1);
        batch.solve();
        CHECK_MESSAGE(batch.solved(), count, " systems of ", n, ", kind ", kind);
      }
}

TEST_CASE("factors serve many right-hand sides, and outlive the diagonals and the original") {
  for (const Index matrices : {1, 3}) {
    Systems batch(101, 12, matrices, true);
    auto original = Thomas::factor(batch.lower, batch.diagonal, batch.upper, {.systems = matrices, .cyclic = true});
    batch.lower = batch.diagonal = batch.upper = {};
    const auto copy = original, moved = std::move(original);
    CHECK(copy.rows() == 101);
    CHECK(copy.matrices() == matrices);
    copy.solve(std::span(batch.b).first(3 * 101));
    moved.solve(std::span(batch.b).subspan(3 * 101));
    CHECK(batch.solved());
  }
}

TEST_CASE("off-diagonals may leave out the corners, which are otherwise not read") {
  for (const Index n : {1, 2, 70})
    for (const Index count : {1, 9}) {
      Systems batch(n, count, count, false);
      std::vector<double> lower, upper, b = batch.b;
      for (Index k = 0; k < n * count; ++k) {
        if (k % n > 0) lower.push_back(batch.lower[k]), upper.push_back(batch.upper[k - 1]);
        if (k % n == 0) batch.lower[k] = batch.upper[k + n - 1] = not_a_number;
      }
      Thomas::solve(lower, batch.diagonal, upper, b, {.systems = count});
      batch.solve();
      CHECK(batch.solved());
      CHECK(b == batch.b);
    }
}

TEST_CASE("on a very short ring, both links count") {
  const std::array off{-1.0, -1.0, -1.0};
  const double four[] = {4, 4, 4};
  for (std::vector<double> b : {std::vector{2.0}, {0.0, 6.0}, {-1.0, 4.0, 9.0}}) {
    const std::span links = std::span(off).first(b.size());
    Thomas::solve(links, std::span(four).first(b.size()), links, b, {.cyclic = true});
    for (std::size_t i = 0; i < b.size(); ++i) CHECK(std::abs(b[i] - static_cast<double>(i + 1)) <= 4 * eps<double>);
  }
}

TEST_CASE("the number of threads changes no bit") {
  for (const auto& [n, count, matrices] :
       {std::array<Index, 3>{40'001, 1, 1}, {20'000, 13, 1}, {9'000, 3, 3}, {301, 37, 1}, {301, 37, 37}})
    for (const bool cyclic : {false, true}) {
      const Systems given(n, count, matrices, cyclic);
      Systems alone = given;
      alone.solve(fp::Cpu{.threads = 1});
      for (const int threads : {2, 3}) {
        Systems team = given;
        team.solve(fp::Cpu{.threads = threads, .cells_per_thread = 1});
        CHECK(team.b == alone.b);
      }
    }
}

TEST_CASE("every register width gives the solution") {
  const auto check = []<int Bytes>(FixedVectors<Bytes>) {
    for (const auto& [count, matrices] : {std::array<Index, 2>{1, 1}, {11, 1}, {11, 11}}) {
      Systems<float> batch(301, count, matrices, true);
      batch.solve(fp::BasicCpu<fp::detail::Serial, FixedVectors<Bytes>>{});
      CHECK(batch.solved());
    }
  };
  check(FixedVectors<32>{}), check(FixedVectors<64>{});
}

TEST_CASE("the scale of the rows does not matter") {
  for (const Index count : {1, 8})
    for (const bool cyclic : {false, true}) {
      Systems batch(200, count, count, cyclic);
      for (Index k = 0; k < 200 * count; ++k)
        for (auto* values : {&batch.lower, &batch.diagonal, &batch.upper, &batch.b})
          (*values)[k] = std::ldexp((*values)[k], static_cast<int>(k * 37 % 801) - 400);
      batch.solve();
      CHECK(batch.solved());
    }
}

TEST_CASE("a ring that is dominant only by columns is accepted, whatever their scale") {
  for (const Index count : {1, 8}) {
    Systems<float> rows(100, count, count, true), columns = rows;
    for (Index k = 0; k < 100 * count; ++k) {
      const Index before = k / 100 * 100 + (k + 99) % 100, after = k / 100 * 100 + (k + 1) % 100;
      const float scale = std::ldexp(1.0F, static_cast<int>(k * 7 % 13));
      columns.upper[before] = scale * rows.lower[k], columns.lower[after] = scale * rows.upper[k];
      columns.diagonal[k] = scale * rows.diagonal[k], columns.x[k] = rows.x[k] / scale;
    }
    columns.multiply();
    columns.solve();
    CHECK(columns.solved());
  }
}

TEST_CASE("a small pivot that shows only in the last column of a ring is refused") {
  for (const Index count : {1, 8}) {
    Systems ring(5, count, count, true);
    ring.fill(1, 4, 0);
    ring.diagonal[0] = 1e-12;
    CHECK(says(ring.refusal(), "row 0 of system 0"));
  }
}

TEST_CASE("a matrix need not be dominant") {
  SUBCASE("the Laplacian, whose condition number is 0.4 n^2") {
    Systems one(100'000, 1, 1, false);
    one.fill(-1, 2, -1);
    one.solve();
    CHECK(one.error() <= 0.4e10 * eps<double>);
  }
  SUBCASE("central differences of strong advection") {
    Systems batch(500, 5, 5, true);
    batch.fill(-8, 1, 8);
    batch.solve();
    CHECK(batch.solved());
  }
  SUBCASE("multipliers whose product overflows") {
    Systems one(4000, 1, 1, false);
    one.fill(-16, 1, 0);
    one.solve();
    CHECK(one.error() == 0);
  }
}

TEST_CASE_TEMPLATE("a bad pivot is refused by system and row, and a lone b is kept", Real, float, double) {
  for (const Index count : {1, 2, 11})
    for (const Real pivot : {Real{0}, static_cast<Real>(1e-12)}) {
      Systems<Real> batch(60, count, count, false);
      const Index k = (count - 1) * 60 + 41;
      batch.lower[k] = 0, batch.diagonal[k] = pivot, batch.upper[k] = batch.lower[k + 1] = 1;
      const auto given = batch.b;
      const std::string message = batch.refusal();
      CHECK(says(message, "row 41 of system " + std::to_string(count - 1)));
      CHECK(says(message, pivot == 0 ? "is zero" : "grow"));
      if (count == 1) CHECK(batch.b == given);
    }
}

TEST_CASE_TEMPLATE("a singular matrix is refused even if rounding hides its zero pivot", Real, float, double) {
  std::minstd_rand random(1);
  for (const Index n : {2, 3, 10, 1000})
    for (const Index count : {1, 8})
      for (const bool cyclic : {false, true}) {
        Systems<Real> batch(n, count, count, cyclic);
        std::vector<Real> face(n + 1);
        for (Real& c : face) c = static_cast<Real>(1 + static_cast<double>(random()) / 3e9);
        face[0] = face[n] = cyclic ? face[0] : 0;
        for (Index i = 0; i < n; ++i)
          batch.lower[i] = -face[i], batch.upper[i] = -face[i + 1], batch.diagonal[i] = face[i] + face[i + 1];
        CHECK(says(batch.refusal(), "row " + std::to_string(n - 1) + " of system 0 is zero"));
      }
}

TEST_CASE("a ring that is nearly singular is solved, and one whose open part is singular is refused") {
  for (const Index count : {1, 8}) {
    Systems ring(1000, count, count, true);
    ring.fill(-0x1p30, 0x1p31 + 1, -0x1p30);
    ring.solve();
    CHECK(ring.error() <= 0x1p32 * eps<double>);

    Systems three(3, count, count, true);
    three.fill(1, -1 + 1e-10, 1);
    CHECK(says(three.refusal(), "row 1 of system 0"));
  }
}

TEST_CASE("an entry that is not finite is named") {
  for (const Index count : {1, 9})
    for (const Index row : {0, 30, 59})
      for (const double bad : {not_a_number, inf})
        for (const int which : {0, 1, 2}) {
          Systems batch(60, count, count, true);
          (which == 0 ? batch.lower : which == 1 ? batch.diagonal : batch.upper)[(count - 1) * 60 + row] = bad;
          const std::string message = batch.refusal();
          CHECK(says(message, std::array{"lower", "diagonal", "upper"}[which]));
          CHECK(says(message, "row " + std::to_string(row) + " of system " + std::to_string(count - 1)));
        }
}

TEST_CASE("a right-hand side that is not finite is named, and a lone one is kept") {
  for (const Index n : {5, 1001})
    for (const auto& [count, matrices] : {std::array<Index, 2>{1, 1}, {2, 1}, {11, 1}, {11, 11}})
      for (const bool cyclic : {false, true})
        for (const Index row : {Index{0}, n / 2, n - 1}) {
          Systems batch(n, count, matrices, cyclic);
          batch.b[(count - 1) * n + row] = inf;
          const auto given = batch.b;
          CHECK(says(batch.refusal(), "row " + std::to_string(row) + " of system " + std::to_string(count - 1)));
          if (count == 1) CHECK(batch.b == given);
        }
}

TEST_CASE_TEMPLATE("a solution that overflows is refused", Real, float, double) {
  for (const Index n : {5, 200})
    for (const auto& [count, matrices] : {std::array<Index, 2>{1, 1}, {8, 1}, {8, 8}}) {
      Systems<Real> batch(n, count, matrices, false);
      batch.fill(0, 1, 0);
      batch.upper[2] = -1;
      batch.b[2] = batch.b[3] = std::numeric_limits<Real>::max();
      CHECK(says(batch.refusal(), "overflows"));
    }
}

TEST_CASE("sizes that do not fit are refused") {
  const std::vector<double> none, two(2, 1.0), three(3, 1.0), four(4, 5.0);
  std::vector<double> b(4), eight(8), empty;
  CHECK_THROWS_AS(Thomas::solve(none, none, none, empty), fp::Error);
  CHECK_THROWS_AS(Thomas::solve(two, four, two, b), fp::Error);
  CHECK_THROWS_AS(Thomas::solve(three, four, four, b), fp::Error);
  CHECK_THROWS_AS(Thomas::solve(three, four, three, b, {.cyclic = true}), fp::Error);
  CHECK_THROWS_AS(Thomas::solve(three, four, three, eight), fp::Error);
  CHECK_THROWS_AS(Thomas::solve(three, four, three, b, {.systems = 0}), fp::Error);
  CHECK_THROWS_AS(Thomas::solve(three, four, three, b, {.systems = 3}), fp::Error);
  CHECK_THROWS_AS(Thomas::solve(b, four, four, b), fp::Error);
  CHECK_THROWS_AS(Thomas::factor(three, four, three).solve(std::span(eight).first(6)), fp::Error);
  CHECK_NOTHROW(Thomas::factor(three, four, three).solve(empty));
}

namespace {

// A chain with an exact solution in small integers.
template <class Real = double>
struct ChainProblem {
  Index n;
  bool cyclic;
  std::vector<double> d, c, exact;

  ChainProblem(Index rows, bool ring) : n(rows), cyclic(ring), d(n), c(n + 1), exact(n) {
    std::minstd_rand random(static_cast<unsigned>(n));
    for (auto* values : {&d, &c, &exact})
      for (double& value : *values) value = static_cast<double>(1 + random() % 8);
    if (cyclic) c[n] = c[0];
  }

  void insulate() {
    if (!cyclic) c[0] = c[n] = 0;
  }

  std::vector<Real> product() const {
    const auto at = [&](Index i) { return cyclic || (i >= 0 && i < n) ? exact[(i + n) % n] : 0; };
    std::vector<Real> b(n);
    for (Index i = 0; i < n; ++i)
      b[i] = static_cast<Real>(d[i] * at(i) + c[i] * (at(i) - at(i - 1)) + c[i + 1] * (at(i) - at(i + 1)));
    return b;
  }

  std::vector<Real> solve(const std::vector<Real>& b, bool drop_constant = false, fp::Cpu cpu = {}) const {
    fp::detail::Chain<Real, fp::Cpu> chain(cpu, n, cyclic);
    chain.factor(d.data(), c.data(), drop_constant);
    std::vector<Real> x(n), in_place = b;
    chain.solve(b.data(), x.data());
    chain.solve(in_place.data(), in_place.data());
    CHECK(x == in_place);
    return x;
  }

  bool matches(const std::vector<Real>& x, double tolerance, double shift = 0) const {
    return std::ranges::equal(x, exact, [&](double a, double b) { return std::abs(a + shift - b) <= tolerance; });
  }
};

}  // namespace

TEST_CASE_TEMPLATE("a chain of any length is solved to round-off", Real, float, double) {
  for (const Index n : {1, 2, 3, 48, 49, 50, 65, 1000, 20'011})
    for (const bool cyclic : {false, true}) {
      const ChainProblem<Real> chain(n, cyclic);
      const auto x = chain.solve(chain.product(), false, {.threads = 1});
      CHECK(chain.matches(x, 40 * 8 * eps<Real>));
      CHECK(x == chain.solve(chain.product(), false, {.threads = 3, .cells_per_thread = 1}));
    }
}

TEST_CASE_TEMPLATE("a chain feels a diagonal that is 1e20 times below its conductances", Real, float, double) {
  for (const Index n : {2, 30, 5000})
    for (const bool cyclic : {false, true}) {
      ChainProblem<Real> chain(n, cyclic);
      chain.insulate();
      for (double& c : chain.c) c *= 1e20;
      std::ranges::fill(chain.exact, 3.0);
      CHECK(chain.matches(chain.solve(chain.product()), 3 * (eps<Real> + static_cast<double>(n) * eps<double>)));
    }
}

TEST_CASE_TEMPLATE("a chain of a million cells keeps its accuracy", Real, float, double) {
  ChainProblem<Real> chain(1'000'000, false);
  std::ranges::fill(chain.d, 0.0), std::ranges::fill(chain.c, 1.0);
  for (Index i = 0; i < chain.n; ++i) chain.exact[i] = static_cast<double>((i + 1) * (chain.n - i));
  CHECK(chain.matches(chain.solve(chain.product()), 2.5e11 * (eps<Real> + 1e6 * eps<double>)));
}

TEST_CASE("each part of a chain that nothing ties to ground has one unknown pinned") {
  for (const Index n : {9, 300})
    for (const bool cyclic : {false, true}) {
      ChainProblem chain(n, cyclic);
      chain.insulate();
      std::ranges::fill(chain.d, 0.0);
      chain.exact[n - 1] = 0;
      const double tolerance = 8 * static_cast<double>(n * n) * eps<double>;
      CHECK(chain.matches(chain.solve(chain.product()), tolerance));
      chain.c[3] = chain.c[4] = chain.c[7] = 0;
      chain.exact[3] = chain.exact[6] = 0;
      if (!cyclic) chain.exact[2] = 0;
      CHECK(chain.matches(chain.solve(chain.product()), tolerance));
    }
}

TEST_CASE_TEMPLATE("dropping the constant keeps the differences, however large the diagonal", Real, float, double) {
  for (const Index n : {1, 2, 20, 100})
    for (const bool cyclic : {false, true})
      for (const double d : {0.0, 1e-40, 1e-20, 1e-12, 1e-6, 1.0}) {
        ChainProblem<Real> chain(n, cyclic);
        chain.insulate();
        std::ranges::fill(chain.d, d);
        const double mean = std::accumulate(chain.exact.begin(), chain.exact.end(), 0.0) / static_cast<double>(n);
        for (double& x : chain.exact) x = (x - mean) / 7;
        const auto x = chain.solve(chain.product(), true);
        const double shift = chain.exact[0] - x[0];
        CHECK_MESSAGE(chain.matches(x, 8 * static_cast<double>(n * n) * eps<Real>, shift), "n = ", n, ", d = ", d);
      }
}

TEST_SUITE_END();
