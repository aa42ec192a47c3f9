cmake_minimum_required(VERSION 3.22)
project(ptxkit VERSION 0.1.0 DESCRIPTION "A toolchain for NVIDIA PTX" LANGUAGES CXX)

option(PTXKIT_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(PTXKIT_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

include(cmake/AddTests.cmake)
include(cmake/Targets.cmake)

# Each folder uses only those above it.
add_subdirectory(diagnostics)
add_subdirectory(lexer)
add_subdirectory(parser)
add_subdirectory(isa)
add_subdirectory(lint)
add_subdirectory(emulator)
add_subdirectory(loader)
add_subdirectory(ptx)
add_subdirectory(harness)
add_subdirectory(tools)

if(PTXKIT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(examples/saxpy)
  add_subdirectory(tests)
endif()
