#include "client/session.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "protocol/parameters.hpp"

namespace octopir {
namespace {

constexpr u64 kMaxSecretBytes = kGiB;

Secret as_secret(Bytes bytes) {
  Secret secret(bytes.size());
  std::ranges::copy(bytes, secret.reveal().begin());
  wipe(bytes);
  return secret;
}

}  // namespace

Lookup::Lookup(Terms terms, const Downloader& source, const Settings& wishes)
    : terms_(std::move(terms)) {
  terms_->require_affordable(wishes);
  warn_if_weak(terms_->scheme.profile);
  const PublishedDirectory directory = terms_->open_directory(source(*terms_, terms_->directory));
  const Bytes hint = source(*terms_, terms_->hint);
  lookups_.emplace(terms_->scheme, directory, targets_in(wishes, directory));
  for (const std::vector<Query>& queries : lookups_->make_queries({content_of(hint)})) {
    queries_.push_back(terms_->wire.write_query(queries_.size(), queries));
    seals_.push_back(seal_of(queries_.back()));
  }
  origins_.resize(seals_.size());
}

Lookup::Lookup(const fs::path& secret_file) {
  const Secret secret = as_secret(read_only_message(secret_file, Kind::secret, kMaxSecretBytes));
  Opened opened(secret.reveal(), Kind::secret, secret_file.string());
  terms_ = read_terms(opened.sized(), opened.origin(), accepting_weak(Settings()));
  opened.require(terms_->wire.subject());
  warn_if_weak(terms_->scheme.profile);
  while (seals_.size() < terms_->scheme.profile.servers) seals_.push_back(opened.digest());
  lookups_.emplace(terms_->scheme, terms_->head.shape(), opened.sized(), opened.origin());
  opened.finish();
  origins_.resize(seals_.size());
}

Secret Lookup::secret() const {
  const Secret saved = lookups_->save();
  std::vector<MessageField> fields{Sized{terms_->message}};
  for (const Digest& query : seals_) fields.emplace_back(ByteView(query));
  fields.emplace_back(Sized{saved.reveal()});
  return as_secret(seal(Kind::secret, terms_->wire.subject(), fields));
}

void Lookup::add_reply(ByteView message, const std::string& origin, std::optional<u64> sender) {
  Wire::Delivery delivery = terms_->wire.read_reply(message, origin);
  const u64 server = delivery.server;
  if (sender.value_or(server) != server) {
    fail(Status::bad_reply, "{}: it replies as server {}, but is server {}", origin, server,
         *sender);
  }
  if (delivery.query_seal != seals_[server]) {
    fail(Status::bad_reply, "{}: the reply to another query; it must answer this lookup's query.{}",
         origin, server);
  }
  if (origins_[server]) {
    fail(Status::bad_input, "{} and {} are both replies to query.{}; give each server's once",
         *origins_[server], origin, server);
  }
  origins_[server] = origin;
  replies_.resize(delivery.replies.size(), std::vector<std::optional<Reply>>(seals_.size()));
  for (u64 q = 0; q < replies_.size(); ++q) replies_[q][server] = std::move(delivery.replies[q]);
}

std::vector<u64> Lookup::missing() const {
  std::vector<u64> servers;
  for (u64 server = 0; server < origins_.size(); ++server) {
    if (!origins_[server]) servers.push_back(server);
  }
  return servers;
}

Bytes Lookup::decode() && {
  const Profile& profile = terms_->scheme.profile;
  if (!missing().empty() && profile.servers - missing().size() == profile.replies_needed) {
    warn("with no reply to spare, a server that lies could go unnoticed");
  }
  lookups_->decode(replies_);
  for (const u64 server : lookups_->suspects()) {
    warn(fmt::format("{}: a wrong reply from server {}, which was left out", *origins_[server],
                     server));
  }
  const std::string name = lookups_->targets().front().name();
  Fetched fetched = std::move(std::move(*lookups_).results().front());
  if (!fetched.problem.empty()) fail(Status::bad_reply, "{}: {}", name, fetched.problem);
  if (!fetched.found) fail(Status::not_found, "{} is not in the database", name);
  return std::move(fetched.record);
}

void bear_failures(std::span<const Error> failures, u64 left, const Profile& profile) {
  if (failures.empty()) return;
  const bool fatal = left < profile.replies_needed;
  for (const Error& failure : failures.subspan(fatal ? 1 : 0)) warn(failure.what());
  if (!fatal) return;
  if (profile.replies_needed == profile.servers) throw Error(failures.front());
  fail(failures.front().status(), "{} of {} servers can be used, and {} needs {}: {}", left,
       profile.servers, profile.name, profile.replies_needed, failures.front().what());
}

}  // namespace octopir
