ptxkit_library(ptx
  SOURCES
    launchers/engram.cpp launchers/launch_shape.cpp launchers/library.cpp launchers/mamba.cpp launchers/mhc.cpp
    launchers/oja.cpp
    schemas/builder.cpp schemas/check.cpp schemas/engram.cpp schemas/mamba.cpp schemas/mhc.cpp schemas/oja.cpp
    schemas/schema.cpp
  PUBLIC ptxkit::loader)

set(files
  bcnorm_fused.ptx decode_kernels.ptx engram_lookup.ptx hash_kernel.ptx mhc_kernels.ptx mhc_post.ptx mhc_pre_sm90.ptx
  mhc_project.ptx oja_gated.ptx oja_gated_sm90.ptx oja_gated_tokens.ptx oja_update.ptx sinkhorn_fused.ptx
  ssd_exp_trap.ptx ssd_exp_trap_sm90.ptx ssd_mimo_prefill.ptx ssd_mimo_prefill_sm90.ptx)
# A spill under some other release of ptxas should not fail a user's build. The test kernels.counts looks for them.
set(_ptxkit_embed_flags --without-ptxas)
ptxkit_add_kernels(ptxkit_ptx ${files})

# So that what measures all of them needs no list of its own.
list(TRANSFORM files REPLACE ".+" "#include \"\\0.h\"" OUTPUT_VARIABLE includes)
list(TRANSFORM files REPLACE "(.+)\\.ptx" "ptx::\\1::kVariants" OUTPUT_VARIABLE variants)
list(JOIN includes "\n" includes)
list(JOIN variants ", " variants)
file(CONFIGURE OUTPUT ptxkit_ptx.kernels/kernel_files.h CONTENT [[
#pragma once
@includes@
inline constexpr std::span<const ptxkit::EmbeddedModule> kKernelFiles[]{@variants@};
]] @ONLY)
