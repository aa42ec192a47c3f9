ptxkit_program(ptxkit_embed SOURCES embed.cpp LIBRARIES ptxkit::loader)

set(embedded)
foreach(kernel sinkhorn_fused)
  add_custom_command(
    OUTPUT ${kernel}.inc
    COMMAND ptxkit_embed ${CMAKE_CURRENT_SOURCE_DIR}/${kernel}.ptx ${kernel}.inc
    DEPENDS ptxkit_embed ${kernel}.ptx
    COMMENT "Linting and embedding ${kernel}.ptx"
    VERBATIM)
  list(APPEND embedded ${CMAKE_CURRENT_BINARY_DIR}/${kernel}.inc)
endforeach()

ptxkit_library(ptx SOURCES sinkhorn_fused.cpp ${embedded} PUBLIC ptxkit::loader)
target_include_directories(ptxkit_ptx PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
