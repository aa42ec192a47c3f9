find_package(CLI11 REQUIRED)

ptxkit_program(ptxlint SOURCES ptxlint.cpp LIBRARIES ptxkit::lint CLI11::CLI11)
# Loading shared libraries would take as long as linting a typical file.
if(PTXKIT_STATIC_PTXLINT)
  target_link_options(ptxlint PRIVATE -static)
endif()
ptxkit_program(ptxkit SOURCES ptxkit.cpp batch.cpp inspect.cpp launch.cpp
  LIBRARIES ptxkit::harness CLI11::CLI11 nlohmann_json::nlohmann_json)
foreach(program ptxlint ptxkit)
  target_compile_definitions(${program} PRIVATE PTXKIT_VERSION="${PROJECT_VERSION}")
endforeach()
