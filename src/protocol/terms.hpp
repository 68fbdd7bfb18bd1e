// What a server publishes, and what a client makes of it.
#pragma once

#include "layout/published.hpp"
#include "protocol/offer.hpp"

namespace octopir {

/// All that a client needs before it asks, as three messages. A PUBLIC file is the three in a row.
struct Publication {
  Bytes terms;
  Bytes directory;
  Bytes hint;
};

Publication make_publication(const Directory& directory, const Profile& profile, ByteView hint);

/// The terms alone, which name the other two by their seals.
Bytes write_terms(const Directory& directory, const Profile& profile, const Digest& directory_seal,
                  const Digest& hint_seal);

/// A message that follows the terms, as they name it.
struct Download {
  Kind kind{};
  const char* name = "";
  u64 content_bytes = 0;
  Digest seal{};

  u64 message_bytes() const { return kEnvelopeBytes + content_bytes; }
};

/// One offer, checked but for its signature. Reading it allocates little, whatever it says.
struct Terms {
  Bytes message;  ///< that lists this offer alone
  std::string origin;
  DirectoryHead head;
  Scheme scheme;
  Wire wire;
  Download directory;
  Download hint;
  Bytes signature;

  /// What lies inside the envelope of `candidate`. Refuses a message that is not this download.
  ByteView content_of(const Download& download, ByteView candidate, const std::string& from) const;
};

/// Rebuilds the scheme as `wishes` allow: see rebuild_scheme.
Terms terms_of(const Offer& offer, const std::string& origin, const Settings& wishes);

/// The same, for the first offer of a message.
Terms read_terms(ByteView message, const std::string& origin, const Settings& wishes);

}  // namespace octopir
