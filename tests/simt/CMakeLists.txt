# The CUDA tests under the emulator, and the emulator's own tests.
if(NOT (CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64"))
  message(STATUS "Leaving out the emulated CUDA tests: the emulator needs Linux on x86-64")
  return()
endif()

add_executable(emulated_cuda_tests ${cuda_sources})
target_include_directories(emulated_cuda_tests PRIVATE .)
target_compile_definitions(emulated_cuda_tests PRIVATE FLUIDPDE_CUDA_EMULATOR FLUIDPDE_ONE_INSTRUCTION_SET)
target_link_libraries(emulated_cuda_tests PRIVATE test_properties)
add_test(NAME emulated_cuda COMMAND emulated_cuda_tests)
add_test(NAME emulated_cuda.reversed COMMAND emulated_cuda_tests)
# The two run side by side, so their idle OpenMP threads must not spin.
set_tests_properties(emulated_cuda PROPERTIES ENVIRONMENT "OMP_WAIT_POLICY=passive")
set_tests_properties(emulated_cuda.reversed PROPERTIES ENVIRONMENT "OMP_WAIT_POLICY=passive;SIMT_REVERSED=1")

add_executable(emulator_selftest selftest/planted_bugs.cpp selftest/runtime.cpp)
target_include_directories(emulator_selftest PRIVATE .)
target_link_libraries(emulator_selftest PRIVATE test_main)
add_test(NAME emulator_selftest COMMAND emulator_selftest)
add_test(NAME emulator_selftest.no_keys COMMAND emulator_selftest)
set_tests_properties(emulator_selftest.no_keys PROPERTIES ENVIRONMENT "SIMT_NO_KEYS=1")
