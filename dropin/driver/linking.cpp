// The result of a link is PTX, which loading takes as it would a cubin.
#include "calls.h"
#include "images.h"
#include "ptxkit/loader/internals.h"
#include "reports.h"
#include "table.h"

namespace ptxkit::dropin {
namespace {

struct Link {
  CUlinkState handle{};
  JitLog log;
  std::vector<LinkInput> inputs;
  std::string result;
};

Table<Link> all_links;

}  // namespace

void create_link(unsigned count, int* options, void** values, CUlinkState* link) {
  require(link != nullptr);
  *link = all_links.add({.log = {count, options, values}})->handle;
}

void add_to_link(CUlinkState handle, JitInput kind, const void* data, size_t bytes, const char* name, unsigned, int*,
                 void**) {
  Link& link = all_links[handle];
  require(data != nullptr && bytes > 0);
  if (kind > JitInput::Fatbin)
    refuse(Result::NotSupported, "linking objects, libraries or LTO-IR is not supported on the emulator");
  for (LinkInput& input : ptx_in({static_cast<const char*>(data), bytes}, name != nullptr ? name : "<input>"))
    link.inputs.push_back(std::move(input));
}

void add_file_to_link(CUlinkState link, JitInput kind, const char* path, unsigned count, int* options, void** values) {
  const std::string contents = contents_of(path);
  add_to_link(link, kind, contents.data(), contents.size(), path, count, options, values);
}

void complete_link(CUlinkState handle, const void** image, size_t* bytes) {
  Link& link = all_links[handle];
  require(image != nullptr && !link.inputs.empty());
  link.log.run([&] { link.result = verified(link.inputs).text(); });
  *image = link.result.c_str();
  set_if_asked(bytes, link.result.size() + 1);
}

void destroy_link(CUlinkState link) { all_links.erase(link); }

}  // namespace ptxkit::dropin
