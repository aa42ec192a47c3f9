ptxkit_program(ptxkit_embed SOURCES header.cpp identifiers.cpp main.cpp LIBRARIES ptxkit::loader)
set_target_properties(ptxkit_embed PROPERTIES EXPORT_NAME embed)
add_executable(ptxkit::embed ALIAS ptxkit_embed)
