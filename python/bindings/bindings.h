// `ptxkit._core`. It is private: the Python files beside it give users their interface.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "ptxkit/ptxkit.h"

namespace ptxkit::python {

namespace nb = nanobind;

void translate_errors();
void bind_sources(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_operations(nb::module_& module);

/// Users' text need not be UTF-8, so it crosses as bytes.
inline nb::bytes bytes_from(std::string_view text) { return nb::bytes(text.data(), text.size()); }
inline std::string text_from(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

inline Stream stream_from(std::uintptr_t handle) { return Stream::borrow(std::bit_cast<void*>(handle)); }

}  // namespace ptxkit::python
