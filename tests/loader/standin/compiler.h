// What the stand-in knows of a module. It shares nothing with ptxkit's parser, so that it can judge it.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace standin {

struct Kernel {
  std::string name;
  std::vector<std::size_t> parameter_bytes;
  int static_shared = 0;
  int dynamic_shared_limit = 0;
  const void* module = nullptr;
};

struct Module {
  bool is_valid = true;
  std::string log;
  std::map<std::string, Kernel> kernels;
  std::map<std::string, std::vector<std::byte>> globals;
};

/// Gives the text to ptxas, where there is one.
Module compile(const std::string& text, int compute_capability);

}  // namespace standin
