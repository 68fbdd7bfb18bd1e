// Getting ready: the terms, then the directory and the hint. inquiry.cpp has the lookups.
#include "client/session.hpp"

#include <algorithm>
#include <numeric>

#include "protocol/routes.hpp"

namespace octopir {
namespace {

std::vector<u64> all_of(u64 servers) {
  std::vector<u64> numbers(servers);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Of the terms that came, or 0 if none did.
u64 version_in(const Arrival& arrival) try {
  return subject_of(arrival.message, Kind::terms, arrival.origin).message_version;
} catch (const Error&) {
  return 0;
}

}  // namespace

Session::Session(Informant informant, std::vector<std::string> servers, Wishes wishes)
    : informant_(informant), servers_(std::move(servers)), wishes_(std::move(wishes)) {}

Session Session::renewed() const {
  Session next(informant_, servers_, wishes_);
  next.memory_ = memory_;
  next.downloads_ = downloads_;
  return next;
}

bool Session::is_stale() const {
  return since_heard_.seconds() >= static_cast<double>(wishes_.refresh_seconds) ||
         (statement_ && statement_->has_expired());
}

ByteView Session::downloaded(Kind kind) const {
  const auto found = downloads_.find(kind);
  return found == downloads_.end() ? ByteView() : ByteView(*found->second);
}

void Session::recall(ByteView memory, const std::string& origin) { memory_.add(memory, origin); }

Session::Session(const Directory& directory, const Profile& profile, ByteView hint)
    : informant_(Informant::one_server),
      terms_(std::make_unique<Terms>(read_terms(write_terms(directory, profile, {}, {}),
                                                directory.origin(), accepting_weak(Settings())))),
      usable_(all_of(profile.servers)),
      directory_(&directory),
      hint_(hint) {}

const Download* Session::pending(Need need) const {
  const auto lacks = [&](const Download& download) {
    return downloaded(download.kind).empty() &&
           (download.content_bytes > 0 || informant_ == Informant::public_file);
  };
  if (need >= Need::directory && lacks(terms_->directory)) return &terms_->directory;
  if (need >= Need::hint && lacks(terms_->hint)) return &terms_->hint;
  return nullptr;
}

std::optional<Errands> Session::next_errands(Need need) const {
  if (!terms_) {
    // Every release has the first route, where a server with no database of version 1 gives terms
    // of version 2.
    const bool again = !first_terms_.empty();
    Errands errands{.kind = Kind::terms,
                    .route = path_of({again ? 2U : 1U, Kind::terms}),
                    .most_bytes = kMaxTermsBytes};
    for (const u64 server : again ? to_ask_again() : all_of(servers_.size()))
      errands.list.push_back({server});
    return errands;
  }
  if (servers_.empty()) return std::nullopt;
  if (need == Need::lookups) require_affordable(*terms_, wishes_);
  const Download* download = pending(need);
  if (download == nullptr) return std::nullopt;
  require_affordable(*terms_, *download, wishes_);
  return Errands{.kind = download->kind,
                 .route = path_of({terms_->wire.version(), download->kind, terms_->head.digest}),
                 .list = {{usable_[failed_downloads_]}},
                 .most_bytes = download->message_bytes(),
                 .seal = download->seal};
}

std::vector<u64> Session::to_ask_again() const {
  std::vector<u64> servers;
  bool wanted = wishes_.trust.has_value();
  for (u64 server = 0; server < first_terms_.size(); ++server) {
    const u64 version = version_in(first_terms_[server]);
    if (version == 1) servers.push_back(server);
    wanted = wanted || version > 1;
  }
  return wanted && informant_ != Informant::public_file ? servers : std::vector<u64>();
}

void Session::take_terms(std::vector<Arrival> arrivals, const Warn& warn) {
  if (first_terms_.empty()) {
    first_terms_ = std::move(arrivals);
    if (!to_ask_again().empty()) return;
  } else {
    for (u64 i = 0; const u64 server : to_ask_again()) {
      if (Arrival& second = arrivals.at(i++); !second.failure)
        first_terms_[server] = std::move(second);
    }
  }
  const std::vector<Arrival> heard = std::exchange(first_terms_, {});
  const bool from_each = informant_ == Informant::every_server;
  Agreement agreed = from_each ? agree_on_terms(heard, wishes_, memory_, warn)
                               : accept_terms(heard.at(0), wishes_, memory_, warn);
  if (agreed.statement) {
    memory_.note_version(*agreed.statement);
    for (const u64 server : agreed.servers) {
      const std::string& url = heard[server].origin;
      const bool may_pin = wishes_.trust->name || !memory_.name_at(agreed.statement->signer, url);
      if (may_pin && informant_ != Informant::public_file) memory_.pin_name(*agreed.statement, url);
    }
  }
  if (informant_ == Informant::public_file) agreed.terms.wire = agreed.terms.wire.for_files();
  statement_ = std::move(agreed.statement);
  terms_ = std::make_unique<Terms>(std::move(agreed.terms));
  usable_ = from_each ? std::move(agreed.servers) : all_of(terms_->scheme.profile.servers);
  if (terms_->directory.content_bytes == 0) take_content(terms_->directory, {});
  reuse(terms_->directory);
  reuse(terms_->hint);
}

void Session::take(std::vector<Arrival> arrivals, const Warn& warn) {
  since_heard_.lap();
  if (!terms_) return take_terms(std::move(arrivals), warn);
  if (arrivals.at(0).http_status == kGone && restarts_ < kMostRestarts) {
    const u64 restarts = restarts_ + 1;
    *this = renewed();
    restarts_ = restarts;
    return;
  }
  try {
    take_download(*pending(Need::lookups), std::move(arrivals.at(0)));
    failed_downloads_ = 0;
  } catch (const Error& error) {
    if (failed_downloads_ + 1 == std::min(usable_.size(), servers_.size())) throw;
    ++failed_downloads_;  // the next server has its turn
    warn(error.what());
  }
}

void Session::take_download(const Download& download, Arrival arrival) {
  if (arrival.failure) throw Error(*arrival.failure);
  auto message = std::make_shared<const Bytes>(std::move(arrival.message));
  take_content(download, terms_->content_of(download, *message, arrival.origin));
  downloads_[download.kind] = std::move(message);
}

void Session::reuse(const Download& download) {
  const ByteView message = downloaded(download.kind);
  if (message.size() == download.message_bytes() && seal_of(message) == download.seal) {
    take_content(download, message.subspan(kHeaderBytes, download.content_bytes));
  } else {
    downloads_.erase(download.kind);
  }
}

void Session::take_content(const Download& download, ByteView content) {
  if (download.kind == Kind::hint) {
    hint_ = content;
  } else {
    published_ = std::make_unique<PublishedDirectory>(terms_->head, content, terms_->origin);
    directory_ = published_.get();
  }
}

}  // namespace octopir
