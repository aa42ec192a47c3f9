ptxkit_program(saxpy SOURCES saxpy.cpp LIBRARIES ptxkit::loader)
target_compile_definitions(saxpy PRIVATE SAXPY_PTX="${CMAKE_CURRENT_SOURCE_DIR}/saxpy.ptx")
