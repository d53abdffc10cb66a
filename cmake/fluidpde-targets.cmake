# Defines fluidpde::fluidpde, and each component whose library is found. The source tree and the installed package
# both run this file in the user's project, so what is found depends on the user's compiler, not on the installer's.
# Further arguments go to add_library.
function(fluidpde_add_targets include_dir)
  set(nvcc "$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>")

  if(NOT TARGET fluidpde::fluidpde)
    add_library(fluidpde::fluidpde INTERFACE IMPORTED ${ARGN})
    target_include_directories(fluidpde::fluidpde INTERFACE "${include_dir}")
    target_compile_features(fluidpde::fluidpde INTERFACE cxx_std_20)
    # CMake 3.25.1 rejects cuda_std_20.
    target_compile_options(fluidpde::fluidpde INTERFACE "$<${nvcc}:-std=c++20>")

    if(CMAKE_CXX_COMPILER_LOADED)
      find_package(OpenMP QUIET COMPONENTS CXX)
    endif()
    if(TARGET OpenMP::OpenMP_CXX)
      target_link_libraries(fluidpde::fluidpde INTERFACE OpenMP::OpenMP_CXX)
      # That target reaches only C++ files, and fp::Cpu is another type in a file compiled without OpenMP.
      target_compile_options(fluidpde::fluidpde INTERFACE "$<${nvcc}:-Xcompiler=$<IF:$<BOOL:${MSVC}>,/openmp,-fopenmp>>")
    endif()
  endif()

  find_package(PNG QUIET)
  if(PNG_FOUND AND NOT TARGET fluidpde::png)
    add_library(fluidpde::png INTERFACE IMPORTED ${ARGN})
    target_link_libraries(fluidpde::png INTERFACE fluidpde::fluidpde PNG::PNG)
    target_compile_definitions(fluidpde::png INTERFACE FLUIDPDE_WITH_PNG)
  endif()

  find_package(CUDAToolkit QUIET)
  if(CUDAToolkit_FOUND AND NOT TARGET fluidpde::cuda)
    add_library(fluidpde::cuda INTERFACE IMPORTED ${ARGN})
    target_link_libraries(fluidpde::cuda INTERFACE fluidpde::fluidpde)
    # A functor that calls a host function draws only these warnings from nvcc, and its kernel then does nothing.
    target_compile_options(fluidpde::cuda INTERFACE
                           "$<${nvcc}:--diag-error=20011$<COMMA>20013$<COMMA>20014$<COMMA>20015>")
  endif()
endfunction()
