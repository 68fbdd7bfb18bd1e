// What every message shares: a header that names it, flat fields, and a SHA-256 of both.
// docs/formats/messages.md specifies the format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/sha256.hpp"

namespace octopir {

inline constexpr u64 kNewestMessageVersion = 2;
inline constexpr u64 kHeaderBytes = 88;
inline constexpr u64 kEnvelopeBytes = kHeaderBytes + sizeof(Digest);

/// The room in a query or a reply of version 2 for tagged fields.
inline constexpr u64 kMaxTaggedBytes = kKiB;

/// The last letter of the magic number.
enum class Kind : char {
  terms = 'T',
  offer = 'O',      ///< one version of a database, inside terms of version 2
  signature = 'G',  ///< inside an offer, and a database
  directory = 'B',  ///< its body; its head is in the terms
  hint = 'H',
  query = 'Q',
  reply = 'R',
  secret = 'S',
  memory = 'M',  ///< a client's, of versions and names
};

/// What a message was made for.
struct Subject {
  Digest database{};
  Digest fingerprint{};
  u64 message_version = 1;

  bool operator==(const Subject&) const = default;
};

/// Bytes that go with their length before them.
struct Sized {
  ByteView bytes;
};

/// From version 2 on, these may follow a message's other fields, by rising tag. A reader skips
/// those that it does not know.
struct Tagged {
  u64 tag = 0;
  ByteView bytes;
};

using MessageField = std::variant<u64, ByteView, Sized, Tagged>;

/// The message is allocated once, so it leaves no copy of a secret behind.
Bytes seal(Kind kind, const Subject& subject, const std::vector<MessageField>& fields);

/// The SHA-256 that ends a message, by which other messages name it.
Digest seal_of(ByteView message);

/// The length of the message that starts so. Refuses another kind or version.
u64 stated_length(ByteView start, Kind kind, const std::string& origin);

/// What the header of that message says. Its seal is not checked.
Subject subject_of(ByteView start, Kind kind, const std::string& origin);

/// "a query", "a hint".
std::string_view name_of(Kind kind);

/// A fault in a reply is Status::bad_reply, and in any other message bad input.
[[noreturn]] void refuse_message(Kind kind, const std::string& origin, std::string_view why);
[[noreturn]] void refuse_length(Kind kind, const std::string& origin, u64 actual, u64 stated);

/// A message whose envelope has been checked, and its fields in turn.
class Opened {
 public:
  /// `message` outlives this. Errors call it `origin`.
  Opened(ByteView message, Kind kind, std::string origin);

  const Subject& subject() const { return subject_; }
  const std::string& origin() const { return origin_; }

  /// Refuses a message that was made for another database, or other parameters or version.
  void require(const Subject& expected) const;

  u64 number();
  Digest digest();
  ByteView bytes(u64 size);
  ByteView sized() { return bytes(number()); }

  /// Gives the tagged fields, and refuses anything else that is left over.
  std::map<u64, ByteView> finish();

  [[noreturn]] void refuse(std::string_view why) const;

 private:
  Kind kind_;
  std::string origin_;
  Subject subject_;
  ByteView unread_;
};

/// The first 12 hexadecimal digits, by which people tell digests apart.
std::string abbreviated(const Digest& digest);

/// From all 64 of them, in either letter case.
std::optional<Digest> digest_in(std::string_view digits);

}  // namespace octopir
