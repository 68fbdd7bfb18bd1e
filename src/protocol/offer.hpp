// A version of a database as a server offers it. Terms of version 1 are one offer, and those of
// version 2 list one for each version that the server holds.
#pragma once

#include "protocol/wire.hpp"

namespace octopir {

inline constexpr u64 kMaxTermsBytes = 8 * kKiB;

/// Its fields, of which none has been judged yet.
struct Offer {
  /// What all the servers of a lookup must have alike.
  struct Shared {
    Subject subject;
    std::string parameters;
    Bytes head;
    Digest directory_seal{};
    Digest hint_seal{};

    bool operator==(const Shared&) const = default;
  };

  Shared shared;
  Limits limits;    ///< none in version 1
  Bytes signature;  ///< empty if there is none, as in version 1
};

/// The offers that terms list, in the server's order. There is at least one.
std::vector<Offer> offers_in(ByteView terms, const std::string& origin);

/// The terms that list these, which have one message version.
Bytes terms_listing(std::span<const Offer> offers);

}  // namespace octopir
