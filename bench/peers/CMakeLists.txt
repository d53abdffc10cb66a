# The peers, each built for this very processor. A driver that cannot be built gets an empty path.
set(FLUIDPDE_AMREX_PREFIX "" CACHE PATH "A conda environment with AMReX, made by bench/peers/amrex/install.sh")

fluidpde_require(Eigen3 libeigen3-dev 3.4 NO_MODULE)
fluidpde_require(OpenMP libomp-dev COMPONENTS CXX)
add_compile_options(-march=native)
include_directories(..)

add_library(peers STATIC eigen.cpp loops.cpp start_driver.cpp)
target_compile_features(peers PUBLIC cxx_std_20)
target_compile_options(peers PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)  # false, in AVX-512 headers
target_link_libraries(peers PRIVATE Eigen3::Eigen PUBLIC OpenMP::OpenMP_CXX)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
find_path(HYPRE_INCLUDE_DIR HYPRE_struct_ls.h PATH_SUFFIXES hypre)
find_library(HYPRE_LIBRARY HYPRE)
if(MPI_FOUND AND HYPRE_INCLUDE_DIR AND HYPRE_LIBRARY)
  add_executable(hypre_driver hypre.cpp)
  target_compile_features(hypre_driver PRIVATE cxx_std_20)
  target_include_directories(hypre_driver SYSTEM PRIVATE "${HYPRE_INCLUDE_DIR}")
  target_link_libraries(hypre_driver PRIVATE "${HYPRE_LIBRARY}" MPI::MPI_CXX)
  set(hypre_path "${CMAKE_CURRENT_BINARY_DIR}/hypre_driver")
else()
  message(STATUS "The benchmarks will run without hypre (libhypre-dev and openmpi-bin on Debian)")
endif()

if(EXISTS "${FLUIDPDE_AMREX_PREFIX}/include/AMReX.H")
  include(ExternalProject)
  set(amrex_folder "${CMAKE_CURRENT_BINARY_DIR}/amrex")
  ExternalProject_Add(amrex_drivers SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/amrex" BINARY_DIR "${amrex_folder}"
                      CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release "-DCMAKE_PREFIX_PATH=${FLUIDPDE_AMREX_PREFIX}"
                                 "-DCMAKE_CXX_COMPILER=${FLUIDPDE_AMREX_PREFIX}/bin/x86_64-conda-linux-gnu-g++"
                      BUILD_ALWAYS ON INSTALL_COMMAND "")
else()
  message(STATUS "The benchmarks will run without AMReX")
endif()

target_compile_definitions(peers INTERFACE BENCH_MPIEXEC="${MPIEXEC_EXECUTABLE}" BENCH_HYPRE="${hypre_path}"
                                           BENCH_AMREX_FOLDER="${amrex_folder}")
