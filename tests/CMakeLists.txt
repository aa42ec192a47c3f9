find_package(CLI11 REQUIRED)

ptxkit_program(ptxkit_differential
  SOURCES isa/differential/generator.cpp isa/differential/judges.cpp isa/differential/main.cpp
  LIBRARIES ptxkit::lint CLI11::CLI11)
