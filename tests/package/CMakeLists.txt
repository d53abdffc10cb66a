# A user's project. It gets fluidpde from a FOLDER, from a GIT repository, or else from an install.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

if(FOLDER)
  add_subdirectory("${FOLDER}" fluidpde)
elseif(GIT)
  include(FetchContent)
  FetchContent_Declare(fluidpde GIT_REPOSITORY "${GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(fluidpde)
else()
  find_package(fluidpde 0.1 REQUIRED COMPONENTS ${COMPONENTS})
  find_package(fluidpde 0.1 REQUIRED)  # as another of the user's dependencies might
endif()

add_executable(user user.cpp)
if("png" IN_LIST COMPONENTS)
  target_link_libraries(user PRIVATE fluidpde::png)
else()
  target_link_libraries(user PRIVATE fluidpde::fluidpde)
endif()

if("cuda" IN_LIST COMPONENTS)
  set(CMAKE_CUDA_ARCHITECTURES 90)
  enable_language(CUDA)
  add_executable(cuda_user cuda_user.cu)
  target_link_libraries(cuda_user PRIVATE fluidpde::cuda)

  add_library(host_call OBJECT EXCLUDE_FROM_ALL host_call.cu)
  target_link_libraries(host_call PRIVATE fluidpde::cuda)
endif()
