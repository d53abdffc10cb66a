#include "harness/setup.hpp"

#include <doctest/doctest.h>

namespace testing {
namespace {

std::vector<Setup>& setups() {
  static std::vector<Setup> all;
  return all;
}

}  // namespace

const char* name_of(Scheme scheme) {
  constexpr const char* names[] = {"ForwardEuler", "BackwardEuler", "CrankNicolson", "TrBdf2"};
  return names[static_cast<int>(scheme)];
}

bool register_setup(Setup setup) {
  setup.name = std::to_string(setup.dim) + (setup.single ? "D float " : "D double ") +
               (setup.on_host ? "Cpu " : "Cuda ") + setup.solver;
  setups().push_back(std::move(setup));
  return true;
}

void for_each_setup(const std::function<void(const Setup&)>& body) {
  REQUIRE_FALSE(setups().empty());
  for (const Setup& setup : setups()) {
    INFO(setup.name);
    try {
      body(setup);
    } catch (const fluidpde::Error& error) {
      FAIL_CHECK("unexpected error: " << std::string(error.what()));
    }
  }
}

void for_each_setup(int dim, const std::function<void(const Setup&)>& body) {
  for_each_setup([&](const Setup& setup) {
    if (setup.dim == dim) body(setup);
  });
}

void for_each_grid_type(const std::function<void(const Setup&)>& body) {
  for_each_setup([&](const Setup& setup) {
    if (setup.solver == "Multigrid") body(setup);
  });
}

}  // namespace testing
