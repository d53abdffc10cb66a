// The CPU's fused sweeps against their meaning: the same stages, one by one, in plain loops over the whole grid.
// Values are small integers and weights are powers of two, so every order of work must give exactly the same numbers.
#include <doctest/doctest.h>

#include <random>
#include <vector>

#include "fluidpde/backend/backends.hpp"
#include "harness/fixed_vectors.hpp"

namespace {

using namespace fluidpde;
using namespace fluidpde::detail;
using testing::WidestCpu;

// Each neighbour has its own weight, and the cell's index enters, so that nothing misplaced can cancel.
template <int D>
struct Lopsided {
  template <class U, class B>
  FLUIDPDE_CELL double operator()(const Index3& cell, const U& u, const B& b) const {
    double sum = b() - u() + static_cast<int>((cell[0] + 2 * cell[1] + 3 * cell[2]) & 3);
    FLUIDPDE_UNROLL
    for (int a = 0; a < D; ++a) sum += (a == 0 ? 0.5 : a == 1 ? -1 : 0.25) * (u(a, -1) - 0.5 * u(a, +1));
    return sum;
  }
};

struct Problem {
  Layout layout;
  int stages = 1;
  std::vector<double> u, b, table;
  Ghosts ghosts{};

  Problem(int dim, std::mt19937& random, Index least_last = 1) {
    const auto draw = [&](Index least, Index most) {
      return std::uniform_int_distribution<Index>(least, most)(random);
    };
    Index3 cells{{1, 1, 1}};
    Vec<bool, 3> periodic{};
    for (int a = 0; a < dim; ++a) cells[a] = draw(0, 3) == 0 ? draw(1, 4) : draw(5, 45), periodic[a] = draw(0, 2) == 0;
    if (draw(0, 2) == 0) cells[0] = draw(250, dim == 3 ? 600 : 1400), cells[2] = smaller<Index>(cells[2], 9);
    cells[dim - 1] = larger(cells[dim - 1], least_last);
    layout = Layout::whole(dim, cells, periodic);
    stages = static_cast<int>(draw(1, 9));
    for (auto* values : {&u, &b, &table})
      for (Index n = 0; n < layout.owned.count(); ++n) values->push_back(static_cast<double>(draw(-8, 8)));
    for (int a = 0; a < dim; ++a)
      for (int end = 0; end < 2; ++end)
        ghosts[a][end] = {static_cast<double>(draw(-1, 1)), static_cast<double>(draw(-2, 2)),
                          draw(0, 1) == 0 ? Strided<const double>{} : dense(table)};
  }

  Strided<const double> dense(const std::vector<double>& values) const {
    return Strided<const double>::dense(values.data(), layout.owned);
  }

  template <int D>
  std::vector<double> one_by_one() const {
    std::vector<double> now = u, next;
    for (int s = 0; s < stages; ++s, now.swap(next)) {
      next.clear();
      for_each_index(layout.owned, [&](const Index3& cell) {
        const auto around = [&](int a = 0, int step = 0) {
          const Index i = cell[a] + step, n = layout.cells[a];
          if (layout.periodic[a] || (i >= 0 && i < n)) return dense(now)(shifted(cell, a, (i + n) % n - cell[a]));
          const Ghost& wall = ghosts[a][step > 0];
          return wall.alpha * dense(now)(cell) + wall.beta * (wall.table.data != nullptr ? wall.table(cell) : 1);
        };
        next.push_back(Lopsided<D>{}(cell, around, Same<double>{dense(b)(cell)}));
      });
    }
    return now;
  }

