// `ptxkit dump --format events`: the graph of each kernel, with the agents that run the same events taken together.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/graphviz.h"
#include "analysis/order/inquiry.h"
#include "context.h"

namespace ptxkit::lint {
namespace {

struct Node {
  std::string text;
  EventId event{};  // kNone for accesses.
};

// What one role does, from top to bottom.
struct Column {
  std::string title;
  std::vector<Node> nodes;
};

std::string describe_threads(const ThreadSet& threads) {
  std::vector<std::string> runs;
  for (std::uint32_t first = threads.first(), end = first; first < threads.end(); first = ++end) {
    while (end < kMostThreads && threads[end]) ++end;
    if (end > first) runs.push_back(end == first + 1 ? std::to_string(first) : fmt::format("{}-{}", first, end - 1));
  }
  return fmt::format("thread{} {}", threads.count() == 1 ? "" : "s", fmt::join(runs, ", "));
}

class KernelPicture {
 public:
  explicit KernelPicture(Walk& walk)
      : walk_(walk), inquiry_(walk), graph_(walk, inquiry_.events, inquiry_.agents(), true) {
    std::map<std::pair<std::uint32_t, std::vector<EventId>>, std::size_t> places;
    std::vector<std::pair<AgentId, ThreadSet>> members;
    for (const AgentId id : graph_.agents.all()) {
      const Agent& agent = graph_.agents[id];
      const auto place = places.try_emplace({agent.block, events_of(id)}, members.size()).first;
      if (place->second == members.size()) members.emplace_back(id, ThreadSet());
      ThreadSet& threads = members[place->second].second;
      threads.set_warp(agent.warp, threads.lanes_of(agent.warp) | agent.lanes);
    }
    for (const auto& [agent, threads] : members) roles_.push_back(role_of(agent, threads));
    for (const auto& [from, to] : *graph_.edges) causes_[to].push_back(from);
  }

  [[nodiscard]] std::string title() const {
    const Scenario& scenario = walk_.scenario;
    return fmt::format(
        "{}: {}, {}", demangled(walk_.function.name), describe_launch(walk_, true, scenario.cluster_size() > 1),
        scenario.guess ? fmt::format("with {} for integer parameters", *scenario.guess) : "on every path");
  }

  [[nodiscard]] std::string text() const {
    std::string out = printable(title()) + "\n";
    for (const Column& role : roles_) {
      out += fmt::format("  {}\n", role.title);
      for (const Node& node : role.nodes) {
        const auto causes = causes_.find(node.event);
        out += fmt::format("    {:<6} {}", node.event == kNone ? "" : fmt::format("e{}", std::uint32_t{node.event}),
                           printable(node.text));
        out += causes == causes_.end() ? "\n" : fmt::format("  <- e{}\n", fmt::join(causes->second, ", e"));
      }
    }
    return out;
  }

  [[nodiscard]] std::string graphviz(std::size_t kernel) const {
    std::string out =
        fmt::format("  subgraph cluster_{} {{\n    label=\"{}\";\n", kernel, escaped_for_graphviz(title()));
    std::multimap<std::uint32_t, std::string> names;
    for (std::size_t role = 0; role < roles_.size(); ++role) {
      out += fmt::format("    subgraph cluster_{}_{} {{\n      label=\"{}\";\n", kernel, role, roles_[role].title);
      for (std::size_t at = 0; at < roles_[role].nodes.size(); ++at) {
        const Node& node = roles_[role].nodes[at];
        const std::string name = fmt::format("k{}r{}n{}", kernel, role, at);
        out += fmt::format("      {} [label=\"{}\"{}];\n", name, escaped_for_graphviz(node.text),
                           node.event == kNone ? ", shape=plain" : "");
        if (at > 0) out += fmt::format("      k{}r{}n{} -> {} [weight=8];\n", kernel, role, at - 1, name);
        if (node.event != kNone) names.emplace(node.event, name);
      }
      out += "    }\n";
    }
    for (const auto& [event, name] : names) {
      const auto causes = causes_.find(EventId(event));
      if (causes == causes_.end()) continue;
      for (const std::uint32_t cause : causes->second) {
        if (const auto from = names.find(cause); from != names.end())
          out += fmt::format("    {} -> {} [color=blue];\n", from->second, name);
      }
    }
    return out + "  }\n";
  }

 private:
  [[nodiscard]] bool runs(AgentId agent, StepId step) const {
    return walk_.block_at(step) == graph_.agents[agent].block &&
           graph_.agents[agent].is_among(walk_.threads_at(step)) && step <= graph_.lines[agent].last_step;
  }

  [[nodiscard]] std::vector<EventId> events_of(AgentId agent) const {
    std::vector<EventId> events;
    for (EventId id{0}; id < graph_.events.list.size(); ++id) {
      const Event& event = graph_.events.list[id];
      if (walk_.steps[event.step].is_instruction() && runs(agent, event.step)) events.push_back(id);
    }
    return events;
  }

  [[nodiscard]] std::string name_of(VariableId variable, std::int64_t offset, std::uint32_t own_block) const {
    const std::int64_t block = walk_.scenario.guess ? block_named_by(offset) : -1;
    return fmt::format("{}{}+{}", block < 0 || block == own_block ? "" : fmt::format("block {}'s ", block),
                       demangled(walk_.module.name_of(walk_.module.variables[variable])),
                       offset - (block + 1) * (1 << kBlockShift));
  }

