// What a client keeps between runs, so that no server can take it back to an older version, or over
// to another database of the same publisher. docs/formats/messages.md specifies its bytes.
#pragma once

#include "protocol/signature.hpp"

namespace octopir {

/// It learns only from statements that were trusted.
class Memory {
 public:
  /// The highest under the statement's signer and name, or 0.
  u64 version_of(const Statement& statement) const;
  void note_version(const Statement& statement);

  std::optional<std::string> name_at(const PublicKey& signer, const std::string& url) const;
  void pin_name(const Statement& statement, const std::string& url);

  Bytes bytes() const;

  /// Merges in what bytes() gave, or nothing. The higher version stays, and of two names for one
  /// URL the one pinned later. Other bytes are bad input, which messages call `origin`.
  void add(ByteView bytes, const std::string& origin);

 private:
  using Key = std::pair<PublicKey, std::string>;
  using Pin = std::pair<u64, std::string>;  // how often the name has changed, and the name

  std::map<Key, u64> versions_;  ///< by signer and name
  std::map<Key, Pin> pins_;      ///< by signer and URL
};

}  // namespace octopir
