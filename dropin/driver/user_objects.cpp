// What a program keeps alive for as long as a graph, or a launch of it, may need it.
#include "calls.h"
#include "graphs.h"
#include "table.h"

namespace ptxkit::dropin {
namespace {

struct UserObject {
  CUuserObject handle{};
  Graph::References references;  // The program's own.
};

Table<UserObject, Result::InvalidValue> all_user_objects;

}  // namespace

void create_user_object(CUuserObject* handle, void* data, HostFunction destroy, unsigned count, unsigned flags) {
  constexpr unsigned kNoDestructorSync = 1;
  require(handle != nullptr && count > 0 && flags == kNoDestructorSync);
  const std::shared_ptr<void> object(nullptr, [work = host_work({destroy, data})](void*) { post(work.run); });
  *handle = all_user_objects.add({{}, {object, count}})->handle;
}

void retain_user_object(CUuserObject handle, unsigned count) {
  require(count > 0);
  all_user_objects[handle].references.count += count;
}

void release_user_object(CUuserObject handle, unsigned count) {
  uint64_t& held = all_user_objects[handle].references.count;
  require(count > 0 && count <= held);
  if ((held -= count) == 0) all_user_objects.erase(handle);
}

void retain_for_graph(CUgraph graph, CUuserObject handle, unsigned count, unsigned moves) {
  require(count > 0 && moves <= 1);
  auto& objects = graph_of(graph).user_objects;
  const std::shared_ptr<void> object = all_user_objects[handle].references.object;
  if (moves != 0) release_user_object(handle, count);
  objects[handle] = {object, objects[handle].count + count};
}

void release_for_graph(CUgraph graph, CUuserObject handle, unsigned count) {
  auto& objects = graph_of(graph).user_objects;
  require(objects.contains(handle) && count > 0 && count <= objects[handle].count);
  if ((objects[handle].count -= count) == 0) objects.erase(handle);
}

}  // namespace ptxkit::dropin
