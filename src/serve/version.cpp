#include "serve/version.hpp"

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "protocol/signature.hpp"
#include "serve/host.hpp"

namespace octopir {
namespace {

constexpr u64 kMostRemembered = 1024;

u64 expiry_of(const DatabaseFile& database) {
  if (database.signature().empty()) return 0;
  const Statement statement = read_signature(database.signature(), database.origin());
  if (statement.has_expired()) {
    warn(
        fmt::format("the signature of {} expired at {}, so clients that check it refuse the data; "
                    "renew it with octopir sign",
                    database.origin(), utc_time(statement.expires)));
  }
  return statement.expires;
}

}  // namespace

HeldVersion make_version(Host& host, u64 serial) {
  Publication publication = host.publish();  // first, so that a hint's memory is counted
  host.load();
  HeldVersion made;
  host.ranks().on_leader([&] {
    const DatabaseFile& database = host.database();
    made = std::make_shared<const Version>(
        Version{.serial = serial,
                .digest = database.digest(),
                .number = database.header().version,
                .profile = host.profile(),
                .wire = host.wire(),
                .publication = std::make_shared<const Publication>(std::move(publication)),
                .written = std::chrono::system_clock::from_time_t(database.stamp().seconds),
                .expires = expiry_of(database)});
  });
  return made;
}

HeldVersion Versions::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

std::vector<HeldVersion> Versions::all() const {
  const std::lock_guard lock(mutex_);
  std::vector<HeldVersion> held{current_, previous_};
  std::erase(held, nullptr);
  return held;
}

void Versions::offer(HeldVersion version) {
  const std::lock_guard lock(mutex_);
  if (current_ && current_->digest != version->digest) {
    withdraw_locked();
    previous_ = current_;
  }
  current_ = std::move(version);
  std::erase(gone_, current_->digest);
  longest_query_bytes_ = std::max(longest_query_bytes_, current_->wire.query_message_bytes());
}

void Versions::withdraw_previous() {
  const std::lock_guard lock(mutex_);
  withdraw_locked();
}

void Versions::withdraw_locked() {
  if (previous_) gone_.push_back(std::exchange(previous_, nullptr)->digest);
  if (gone_.size() > kMostRemembered) gone_.pop_front();
}

bool Versions::has_gone(const Digest& digest) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::find(gone_, digest) != gone_.end();
}

u64 Versions::longest_query_bytes() const {
  const std::lock_guard lock(mutex_);
  return longest_query_bytes_;
}

}  // namespace octopir
