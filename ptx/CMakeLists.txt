ptxkit_library(ptx
  SOURCES
    launchers/bcnorm.cpp launchers/engram.cpp launchers/library.cpp launchers/mamba.cpp launchers/mhc.cpp
    launchers/oja.cpp launchers/tensor_checks.cpp
  PUBLIC ptxkit::loader)
ptxkit_add_kernels(ptxkit_ptx
  bcnorm_fused.ptx decode_kernels.ptx hash_kernel.ptx mhc_kernels.ptx oja_update.ptx sinkhorn_fused.ptx
  ssd_exp_trap.ptx ssd_mimo_prefill.ptx)
