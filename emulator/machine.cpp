#include "ptxkit/emulator/machine.h"

#include <fmt/format.h>

#include <cstring>

#include "instructions/draft.h"
#include "ptxkit/support/text.h"
#include "run/grid.h"

namespace ptxkit::emulator {
namespace {

Counters counters_of(const Program& program, const LaunchShape& shape, const std::vector<Counts>& counts,
                     const std::map<u64, Counts>& buffers = {}) {
  const isa::Module& module = *program.module;
  Counters counters{.kernel = std::string(module.functions[program.kernel].name),
                    .block_threads = shape.block[0] * shape.block[1] * shape.block[2],
                    .dynamic_shared_bytes = shape.shared_bytes,
                    .buffers = buffers};
  std::map<u32, Counts> by_instruction;
  for (std::size_t step = 0; step < counts.size(); ++step)
    by_instruction[program.steps[step].instruction] += counts[step];
  std::map<std::pair<u64, u32>, std::size_t> rows;  // By the chain of uses, and the line.
  for (const auto& [instruction, sum] : by_instruction) {
    if (sum.warp_instructions == 0) continue;
    const Span span = module.syntax_of(module.instructions[instruction]).span;
    const SourceFile& source = *module.tree->source;
    const auto [row, is_new] =
        rows.try_emplace({source.origin_of(span.begin) >> 32, source.written_line_of(span.begin)}, rows.size());
    if (is_new) {
      Place place = source.place(span);
      counters.lines.push_back(
          {place.line, std::string(source.text(span)), {}, std::move(place.file), std::move(place.uses)});
    }
    counters.lines[row->second].counts += sum;
    counters.total += sum;
  }
  return counters;
}

// What cooperative groups find through %envreg1 and %envreg2: its own size, and the count of the grid's barrier.
constexpr u64 kWorkspaceBytes = 8;

}  // namespace

struct Machine::State {
  CpuOptions options;
  std::optional<Survey> survey;
  GlobalMemory memory{options.sanitize};
  Heap heap{memory};
  GlobalShadow shadow{};
  DriverSettings settings{};
  u64 launches = 0;
  std::mutex turn{};

  u8* host_bytes(u64 address, std::size_t size) const {
    const Region region = memory.near(address);
    if (!region.holds(address, size))
      throw Error(fmt::format("{} at {:#x} are not within one allocation", counted(size, "byte"), address));
    return region.data + (address - region.begin);
  }
};

Machine::Machine(CpuOptions options, std::optional<Survey> survey)
    : state_(new State{std::move(options), std::move(survey)}) {
  if (state_->survey) state_->options.on_counters = [](const Counters&) {};
}

Machine::~Machine() = default;

u64 Machine::allocate(std::size_t bytes) {
  const std::scoped_lock lock(state_->turn);
  return state_->memory.allocate(bytes);
}

void Machine::release(u64 address) {
  const std::scoped_lock lock(state_->turn);
  state_->memory.release(address);
}

void Machine::configure(const DriverSettings& settings) {
  const std::scoped_lock lock(state_->turn);
  state_->settings = settings;
}

void Machine::map(std::span<std::byte> host) {
  const std::scoped_lock lock(state_->turn);
  state_->memory.host.add(reinterpret_cast<u8*>(host.data()), host.size());
}

void Machine::unmap(std::span<std::byte> host) {
  const std::scoped_lock lock(state_->turn);
  state_->memory.host.remove(reinterpret_cast<u8*>(host.data()), host.size());
}

void Machine::write(u64 address, std::span<const std::byte> source) {
  if (source.empty()) return;
  const std::scoped_lock lock(state_->turn);
  std::memmove(state_->host_bytes(address, source.size()), source.data(), source.size());
  state_->memory.mark_written(address, source.size());
}

void Machine::read(u64 address, std::span<std::byte> destination) {
  if (destination.empty()) return;
  const std::scoped_lock lock(state_->turn);
  std::memmove(destination.data(), state_->host_bytes(address, destination.size()), destination.size());
}

void Machine::copy(u64 to, u64 from, std::size_t bytes) {
  const std::scoped_lock lock(state_->turn);
  std::memmove(state_->host_bytes(to, bytes), state_->host_bytes(from, bytes), bytes);
  state_->memory.mark_written(to, bytes);
}

std::shared_ptr<Image> Machine::load(const isa::Module& module, const isa::Function* only) {
  std::unique_lock lock(state_->turn);
  auto* const image = new Image(module, state_->memory, only);
  lock.unlock();
  return {image, [this](const Image* loaded) {
            const std::scoped_lock unloading(state_->turn);
            delete loaded;
          }};
}

u64 Machine::address_of(const Image& image, const isa::Variable& variable) {
  return image.host_address_of(VariableId(&variable - image.module.variables.data()));
}

namespace {
thread_local const std::atomic<bool>* stop_flag = nullptr;
}

void stop_launches_on(const std::atomic<bool>& flag) { stop_flag = &flag; }

void Machine::launch(Image& image, const isa::Function& kernel, const LaunchShape& shape,
                     std::span<const void* const> arguments) {
  const CpuOptions& options = state_->options;
  std::unique_lock lock(state_->turn);
  const FunctionId id = id_of(image.module, kernel);
  if (!image.programs.contains(id)) image.programs.emplace(id, build_program(image, options, id));
  const Program& program = image.programs.at(id);

  Launch launch{program,           image,        options, state_->settings,
                state_->memory,    state_->heap, shape,   Segment(kParamWindow, program.parameters),
                ++state_->launches};
  launch.stop = stop_flag;
  std::vector<u8> parameter_bytes(launch.parameters.size());
  launch.parameters.data = parameter_bytes.data();
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Placement& parameter = program.parameters[index];
    std::copy_n(static_cast<const u8*>(arguments[index]), parameter.end - parameter.begin,
                parameter_bytes.data() + (parameter.begin - kParamWindow));
  }
  if (shape.is_cooperative) launch.workspace = state_->memory.allocate(kWorkspaceBytes, GlobalMemory::Contents::Zeros);
  const std::optional<Survey>& survey = state_->survey;
  const u64 clusters = volume(launch.clusters);
  if (survey) launch.stride = (clusters - 1) / survey->most_clusters + 1;
  const GridResult result = run_grid(launch, state_->shadow);
  if (shape.is_cooperative) state_->memory.release(launch.workspace);
  state_->heap.sweep();
  lock.unlock();

  if (!result.output.empty()) options.print ? options.print(result.output) : fmt::print("{}", result.output);
  if (result.fault) std::rethrow_exception(result.fault);
  if (!options.on_counters) return;
  const Counters counters = counters_of(program, shape, result.counts, result.buffer_counts);
  options.on_counters(counters);
  if (survey) {
    survey->on_sample({counters, counters_of(program, shape, result.leader_counts), clusters,
                       (clusters - 1) / launch.stride + 1, volume(launch.cluster)});
  }
}

}  // namespace ptxkit::emulator
