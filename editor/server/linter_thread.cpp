#include "server/linter_thread.h"

namespace ptxkit::editor {
namespace {

constexpr std::string_view kPublish = "textDocument/publishDiagnostics";

}  // namespace

LinterThread::~LinterThread() {
  std::unique_lock lock(mutex_);
  is_ending_ = true;
  lock.unlock();
  has_changed_.notify_all();
  thread_.join();
}

void LinterThread::cancel(const std::string& uri) {
  std::erase_if(waiting_, [&](const Job& job) { return job.uri == uri; });
  if (running_ == uri) is_cancelled_ = true;
  published_.erase(uri);
}

void LinterThread::submit(const Workspace& workspace, const std::string& uri) {
  const std::scoped_lock lock(mutex_);
  cancel(uri);
  waiting_.push_back({uri, workspace});
  has_changed_.notify_all();
}

void LinterThread::forget(const std::string& uri) {
  const std::scoped_lock lock(mutex_, publishing_);
  cancel(uri);
  channel_.notify(kPublish, {{"uri", uri}, {"diagnostics", Json::array()}});
}

void LinterThread::wait_until_idle() {
  std::unique_lock lock(mutex_);
  has_changed_.wait(lock, [&] { return waiting_.empty() && !running_; });
}

std::vector<PlacedDiagnostic> LinterThread::findings_of(const std::string& uri) {
  std::unique_lock lock(mutex_);
  has_changed_.wait(lock, [&] { return published_.contains(uri) || (waiting_.empty() && !running_); });
  return published_[uri];
}

void LinterThread::run() {
  for (std::unique_lock lock(mutex_);; has_changed_.notify_all()) {
    has_changed_.wait(lock, [&] { return is_ending_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    const Job job = std::move(waiting_.front());
    waiting_.pop_front();
    running_ = job.uri;
    is_cancelled_ = false;
    lock.unlock();

    const Document& document = job.workspace.document(job.uri);
    std::vector<PlacedDiagnostic> found = lint_document(job.workspace, document, &is_cancelled_);
    Json list = Json::array();
    for (const PlacedDiagnostic& each : found) list.push_back(diagnostic_as_json(job.workspace, document, each));

    // Not under the lock that edits need: a client that is busy writing may not read.
    {
      const std::scoped_lock in_order(publishing_);
      if (!is_cancelled_)
        channel_.notify(kPublish, {{"uri", job.uri}, {"version", document.version}, {"diagnostics", std::move(list)}});
    }
    lock.lock();
    running_.reset();
    if (!is_cancelled_) published_[job.uri] = std::move(found);
  }
}

}  // namespace ptxkit::editor
