#include "interruptible.h"

#include <future>

#include "ptxkit/emulator/machine.h"

namespace ptxkit::python {
namespace {

constexpr std::chrono::milliseconds kSignalPeriod{20};

bool ends_soon(const std::future<void>& work) {
  const nb::gil_scoped_release released;
  return work.wait_for(kSignalPeriod) == std::future_status::ready;
}

}  // namespace

void run_launch(const Device& device, std::span<const Array> arrays, const std::function<void()>& launch) {
  if (!device.info().is_emulator) {
    const nb::gil_scoped_release released;
    return launch();
  }
  // Python runs its handlers only on the main thread, which this may be. So another does the work.
  std::atomic<bool> stop = false;
  std::future<void> work = std::async(std::launch::async, [&] {
    emulator::stop_launches_on(stop);
    std::vector<Buffer<std::byte>> mapped;
    for (const Array& array : arrays) mapped.push_back(device.map(array.extent()));
    launch();
  });
  while (!ends_soon(work)) {
    if (PyErr_CheckSignals() == 0) continue;
    stop = true;
    while (!ends_soon(work)) continue;
    throw nb::python_error();
  }
  work.get();
}

}  // namespace ptxkit::python
