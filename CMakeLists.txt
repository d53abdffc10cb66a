cmake_minimum_required(VERSION 3.25)
project(fluidpde VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "Diffusion, Poisson problems and incompressible flow on structured grids")
# As a subproject it leaves languages to its parent, which may have only CUDA.
if(PROJECT_IS_TOP_LEVEL)
  enable_language(CXX)
endif()

include(cmake/fluidpde-targets.cmake)
fluidpde_add_targets("${PROJECT_SOURCE_DIR}/include" GLOBAL)
include(cmake/install.cmake)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(BUILD_TESTING "Build the tests" ON)
option(FLUIDPDE_BUILD_EXAMPLES "Build the examples" ${BUILD_TESTING})
option(FLUIDPDE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
include(cmake/developing.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FLUIDPDE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(FLUIDPDE_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
