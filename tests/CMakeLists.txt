set(FLUIDPDE_TESTS "cpu;emulator;compile_errors" CACHE STRING "Any of: cpu, emulator, compile_errors, nvcc")

fluidpde_require(doctest doctest-dev)
fluidpde_require(Eigen3 libeigen3-dev 3.4 NO_MODULE)
fluidpde_require(PNG libpng-dev)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE .)
target_link_libraries(test_support INTERFACE fluidpde::png doctest::doctest Eigen3::Eigen)

add_library(test_main OBJECT EXCLUDE_FROM_ALL main.cpp)
target_compile_features(test_main PUBLIC cxx_std_20)
target_link_libraries(test_main PUBLIC doctest::doctest)

# The properties see the library only through harness/setup.hpp, so they are compiled once, for every backend.
file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp properties/*.cpp)
add_library(test_properties OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(test_properties PUBLIC test_support)

file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cpp)

if("cpu" IN_LIST FLUIDPDE_TESTS)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM sources "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp")
  add_executable(cpu_tests ${sources})
  target_link_libraries(cpu_tests PRIVATE test_properties test_main)
  add_test(NAME cpu COMMAND cpu_tests)
  # OpenMP threads that spin at barriers crawl when anything else holds one of their cores.
  set_tests_properties(cpu PROPERTIES RUN_SERIAL ON ENVIRONMENT "OMP_WAIT_POLICY=passive")
endif()

if("emulator" IN_LIST FLUIDPDE_TESTS)
  add_subdirectory(simt)
endif()

if("nvcc" IN_LIST FLUIDPDE_TESTS)
  add_subdirectory(cuda)
endif()

if("compile_errors" IN_LIST FLUIDPDE_TESTS AND NOT MSVC)
  file(GLOB sources CONFIGURE_DEPENDS compile_errors/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_test(NAME compile_error.${name}
             COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_CXX_COMPILER}" "-DSOURCE=${source}"
                     -P "${CMAKE_CURRENT_SOURCE_DIR}/expect_compile_error.cmake")
    # A file that includes the emulator can be compiled only where the emulator works.
    set_tests_properties(compile_error.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "the CUDA emulator needs Linux")
  endforeach()
endif()
