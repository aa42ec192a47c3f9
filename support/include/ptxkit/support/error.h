#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace ptxkit {

struct Diagnostic;

/// The base of everything that ptxkit throws. `what()` includes the rendered diagnostics.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : std::runtime_error(message) {}

  // These two are defined beside Diagnostic.
  explicit Error(const std::string& message, std::vector<Diagnostic> diagnostics);
  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const;

 private:
  std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;
};

}  // namespace ptxkit
