ptxkit_library(loader
  SOURCES device.cpp embedded.cpp kernel.cpp module.cpp tensor_map.cpp untyped_kernel.cpp verify.cpp
          cpu/backend.cpp cuda/backend.cpp cuda/context.cpp cuda/driver.cpp cuda/graph_holds.cpp cuda/module.cpp
          cuda/pending_work.cpp
  PUBLIC ptxkit::lint ptxkit::emulator
  PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(ptxkit_loader SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
