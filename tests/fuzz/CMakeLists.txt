option(PTXKIT_FUZZ "Build the fuzzers, which need Clang's libFuzzer" OFF)

add_library(ptxkit_fuzz_targets STATIC blocks.cpp editor.cpp expand.cpp mutate.cpp ptx.cpp values.cpp)
target_include_directories(ptxkit_fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/editor)
target_link_libraries(ptxkit_fuzz_targets PUBLIC ptxkit::editor ptxkit_harness_readers PRIVATE PkgConfig::RE2)
ptxkit_set_warnings(ptxkit_fuzz_targets)

if(PTXKIT_FUZZ)
  # The readers need only this of the emulator, which takes longer to instrument than all else.
  target_sources(ptxkit_fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/emulator/formats.cpp)

  # PTX has no magic numbers to guess, and tracing each comparison would take a third of the time.
  foreach(library support diagnostics lexer preprocessor parser isa lint emulator editor)
    target_compile_options(ptxkit_${library} PRIVATE -fno-sanitize-coverage=trace-cmp)
  endforeach()

  add_custom_target(fuzzers)
  ptxkit_program(fuzz_emulator SOURCES emulator.cpp entry.cpp mutate.cpp LIBRARIES ptxkit::emulator)
  target_include_directories(fuzz_emulator PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(fuzz_emulator PRIVATE PTXKIT_FUZZ_ONLY_VALID)
  ptxkit_program(fuzz_binary SOURCES binary.cpp entry.cpp LIBRARIES ptxkit::binaries)
  target_include_directories(fuzz_binary PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(fuzz_binary PRIVATE PTXKIT_FUZZ_BYTES)
  foreach(name ptx expand editor blocks values npy)
    ptxkit_program(fuzz_${name} SOURCES entry.cpp LIBRARIES ptxkit_fuzz_targets)
  endforeach()
  foreach(name ptx expand editor emulator blocks values npy binary)
    target_compile_definitions(fuzz_${name} PRIVATE PTXKIT_FUZZ_TARGET=try_${name})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
  endforeach()
else()
  target_link_libraries(ptxkit_fuzz_targets PRIVATE ptxkit::emulator)
  ptxkit_program(ptxkit_property_tests
    SOURCES binary.cpp emulator.cpp properties_test.cpp
    LIBRARIES ptxkit_fuzz_targets ptxkit_generator ptxkit_test_support ptxkit::binaries ptxkit::emulator)
  ptxkit_add_test(properties ptxkit_property_tests)

  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  string(REGEX MATCH "sanitize" sanitized "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
  target_compile_definitions(ptxkit_property_tests PRIVATE PTXKIT_THINNING=$<IF:$<BOOL:${sanitized}>,3,1>)

  # AddressSanitizer cannot run under a limit on address space.
  ptxkit_add_test(tools.limits ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/tests/tools/test_limits.py)
  set_tests_properties(tools.limits PROPERTIES LABELS slow
    ENVIRONMENT "PTXKIT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PTXKIT_SANITIZED=${sanitized}")
endif()
