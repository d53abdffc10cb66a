fluidpde_require(CLI11 libcli11-dev)
fluidpde_require(PNG libpng-dev)

set(pictures "${PROJECT_BINARY_DIR}/pictures")
file(MAKE_DIRECTORY "${pictures}")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE fluidpde::png CLI11::CLI11)
  add_test(NAME example.${name} COMMAND ${name} --size 24 --output "${pictures}")
  # Other tests run beside it, so its idle OpenMP threads must not spin.
  set_tests_properties(example.${name} PROPERTIES ENVIRONMENT "OMP_WAIT_POLICY=passive")
endforeach()

add_custom_target(demo
                  COMMAND hot_plate --output "${pictures}"
                  COMMAND projection --output "${pictures}"
                  COMMAND "${CMAKE_COMMAND}" -E echo "The pictures are in ${pictures}"
                  USES_TERMINAL VERBATIM)

# The peaks that an independent computation gives on 80 cells.
add_test(NAME example.stability.peaks COMMAND stability --output "${pictures}")
set_tests_properties(example.stability.peaks PROPERTIES PASS_REGULAR_EXPRESSION
                     "0\\.496802 +0\\.4933\n.*0\\.423697 .*0\\.248433 +[0-9.]+e\\+[0-9]+ .*stability limit of 0\\.5;")
