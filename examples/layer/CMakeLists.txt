ptxkit_program(layer SOURCES layer.cpp LIBRARIES ptxkit::ptx)