  // Fills the owned cells and the halo, as an exchange between owners would.
  template <Precision T>
  Array<T, WidestCpu> array(const Layout& part, const std::vector<double>& values) const {
    Array<T, WidestCpu> result({}, part, row_slack);
    for_each_index(result.stored(), [&](const Index3& cell) {
      Index3 wrapped{};
      for (int a = 0; a < 3; ++a) wrapped[a] = (cell[a] + row_slack * layout.cells[a]) % layout.cells[a];
      result.cells()(cell) = static_cast<T>(dense(values)(wrapped));
    });
    return result;
  }
};

WidestCpu random_backend(std::mt19937& random) {
  return {.threads = 1 + static_cast<int>(random() % 5),
          .cells_per_thread = 1,
          .cache_bytes = Index{1024} << random() % 11};
}

// Runs the stages on one owner's part, and returns that part's sum and the count of its wrong cells.
template <int D>
std::pair<double, Index> run_part(const Problem& problem, const Layout& part, const WidestCpu& backend, bool in_place,
                                  const std::vector<double>& expected) {
  auto u = problem.array<double>(part, problem.u), other = u;
  const auto b = problem.array<float>(part, problem.b);
  Sweep<WidestCpu, D> sweep(backend);
  sweep.over(part);
  Cells<double> next = cells_of(u);
  for (int s = 0; s < problem.stages; ++s)
    next = sweep.template map<double>(Lopsided<D>{}, Position{}, sweep.near(next, problem.ghosts), cells_of(b));
  auto& result = in_place ? u : other;
  sweep.store(next, result);
  double sum = 0;
  sweep.template reduce<Add>(&sum, Value{}, next);
  sweep.run();
  Index wrong = 0;
  for_each_index(part.owned,
                 [&](const Index3& cell) { wrong += result.cells()(cell) != problem.dense(expected)(cell); });
  return {sum, wrong};
}

double sum_of(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += value;
  return sum;
}

template <int D>
using Dim = std::integral_constant<int, D>;

}  // namespace

TEST_CASE_TEMPLATE("a fused sweep equals its stages run one by one", N, Dim<1>, Dim<2>, Dim<3>) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Problem problem(N::value, random);
    const auto expected = problem.one_by_one<N::value>();
    const auto [sum, wrong] =
        run_part<N::value>(problem, problem.layout, random_backend(random), seed % 3 != 0, expected);
    REQUIRE(wrong == 0);
    REQUIRE(sum == sum_of(expected));
  }
}

TEST_CASE_TEMPLATE("a grid split in two boxes with a deep halo gives the same cells", N, Dim<1>, Dim<2>, Dim<3>) {
  constexpr int axis = N::value - 1;
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Problem problem(N::value, random, axis == 0 ? 600 : 7);
    const auto expected = problem.one_by_one<N::value>();
    double total = 0;
    for (int half = 0; half < 2; ++half) {
      Layout part = problem.layout;
      part.owned = part.owned.share(axis, half, 2, axis == 0 ? Layout::row_block : 1);
      const auto [sum, wrong] = run_part<N::value>(problem, part, random_backend(random), seed % 3 != 0, expected);
      REQUIRE(wrong == 0);
      total += sum;
    }
    REQUIRE(total == sum_of(expected));
  }
}

TEST_CASE_TEMPLATE("a sweep may begin with a prolongation and end with a restriction", N, Dim<1>, Dim<2>, Dim<3>) {
  constexpr int D = N::value;
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Problem problem(D, random);
    Index3 halved{}, cells{{1, 1, 1}};
    for (int a = 0; a < D; ++a)
      halved[a] = random() % 4 != 0, cells[a] = ceil_div(problem.layout.cells[a], 1 << halved[a]);
    const auto parent = [&](const Index3& c) {
      return Index3{{c[0] >> halved[0], c[1] >> halved[1], c[2] >> halved[2]}};
    };
    Array<double, WidestCpu> coarse({}, Layout::whole(D, cells, problem.layout.periodic)), sums = coarse,
                                                                                           expected = coarse;
    for_each_index(coarse.stored(),
                   [&](const Index3& cell) { coarse.cells()(cell) = static_cast<double>(random() % 9); });
    sums.fill(99);

    const auto u = problem.array<double>(problem.layout, problem.u);
    const auto b = problem.array<float>(problem.layout, problem.b);
    Sweep<WidestCpu, D> sweep(random_backend(random));
    sweep.over(problem.layout);
    Cells<double> next = sweep.add_parent(cells_of(u), coarse);
    for (int s = 0; s < problem.stages; ++s)
      next = sweep.template map<double>(Lopsided<D>{}, Position{}, sweep.near(next, problem.ghosts), cells_of(b));
    sweep.sum_children(next, sums);
    sweep.run();

    std::size_t n = 0;
    for_each_index(problem.layout.owned, [&](const Index3& cell) { problem.u[n++] += coarse.cells()(parent(cell)); });
    const auto fine = problem.one_by_one<D>();
    for_each_index(problem.layout.owned,
                   [&](const Index3& cell) { expected.cells()(parent(cell)) += problem.dense(fine)(cell); });
    Index wrong = 0;
    for_each_index(coarse.stored(), [&](const Index3& cell) { wrong += sums.cells()(cell) != expected.cells()(cell); });
    REQUIRE(wrong == 0);
  }
}
