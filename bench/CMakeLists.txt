find_package(CLI11 REQUIRED)

ptxkit_program(ptxkit_lint_bench SOURCES lint_bench.cpp LIBRARIES ptxkit::lint CLI11::CLI11)
