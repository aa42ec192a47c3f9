ptxkit_program(ptxkit_embed SOURCES header.cpp main.cpp variants.cpp LIBRARIES ptxkit::loader)
