// A publisher's word for one version of a database. docs/formats/messages.md specifies the bytes.
#pragma once

#include "base/private_key.hpp"
#include "protocol/envelope.hpp"

namespace octopir {

inline constexpr u64 kMaxSignedNameBytes = 255;
inline constexpr u64 kDaySeconds = u64{24} * 60 * 60;
inline constexpr u64 kDefaultLifetime = 30 * kDaySeconds;

/// What is signed. Times are in seconds since 1970.
struct Statement {
  Digest database{};
  u64 version = 0;
  std::string name;
  u64 signed_at = 0;
  u64 expires = 0;  ///< 0 for never
  PublicKey signer{};

  /// In seconds, or 0 if it has no end.
  u64 lifetime() const { return expires == 0 ? 0 : expires - signed_at; }

  bool has_expired() const;

  /// The text that the signer signs.
  std::string text() const;
};

u64 seconds_since_1970();

/// "2027-01-30 06:00:00 UTC".
std::string utc_time(u64 seconds);

/// Refuses, as bad input, a name that is empty, too long, or not one line of printable text.
void require_signable(const std::string& name);

Bytes write_signature(const Statement& statement, const Signature& signature);

/// Refuses, as bad input, a statement that its own `signer` has not signed. Whether to trust that
/// signer is the caller's to decide.
Statement read_signature(ByteView message, const std::string& origin);

/// The signature message, valid from now on for `lifetime` seconds, or with 0, for ever.
inline Bytes sign_database(const Digest& database, u64 version, const std::string& name,
                           u64 lifetime, const PrivateKey& key) {
  require_signable(name);
  const u64 now = seconds_since_1970();
  const Statement statement{database,        version, name, now, lifetime == 0 ? 0 : now + lifetime,
                            key.public_key()};
  return write_signature(statement, key.sign(bytes_of(statement.text())));
}

}  // namespace octopir