  [[nodiscard]] std::string describe(const Event& event, const Agent& agent) const {
    const isa::Instruction& instruction = walk_.instruction_at(event.step);
    const auto number = [&](const Value& value) {
      return value.is_known() ? std::to_string(walk_.offset_for(value, agent.first_thread())) : "?";
    };
    std::string text = fmt::format(
        "line {}: {}", walk_.module.tree->source->written_line_of(walk_.module.syntax_of(instruction).span.begin),
        instruction.signature->mnemonic);
    if (event.collective != nullptr && event.collective->barrier) {
      text += " " + number(*event.collective->barrier);
      if (event.collective->members) text += ", count " + number(*event.collective->members);
    }
    if (event.signal == nullptr) return text;
    const Signal& signal = *event.signal;
    if (signal.address.variable != kNone && signal.address.dependence == ThreadDependence::Tabulated)
      text +=
          " " + name_of(signal.address.variable, walk_.offset_for(signal.address, agent.first_thread()), agent.block);
    if (instruction.signature->has(isa::Role::Count)) text += ", count " + number(signal.count);
    if (signal.bytes != Value{}) text += fmt::format(", {} bytes", number(signal.bytes));
    if (instruction.op == isa::Op::MbarrierWaitParity) text += ", parity " + number(signal.parity);
    return text;
  }

  // One node for each array that is read, and each that is written, between two events.
  void add_accesses(std::vector<Node>& nodes, AgentId agent, const ThreadSet& threads, StepId first, StepId end) {
    std::map<std::tuple<VariableId, bool, bool>, std::pair<std::int64_t, std::int64_t>> ranges;
    for (auto access = std::ranges::lower_bound(walk_.accesses, first, {}, &MemoryAccess::step);
         access != walk_.accesses.end() && access->step < end; ++access) {
      if (!inquiry_.is_in_shared(*access) || walk_.block_at(access->step) != graph_.agents[agent].block ||
          !graph_.reaches({agent, access->step}))
        continue;
      const bool is_known = access->address.symbol == 0 && access->address.dependence == ThreadDependence::Tabulated;
      (walk_.threads_at(access->step) & threads).for_each_below(walk_.threads.count, [&](std::uint32_t thread) {
        auto& [least, most] =
            ranges.try_emplace({access->address.variable, writes(access->mode), is_known}, INT32_MAX, INT32_MIN)
                .first->second;
        const auto offset = static_cast<std::int32_t>(walk_.offset_for(access->address, thread));
        least = std::min<std::int64_t>(least, offset);
        most = std::max(most, std::int64_t{offset} + access->bytes);
      });
    }
    for (const auto& [use, range] : ranges) {
      const auto& [variable, is_write, is_known] = use;
      nodes.push_back({fmt::format(
          "{} {}", is_write ? "writes" : "reads",
          is_known ? fmt::format("{} bytes from {}", range.second - range.first,
                                 name_of(variable, range.first, graph_.agents[agent].block))
                   : "somewhere in " + demangled(walk_.module.name_of(walk_.module.variables[variable])))});
    }
  }

  Column role_of(AgentId id, const ThreadSet& threads) {
    const Agent& agent = graph_.agents[id];
    Column role{describe_threads(threads) + (walk_.scenario.blocks > 1 ? fmt::format(" of block {}", agent.block) : ""),
                {}};
    StepId shown{0};
    for (const EventId event : events_of(id)) {
      const StepId step = graph_.events.list[event].step;
      add_accesses(role.nodes, id, threads, std::exchange(shown, step), step);
      role.nodes.push_back({describe(graph_.events.list[event], agent), event});
    }
    add_accesses(role.nodes, id, threads, shown, StepId());
    const Graph::Fate fate = graph_.lines[id].fate;
    role.nodes.push_back({fate == Graph::Fate::Exited ? "exits"
                          : fate == Graph::Fate::Lost || graph_.first_lost != kNone || graph_.has_run_out
                              ? "is not followed from here"
                              : "waits for ever"});
    return role;
  }

  Walk& walk_;
  Inquiry inquiry_;
  Graph graph_;
  std::vector<Column> roles_;
  std::map<EventId, std::vector<std::uint32_t>> causes_;
};

}  // namespace

std::string describe_events(const isa::Module& module, const Options& options, EventFormat format) {
  std::vector<Diagnostic> ignored;
  LevelMap levels(module, options, ignored);
  ModuleContext context(module, levels, options, {}, ignored);
  std::string out;
  for (const isa::Function& kernel : module.functions) {
    if (!kernel.is_entry || !kernel.is_defined) continue;
    const KnownLaunch launch = context.launch_of(kernel);
    Outlines outlines(module, context.callee_effects);
    Cutoffs cutoffs;
    Walk every_path(outlines, kernel, undirected(launch), cutoffs);
    Walk walk(outlines, kernel, plainest_scenario(outlines, every_path, launch), cutoffs);
    const KernelPicture picture(walk);
    out += format == EventFormat::Text ? picture.text() : picture.graphviz(id_of(module, kernel));
  }
  return format == EventFormat::Text ? out
                                     : "digraph events {\n  node [shape=box, fontname=monospace];\n" + out + "}\n";
}

}  // namespace ptxkit::lint
