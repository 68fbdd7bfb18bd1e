// Taking a database on its publisher's word.
#pragma once

#include "client/memory.hpp"

namespace octopir {

struct Trust {
  PublicKey signer{};

  /// That the database must be signed under. Without it, a URL keeps the first name seen there.
  std::optional<std::string> name;
};

/// What `signature` says of the database at `origin`. It is Status::bad_reply unless the trusted
/// signer made it, for this database and the expected name, and it is neither expired nor older
/// than the memory.
Statement vet(ByteView signature, const Digest& database, const std::string& origin,
              const Trust& trust, const Memory& memory);

/// The check of the expiry alone.
void require_current(const Statement& statement, const std::string& origin);

}  // namespace octopir
