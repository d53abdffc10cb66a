# A project of its own, because AMReX needs the C++ runtime, and so the compiler, that it was built with.
cmake_minimum_required(VERSION 3.25)
project(amrex_drivers LANGUAGES CXX)

find_package(OpenMP REQUIRED)
# Not find_package(AMReX), which insists on vir-simd: see the top of amrex.cpp.
find_path(AMREX_INCLUDE_DIR AMReX.H REQUIRED)

foreach(dim 2 3)
  find_library(AMREX_${dim}D_LIBRARY amrex_${dim}d REQUIRED)
  add_executable(amrex_${dim}d_driver amrex.cpp)
  target_compile_features(amrex_${dim}d_driver PRIVATE cxx_std_20)
  target_compile_options(amrex_${dim}d_driver PRIVATE -march=native -Wall -Wextra)
  target_compile_definitions(amrex_${dim}d_driver PRIVATE AMREX_SPACEDIM=${dim})
  target_include_directories(amrex_${dim}d_driver PRIVATE ../..)
  target_include_directories(amrex_${dim}d_driver SYSTEM PRIVATE "${AMREX_INCLUDE_DIR}")
  target_link_libraries(amrex_${dim}d_driver PRIVATE "${AMREX_${dim}D_LIBRARY}" OpenMP::OpenMP_CXX)
endforeach()
