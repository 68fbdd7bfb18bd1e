#include "serve/version.hpp"

#include "serve/host.hpp"

namespace octopir {

HeldVersion make_version(Host& host, u64 serial) {
  host.load();
  Publication publication = host.publish();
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
                .written = std::chrono::system_clock::from_time_t(database.stamp().seconds)});
  });
  return made;
}

HeldVersion Versions::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

HeldVersion Versions::find(const Digest& digest) const {
  for (const HeldVersion& version : all()) {
    if (version->digest == digest) return version;
  }
  return nullptr;
}

std::vector<HeldVersion> Versions::all() const {
  const std::lock_guard lock(mutex_);
  std::vector<HeldVersion> held{current_, previous_};
  std::erase(held, nullptr);
  return held;
}

void Versions::offer(HeldVersion version) {
  const std::lock_guard lock(mutex_);
  if (current_ && current_->digest != version->digest) previous_ = current_;
  current_ = std::move(version);
}

void Versions::withdraw_previous() {
  const std::lock_guard lock(mutex_);
  previous_.reset();
}

}  // namespace octopir
