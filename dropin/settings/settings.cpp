#include "ptxkit/dropin/settings.h"

#include <cstdlib>
#include <nlohmann/json.hpp>

namespace ptxkit {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CpuOptions, sanitize, approximations, max_steps, threads, gpu)

namespace dropin {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, cpu, multiprocessors, reports_leaks, verdict_file)

std::string Settings::text() const { return nlohmann::json(*this).dump(); }

Settings Settings::from_environment() {
  const char* text = std::getenv(kVariable);
  return text == nullptr ? Settings{} : nlohmann::json::parse(text).get<Settings>();
}

}  // namespace dropin
}  // namespace ptxkit
