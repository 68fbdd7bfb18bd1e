// One lookup by a client that has no database, whether files or the network carry its messages.
#pragma once

#include "client/retrieval.hpp"
#include "protocol/terms.hpp"

namespace octopir {

class Lookup {
 public:
  /// Makes fresh queries for the record that `wishes` name in [query].
  Lookup(Terms terms, const Downloader& source, const Settings& wishes);

  /// Goes on from the file that holds secret().
  explicit Lookup(const fs::path& secret_file);

  Lookup(Lookup&&) = delete;

  const Terms& terms() const { return *terms_; }

  /// A message for each server. A lookup that goes on from its secret has none.
  const std::vector<Bytes>& queries() const { return queries_; }

  Secret secret() const;

  /// Takes the replies in any order. One that is damaged, or answers another query, is
  /// Status::bad_reply and changes nothing. So is one that names a server other than `sender`.
  void add_reply(ByteView message, const std::string& origin, std::optional<u64> sender = {});

  /// The servers whose replies have not been added.
  std::vector<u64> missing() const;

  /// The record. It warns of the servers that lied, and fails if the replies do not give a record.
  Bytes decode() &&;

 private:
  std::optional<Terms> terms_;
  std::optional<Lookups> lookups_;
  std::vector<Bytes> queries_;
  std::vector<Digest> seals_;                               ///< of each server's query
  std::vector<std::optional<std::string>> origins_;         ///< of each server's reply
  std::vector<std::vector<std::optional<Reply>>> replies_;  ///< [query][server]
};

/// Settles what to do about servers that failed, with `left` that have not. It warns of each if the
/// scheme can do without them, and otherwise fails.
void bear_failures(std::span<const Error> failures, u64 left, const Profile& profile);

}  // namespace octopir
