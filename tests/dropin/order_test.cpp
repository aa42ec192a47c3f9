// Streams, events and graphs.
#include <atomic>
#include <thread>

#include "dropin/fixture.h"

namespace ptxkit::test {

TEST_CASE_METHOD(DriverFixture, "the legacy stream takes turns with blocking streams only", "[driver]") {
  CUstream blocking = new_stream();
  CUstream other = new_stream();
  CUstream free = new_stream(CU_STREAM_NON_BLOCKING);
  Gate gate(blocking);
  OK(append(1, blocking));
  OK(append(2, nullptr));
  OK(append(3, other));
  OK(append(4, CU_STREAM_PER_THREAD));
  OK(append(9, free));
  OK(cuStreamSynchronize(free));
  CHECK(cuStreamQuery(nullptr) == CUDA_ERROR_NOT_READY);
  CHECK(cuStreamQuery(other) == CUDA_ERROR_NOT_READY);
  gate.open();
  CHECK(digits() == 91234);
}

TEST_CASE_METHOD(DriverFixture, "a wait takes the record that came before it", "[driver]") {
  CUstream first = new_stream(CU_STREAM_NON_BLOCKING);
  CUstream second = new_stream(CU_STREAM_NON_BLOCKING);
  CUevent start = new_event();
  CUevent event = new_event();
  float milliseconds = -1;
  OK(cuEventQuery(event));
  CHECK(cuEventElapsedTime(&milliseconds, start, event) == CUDA_ERROR_INVALID_HANDLE);
  OK(cuEventRecord(start, first));
  Gate gate(first);
  OK(append(1, first));
  OK(cuEventRecord(event, first));
  OK(cuStreamWaitEvent(second, event, 0));
  OK(append(2, second));
  CHECK(cuEventElapsedTime(&milliseconds, start, event) == CUDA_ERROR_NOT_READY);
  OK(cuEventRecord(event, new_stream(CU_STREAM_NON_BLOCKING)));
  OK(cuEventSynchronize(event));
  CHECK(cuStreamQuery(second) == CUDA_ERROR_NOT_READY);
  OK(cuStreamDestroy(second));
  gate.open();
  CHECK(digits() == 12);
  OK(cuEventElapsedTime(&milliseconds, start, event));
  CHECK(milliseconds >= 0);
  CHECK(cuStreamQuery(second) == CUDA_ERROR_INVALID_HANDLE);
}

TEST_CASE_METHOD(DriverFixture, "work that nobody waits for runs, and a callback may not call CUDA", "[driver]") {
  std::promise<CUresult> inside;
  OK(append(1, nullptr));
  const auto call = [](void* result) {
    static_cast<std::promise<CUresult>*>(result)->set_value(cuStreamQuery(nullptr));
  };
  OK(cuLaunchHostFunc(nullptr, call, &inside));
  CHECK(inside.get_future().get() == CUDA_ERROR_NOT_PERMITTED);
  CHECK(digits() == 1);
}

TEST_CASE_METHOD(DriverFixture, "several threads launch and allocate at once", "[driver]") {
  constexpr unsigned kThreads = 4;
  constexpr unsigned kLaunches = 300;
  std::atomic<unsigned> failures = 0;
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (unsigned index = 0; index < kThreads; ++index) {
    threads.emplace_back([&] {
      failures += cuCtxSetCurrent(context);
      for (unsigned launch = 0; launch < kLaunches; ++launch) {
        CUdeviceptr scratch = 0;
        failures += cuMemAllocAsync(&scratch, 64, CU_STREAM_PER_THREAD);
        failures += append(0, CU_STREAM_PER_THREAD);
        failures += cuMemFreeAsync(scratch, CU_STREAM_PER_THREAD);
        if (launch % 7 == 0) failures += cuStreamSynchronize(CU_STREAM_PER_THREAD);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(failures == 0);
  OK(cuModuleGetGlobal(&word, nullptr, module, "launches"));
  CHECK(digits() == 5 + kThreads * kLaunches);
}

TEST_CASE_METHOD(DriverFixture, "a capture across streams replays in its order", "[driver]") {
  CUstream origin = new_stream();
  CUstream side = new_stream();
  CUevent event = new_event();
  CUgraph graph = nullptr;
  OK(cuStreamBeginCapture(origin, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(append(1, origin));
  OK(cuEventRecord(event, origin));
  OK(cuStreamWaitEvent(side, event, 0));
  CUdeviceptr scratch = 0;
  OK(cuMemAllocAsync(&scratch, 4, side));
  OK(append(2, side));
  OK(cuMemcpyDtoDAsync(scratch, word, 4, side));
  OK(cuMemFreeAsync(scratch, side));
  OK(cuEventRecord(event, side));
  OK(cuStreamWaitEvent(origin, event, 0));
  OK(append(3, origin));
  OK(cuStreamEndCapture(origin, &graph));
  CHECK(digits() == 0);

  size_t nodes = 0;
  OK(cuGraphGetNodes(graph, nullptr, &nodes));
  CHECK(nodes == 6);
  CUgraphExec instance = nullptr;
  OK(cuGraphInstantiate(&instance, graph, 0));
  OK(cuGraphDestroy(graph));
  Gate gate(origin);
  OK(cuGraphLaunch(instance, origin));
  OK(cuGraphLaunch(instance, side));
  OK(cuGraphExecDestroy(instance));
  CHECK(cuStreamQuery(side) == CUDA_ERROR_NOT_READY);
  gate.open();
  CHECK(digits() == 123123);
}

TEST_CASE_METHOD(DriverFixture, "what a capture forbids fails, and so does the capture", "[driver]") {
  CUstream stream = new_stream();
  CUevent before = new_event();
  CUevent inside = new_event();
  CUdeviceptr memory = 0;
  OK(cuEventRecord(before, stream));
  const std::vector<std::pair<std::function<CUresult()>, CUresult>> reference{
      {[&] { return cuStreamSynchronize(stream); }, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED},
      {[&] { return cuCtxSynchronize(); }, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED},
      {[&] { return cuMemAlloc(&memory, 4); }, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED},
      {[&] { return append(1, nullptr); }, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT},
      {[&] { return cuStreamWaitEvent(stream, before, 0); }, CUDA_ERROR_STREAM_CAPTURE_ISOLATION},
      {[&] { return cuEventQuery(inside); }, CUDA_ERROR_CAPTURED_EVENT},
  };
  CUgraph graph = nullptr;
  for (const auto& [call, error] : reference) {
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuEventRecord(inside, stream));
    CHECK(call() == error);
    CHECK(append(1, stream) == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    CHECK(cuStreamEndCapture(stream, &graph) == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    CHECK(graph == nullptr);
  }
  CHECK(cuStreamBeginCapture(nullptr, CU_STREAM_CAPTURE_MODE_GLOBAL) == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  CHECK(cuStreamEndCapture(stream, &graph) == CUDA_ERROR_ILLEGAL_STATE);

  CUstream side = new_stream();
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  OK(cuMemAlloc(&memory, 4));
  OK(cuEventRecord(inside, stream));
  OK(cuStreamWaitEvent(side, inside, 0));
  OK(append(1, side));
  CHECK(cuStreamEndCapture(stream, &graph) == CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
  CHECK(digits() == 0);
}

TEST_CASE_METHOD(DriverFixture, "a graph that is built by hand follows its edges and its updates", "[driver]") {
  CUgraph graph = nullptr;
  OK(cuGraphCreate(&graph, 0));
  unsigned char digit = 1;
  std::array<void*, 2> arguments{&digit, &word};
  const CUDA_KERNEL_NODE_PARAMS launch{kernel, 1, 1, 1, 1, 1, 1, 0, arguments.data()};
  CUgraphNode one = nullptr;
  CUgraphNode two = nullptr;
  OK(cuGraphAddKernelNode(&one, graph, nullptr, 0, &launch));
  digit = 2;
  OK(cuGraphAddKernelNode(&two, graph, nullptr, 0, &launch));
  OK(cuGraphAddDependencies(graph, &two, &one, nullptr, 1));
  CUgraphExec instance = nullptr;
  OK(cuGraphInstantiate(&instance, graph, 0));
  OK(cuGraphLaunch(instance, nullptr));
  digit = 7;
  OK(cuGraphExecKernelNodeSetParams(instance, one, &launch));
  OK(cuGraphLaunch(instance, nullptr));
  CUgraphExecUpdateResultInfo outcome{};
  OK(cuGraphExecUpdate(instance, graph, &outcome));
  OK(cuGraphLaunch(instance, nullptr));
  CHECK(digits() == 212721);

  CUgraphNode empty = nullptr;
  OK(cuGraphAddEmptyNode(&empty, graph, &one, 1));
  CHECK(cuGraphExecUpdate(instance, graph, &outcome) == CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
  CHECK(outcome.result == CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED);
  OK(cuGraphAddDependencies(graph, &empty, &two, nullptr, 1));
  CHECK(cuGraphInstantiate(&instance, graph, 0) == CUDA_ERROR_INVALID_VALUE);
}

}  // namespace ptxkit::test
