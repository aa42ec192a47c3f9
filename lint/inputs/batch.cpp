// Linting many files and binaries at once.
#include <fmt/format.h>

#include <algorithm>

#include "inputs/build.h"
#include "inputs/configs.h"
#include "ptxkit/binaries/binary.h"
#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/lint/inputs.h"
#include "ptxkit/support/text.h"
#include "ptxkit/support/workers.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;

// A .ptx file, a module of a binary, or an outcome that is known already.
struct Job {
  FileResult outcome;
  std::optional<Options> options;
  std::shared_ptr<const binaries::Binary> binary;
  const binaries::Module* module = nullptr;
  bool reads_stdin = false;
};

// Turns what `work` throws into the outcome.
template <typename Work>
void attempt_for(FileResult& outcome, const Work& work) {
  const auto exceed = [&](const LimitExceeded& limit) {
    outcome.result.diagnostics = {
        {.rule = std::string(kLimitExceeded), .message = limit.reason(), .file = outcome.file}};
  };
  try {
    work();
  } catch (const LimitExceeded& limit) {
    exceed(limit);
  } catch (const Error& error) {
    outcome.result.diagnostics = error.diagnostics();
    if (error.diagnostics().empty()) outcome.problem = error.what();
  } catch (const std::bad_alloc&) {
    exceed(LimitExceeded::out_of_memory());
  } catch (const std::exception& error) {
    outcome.problem = fmt::format("cannot lint {}: {}", outcome.file.string(), error.what());
  }
}

// A binary has modules for several GPUs, so each is checked only for those that it can run on.
std::vector<Job> jobs_in_binary(const fs::path& path, const Options& options) {
  const auto binary = std::make_shared<const binaries::Binary>(path);
  const std::vector<const binaries::Module*> modules = binary->distinct_modules();
  const auto runs_on = [](const binaries::Module* module, isa::Target gpu) {
    const std::optional<isa::Target> target = isa::Target::parse_newer(module->arch);
    return !target || target->runs_on(gpu);
  };
  std::vector<Job> jobs;
  for (const isa::Target gpu : options.gpus) {
    if (std::ranges::none_of(modules, [&](const binaries::Module* module) { return runs_on(module, gpu); }))
      jobs.push_back({{.problem = fmt::format("{} holds no PTX that runs on {}", path.string(), gpu.name())}});
  }
  for (const binaries::Module* module : modules) {
    Job job{{.file = path, .kind = FileResult::Kind::Module}, options, binary, module};
    std::erase_if(job.options->gpus, [&](isa::Target gpu) { return !runs_on(module, gpu); });
    if (options.gpus.empty() || !job.options->gpus.empty()) jobs.push_back(std::move(job));
  }
  jobs.front().outcome.remarks = binary->remarks();
  return jobs;
}

std::vector<Job> jobs_for(const fs::path& given, Options options, std::optional<fs::path> config, Configs& configs) {
  const bool is_renamed = given == "-" && !options.stdin_name.empty();
  const fs::path path = is_renamed ? options.stdin_name : given;
  std::vector<Job> jobs{{.outcome = {.file = path}, .reads_stdin = is_renamed}};
  attempt_for(jobs.front().outcome, [&] {
    if (path.extension() == ".cu" || path.extension() == ".cuh")
      throw Error(
          fmt::format("{} is CUDA source; compile it with nvcc -lineinfo -c, and lint the object", path.string()));
    const bool holds_modules = !is_renamed && binaries::is_binary(path);
    if (!config) config = find_config(path);
    // Build folders often lie outside the project.
    if (!config && holds_modules) config = find_config(path.filename());
    if (config) options.config = configs.at(*config);
    if (holds_modules) {
      jobs = jobs_in_binary(path, options);
    } else if (path != "-" && options.config->covers(options.config->excludes, path)) {
      jobs.front().outcome.kind = FileResult::Kind::Excluded;
    } else {
      jobs.front().options = std::move(options);
    }
  });
  return jobs;
}

void lint_into(FileResult& outcome, const CheckedFile& file, const Options& options) {
  outcome.result = lint(file, options);
  for (const isa::Function& function : file.module.functions) {
    if (function.is_defined) outcome.functions.emplace_back(function.name);
  }
}

void lint_packed(FileResult& outcome, const binaries::Binary& binary, const binaries::Module& module, Options options) {
  options.build = build_from(module.ptxas_options);
  // The driver would not expand it.
  CheckedFile file(preprocessor::Expanded{SourceFile(outcome.file.string(), binary.text_of(module))}, options.gpus);
  // As for ptxas, a kernel's own bounds go before -maxrregcount.
  for (isa::Function& function : file.module.functions) {
    isa::LaunchBounds& bounds = function.bounds;
    if (!bounds.max_registers && !bounds.max_block && !bounds.required_block)
      bounds.max_registers = options.build.max_registers;
  }
  lint_into(outcome, file, options);
  for (Diagnostic& diagnostic : outcome.result.diagnostics) diagnostic.module = module.name;
}

FileResult run_job(Job job) {
  FileResult& outcome = job.outcome;
  if (!job.options) return std::move(outcome);
  attempt_for(outcome, [&] {
    if (job.module != nullptr) return lint_packed(outcome, *job.binary, *job.module, *job.options);
    SourceFile source = job.reads_stdin ? SourceFile(outcome.file, read_file("-")) : SourceFile::read(outcome.file);
    lint_into(outcome, CheckedFile(std::move(source), job.options->gpus), *job.options);
  });
  return std::move(outcome);
}

}  // namespace

void lint_files(std::span<const fs::path> files, const Options& options, const std::optional<fs::path>& config,
                unsigned jobs, const std::function<void(FileResult)>& deliver) {
  Configs configs;
  std::vector<Job> all;
  for_each_in_order(
      files.size(), jobs, [&](std::size_t at) { return jobs_for(files[at], options, config, configs); },
      [&](std::vector<Job> some) { std::ranges::move(some, std::back_inserter(all)); });
  std::vector<std::shared_ptr<const Config>> config_of;
  for (Job& job : all) {
    job.outcome.total = all.size();
    if (job.options) job.options->jobs = (jobs + all.size() - 1) / all.size();
    config_of.push_back(job.options ? job.options->config : nullptr);
  }
  auto next_config = config_of.begin();
  for_each_in_order(
      all.size(), jobs, [&](std::size_t at) { return run_job(std::move(all[at])); },
      [&](FileResult outcome) {
        if (const auto& used = *next_config++) configs.add_use(*used, outcome.result);
        deliver(std::move(outcome));
      });
  for (FileResult& outcome : configs.unused_tables(options)) deliver(std::move(outcome));
}

}  // namespace ptxkit::lint
