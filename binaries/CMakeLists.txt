find_path(ELF_INCLUDE_DIR gelf.h REQUIRED)
find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_path(LZ4_INCLUDE_DIR lz4.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
# Static where there is a choice, so that the installed programs need no further package. libelf needs zlib.
set(libraries)
foreach(name elf zstd lz4 z)
  find_library(PTXKIT_${name}_LIBRARY NAMES lib${name}.a ${name} NAMES_PER_DIR REQUIRED)
  list(APPEND libraries ${PTXKIT_${name}_LIBRARY})
endforeach()

# The loader may not link this: its installed archive holds only our own objects.
ptxkit_library(binaries
  SOURCES archive.cpp binary.cpp collector.cpp elf_file.cpp fatbin.cpp mapped_file.cpp unpack.cpp
  PUBLIC ptxkit::diagnostics
  PRIVATE ${libraries})
target_include_directories(ptxkit_binaries SYSTEM PRIVATE
  ${ELF_INCLUDE_DIR} ${ZSTD_INCLUDE_DIR} ${LZ4_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
