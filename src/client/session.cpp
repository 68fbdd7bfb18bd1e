// Getting ready: the terms, then the directory and the hint. inquiry.cpp has the lookups.
#include "client/session.hpp"

#include <numeric>

namespace octopir {
namespace {

std::vector<u64> all_of(u64 servers) {
  std::vector<u64> numbers(servers);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

Session::Session(Informant informant, std::vector<std::string> servers, Wishes wishes)
    : informant_(informant), servers_(std::move(servers)), wishes_(std::move(wishes)) {}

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
    Errands errands{.kind = Kind::terms, .most_bytes = kMaxTermsBytes};
    for (const u64 server : all_of(servers_.size())) errands.list.push_back({server});
    return errands;
  }
  if (servers_.empty()) return std::nullopt;
  if (need == Need::lookups) require_affordable(*terms_, wishes_);
  const Download* download = pending(need);
  if (download == nullptr) return std::nullopt;
  require_affordable(*terms_, *download, wishes_);
  return Errands{.kind = download->kind,
                 .list = {{usable_[failed_downloads_]}},
                 .most_bytes = download->message_bytes(),
                 .seal = download->seal};
}

void Session::take(std::vector<Arrival> arrivals, const Warn& warn) {
  if (!terms_) {
    const bool from_each = informant_ == Informant::every_server;
    Agreement agreed = from_each ? agree_on_terms(arrivals, wishes_, warn)
                                 : Agreement{accept_terms(arrivals.at(0), wishes_)};
    terms_ = std::make_unique<Terms>(std::move(agreed.terms));
    usable_ = from_each ? std::move(agreed.servers) : all_of(terms_->scheme.profile.servers);
    if (terms_->directory.content_bytes == 0) take_directory({});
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
  const ByteView content = terms_->content_of(download, arrival.message, arrival.origin);
  if (download.kind == Kind::hint) {
    hint_ = content;
    hint_message_ = std::move(arrival.message);
  } else {
    take_directory(content);
    directory_message_ = std::move(arrival.message);
  }
}

void Session::take_directory(ByteView body) {
  published_ = std::make_unique<PublishedDirectory>(terms_->head, body, terms_->origin);
  directory_ = published_.get();
}

}  // namespace octopir
