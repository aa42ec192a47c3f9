# The loader may not link these: its installed archive holds only our own objects.
ptxkit_library(fatbins
  SOURCES fatbin.cpp image.cpp unpack.cpp
  PUBLIC ptxkit::diagnostics
  PRIVATE ${PTXKIT_zstd_LIBRARY} ${PTXKIT_lz4_LIBRARY})
target_include_directories(ptxkit_fatbins SYSTEM PRIVATE ${ZSTD_INCLUDE_DIR} ${LZ4_INCLUDE_DIR})

ptxkit_library(binaries
  SOURCES archive.cpp binary.cpp collector.cpp elf_file.cpp mapped_file.cpp
  PUBLIC ptxkit::fatbins
  PRIVATE ${PTXKIT_elf_LIBRARY} ${PTXKIT_zstd_LIBRARY} ${PTXKIT_z_LIBRARY})
target_include_directories(ptxkit_binaries SYSTEM PRIVATE ${ELF_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
