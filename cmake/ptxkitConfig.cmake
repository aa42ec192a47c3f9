# What find_package(ptxkit) reads.
if(CMAKE_VERSION VERSION_LESS 3.22)
  set(ptxkit_FOUND FALSE)
  set(ptxkit_NOT_FOUND_MESSAGE "ptxkit needs CMake 3.22 or later")
  return()
endif()
# Functions keep the policies of the place that defines them.
cmake_policy(VERSION 3.22)

include(${CMAKE_CURRENT_LIST_DIR}/ptxkitTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddKernels.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddTests.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Lint.cmake)
