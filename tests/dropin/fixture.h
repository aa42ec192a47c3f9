// The tests of our driver are written against NVIDIA's cuda.h and its reference, as a user's program is.
#pragma once

#include <cuda.h>

#include <future>
#include <vector>

#include "support/catch.h"

#define OK(call) REQUIRE((call) == CUDA_SUCCESS)

namespace ptxkit::test {

inline constexpr const char* kStepPtx = R"(
.version 8.0
.target sm_80
.address_size 64
.visible .global .u32 launches = 5;
// x[i] = 10 x[i] + digit, so that the result spells the order of the launches.
.visible .entry append(.param .u8 digit, .param .u64 x)
{
    .reg .u32 index, value, added;
    .reg .u64 at;
    mov.u32 index, %tid.x;
    ld.param.u64 at, [x];
    ld.param.u8 added, [digit];
    mad.wide.u32 at, index, 4, at;
    ld.global.u32 value, [at];
    mad.lo.u32 value, value, 10, added;
    st.global.u32 [at], value;
    red.global.add.u32 [launches], 1;
}
)";

struct DriverFixture {
  DriverFixture() {
    OK(cuInit(0));
    OK(cuCtxCreate(&context, nullptr, 0, 0));
    OK(cuModuleLoadData(&module, kStepPtx));
    OK(cuModuleGetFunction(&kernel, module, "append"));
    OK(cuMemAlloc(&word, sizeof(unsigned)));
    OK(cuMemsetD32(word, 0, 1));
    OK(cuCtxSynchronize());
  }
  DriverFixture(const DriverFixture&) = delete;
  ~DriverFixture() { cuCtxDestroy(context); }

  CUresult append(unsigned char digit, CUstream stream, unsigned threads = 1) {
    std::array<void*, 2> arguments{&digit, &word};
    return cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, stream, arguments.data(), nullptr);
  }
  [[nodiscard]] unsigned digits() const {
    unsigned value = 0;
    OK(cuCtxSynchronize());
    OK(cuMemcpyDtoH(&value, word, sizeof value));
    return value;
  }
  static CUstream new_stream(unsigned flags = CU_STREAM_DEFAULT) {
    CUstream stream = nullptr;
    OK(cuStreamCreate(&stream, flags));
    return stream;
  }
  static CUevent new_event(unsigned flags = CU_EVENT_DEFAULT) {
    CUevent event = nullptr;
    OK(cuEventCreate(&event, flags));
    return event;
  }

  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  CUdeviceptr word = 0;
};

/// Holds a stream back until it is opened, so that a test can see what waits for that stream and what does not.
class Gate {
 public:
  explicit Gate(CUstream stream) {
    const auto wait = [](void* opened) {
      std::unique_ptr<std::future<void>>(static_cast<std::future<void>*>(opened))->wait();
    };
    OK(cuLaunchHostFunc(stream, wait, new std::future<void>(opened_.get_future())));
  }
  void open() { opened_.set_value(); }

 private:
  std::promise<void> opened_;
};

}  // namespace ptxkit::test
