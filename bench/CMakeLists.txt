fluidpde_require(benchmark libbenchmark-dev)
fluidpde_require(LAPACK libopenblas-dev)
find_library(LAPACKE_LIBRARY lapacke)
if(NOT LAPACKE_LIBRARY)
  message(FATAL_ERROR "bench/ needs LAPACKE, which was not found. Install it (liblapacke-dev on Debian).")
endif()

add_subdirectory(peers)

# No flags of its own: fluidpde is measured as a user builds it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fluidpde_bench ${sources})
target_include_directories(fluidpde_bench PRIVATE .)
target_link_libraries(fluidpde_bench PRIVATE fluidpde::fluidpde peers benchmark::benchmark "${LAPACKE_LIBRARY}"
                                             LAPACK::LAPACK)
