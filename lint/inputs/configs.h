#pragma once

#include <map>
#include <mutex>

#include "ptxkit/lint/inputs.h"

namespace ptxkit::lint {

/// The configurations of one run, each read once.
class Configs {
 public:
  /// For any thread. Throws as read_config does.
  std::shared_ptr<const Config> at(const std::filesystem::path& path);

  /// Notes what a file that was linted with `config` made use of.
  void add_use(const Config& config, const Result& result);
  /// For each configuration, its overrides and budgets that had no effect on any file, at their level.
  [[nodiscard]] std::vector<FileResult> unused_tables(const Options& options) const;

 private:
  struct Use {
    std::shared_ptr<const Config> config;
    std::set<std::uint32_t> tables;
    bool is_known = false;
    bool is_partial = false;
  };

  std::mutex mutex_;
  std::map<std::filesystem::path, Use> uses_;
};

}  // namespace ptxkit::lint
