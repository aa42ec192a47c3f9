cmake_minimum_required(VERSION 3.22)
project(saxpy LANGUAGES CXX)

if(NOT TARGET ptxkit::loader)  # It is there already within ptxkit's own build.
  find_package(ptxkit 0.1 REQUIRED)
endif()

add_executable(saxpy saxpy.cpp)
target_link_libraries(saxpy PRIVATE ptxkit::loader)
ptxkit_add_kernels(saxpy saxpy.ptx)
