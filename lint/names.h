// Names that stay the same from one build to the next.
#pragma once

#include <filesystem>
#include <string>

namespace ptxkit::lint {

/// A symbol's demangled name, without the namespace that nvcc makes up for each compilation.
std::string stable_name(std::string_view symbol);

/// The same without template arguments or a return type: what all instances of a template share.
std::string template_name(std::string_view symbol);

/// Where the file that a `.file` directive of `input` names is, or would be. Absolute.
std::filesystem::path locate_source(const std::filesystem::path& name, const std::filesystem::path& input);

/// The way from `folder` to `file` if it lies below, and else its absolute path.
std::filesystem::path path_below(const std::filesystem::path& folder, const std::filesystem::path& file);

}  // namespace ptxkit::lint
