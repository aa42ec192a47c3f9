// ptxkit's C++ API: verify PTX, load it on a device, and launch its kernels.
#pragma once

#include "ptxkit/loader/device.h"
#include "ptxkit/loader/verify.h"
