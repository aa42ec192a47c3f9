# How every target of this project is declared.

function(ptxkit_set_warnings target)
  # Designated initialisers leave members at their defaults on purpose. GCC 12 reports -Wrestrict inside std::string.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                                           $<$<BOOL:${PTXKIT_WERROR}>:-Werror>)
  # An optimising GCC 13 sees an overrun in the big integers of fmt 9, as Ubuntu 24.04 pairs them.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13 AND fmt_VERSION VERSION_LESS 10)
    target_compile_options(${target} PRIVATE -Wno-array-bounds -Wno-stringop-overflow)
  endif()
endfunction()

# ptxkit_library(name SOURCES file... [PUBLIC library...] [PRIVATE library...]) makes ptxkit::name.
function(ptxkit_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(ptxkit_${name} STATIC ${arg_SOURCES})
  add_library(ptxkit::${name} ALIAS ptxkit_${name})
  target_compile_features(ptxkit_${name} PUBLIC cxx_std_20)
  target_compile_options(ptxkit_${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(ptxkit_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                            PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(ptxkit_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  ptxkit_set_warnings(ptxkit_${name})
endfunction()

# ptxkit_program(name SOURCES file... LIBRARIES library...)
function(ptxkit_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  ptxkit_set_warnings(${name})
endfunction()
