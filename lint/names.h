// Names that stay the same from one build to the next.
#pragma once

#include <filesystem>
#include <string>

namespace ptxkit::lint {

/// A symbol's demangled name, without what changes from build to build. Baselines store it.
std::string stable_name(std::string_view symbol);

/// Likewise its parameters, such as "(float*, int)", or nothing if the symbol does not give them.
std::string stable_parameters(std::string_view symbol);

bool is_template_instance(std::string_view symbol);

/// Whether `double`, or a type that is made of it, is among its template arguments.
bool is_instance_for_double(std::string_view symbol);

/// Whether it is one of the toolkit's templates, given no type or functor of the user's.
bool is_wholly_of_toolkit(std::string_view symbol);

/// The stable name without template arguments or a return type: what all instances of a template share.
std::string template_name(std::string_view symbol);

/// The `sm_80` of `k.cu@sm_80`.
std::string_view gpu_of_module(std::string_view module);

/// Where the file that a `.file` directive of `input` names is, or would be. Absolute.
std::filesystem::path locate_source(const std::filesystem::path& name, const std::filesystem::path& input);

/// The way from `folder` to `file` if it lies below, and else its absolute path.
std::filesystem::path path_below(const std::filesystem::path& folder, const std::filesystem::path& file);

}  // namespace ptxkit::lint
