#include "net/servers.hpp"

namespace octopir {

Servers::Servers(std::span<const std::string> urls, const RemoteOptions& options, Wishes wishes)
    : model_(urls, options),
      session_(
          std::make_shared<Session>(Informant::every_server, model_.names(), std::move(wishes))) {}

std::shared_ptr<const Session> Servers::ready_after(const Session* outdated, Remote& remote) {
  const u64 failures_before = failures_;
  const std::lock_guard lock(mutex_);
  if (is_ready_ && session_.get() != outdated && !session_->is_stale()) return session_;
  // Threads that waited for a try share its failure, or each in turn would wait for a dead server.
  if (failures_ != failures_before) std::rethrow_exception(failure_);
  // Even if it fails to get ready, it keeps what it has learnt of versions.
  const auto next = std::make_shared<Session>(session_->renewed());
  session_ = next;
  is_ready_ = false;
  try {
    remote.prepare(*next, Need::lookups);
  } catch (const Error&) {
    failure_ = std::current_exception();
    ++failures_;
    throw;
  }
  is_ready_ = true;
  return session_;
}

std::shared_ptr<const Session> Servers::ready(const Warn& on_warning) {
  Remote remote = model_.another(on_warning);
  return ready_after(nullptr, remote);
}

Servers::Answered Servers::look_up(std::span<const Target> targets, const Warn& on_warning) {
  Remote remote = model_.another(on_warning);
  std::shared_ptr<const Session> session;
  for (u64 attempt = 0;; ++attempt) {
    session = ready_after(session.get(), remote);
    const Inquiry inquiry = session->ask(targets, on_warning);
    std::vector<Arrival> arrivals = remote.ask(inquiry);
    if (session->must_start_again(arrivals, attempt)) continue;
    if (Session::is_disowned(arrivals)) {
      const std::lock_guard lock(mutex_);
      if (session_ == session) is_ready_ = false;
    }
    return {session->finish(inquiry, std::move(arrivals), on_warning), session};
  }
}

}  // namespace octopir
