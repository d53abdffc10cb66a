# What the project's own programs share: warnings, and a plain message when a package is missing.
set(CMAKE_CXX_EXTENSIONS OFF)

# Users get the headers as system headers. Here their warnings must show.
set_target_properties(fluidpde::fluidpde PROPERTIES SYSTEM OFF)
if(NOT MSVC)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>")
endif()

# Only CI's compiler treats warnings as errors, so that a new warning in a newer one stops nobody.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\."
   AND NOT DEFINED CMAKE_COMPILE_WARNING_AS_ERROR)
  set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()

# Further arguments go to find_package.
macro(fluidpde_require package debian_package)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
    message(FATAL_ERROR "${folder}/ needs ${package}, which was not found. Install it (${debian_package} on Debian), or "
                        "add its prefix to CMAKE_PREFIX_PATH. The library alone needs nothing: -DBUILD_TESTING=OFF.")
  endif()
endmacro()
