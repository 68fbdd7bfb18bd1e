// What a server publishes, and what a client makes of it.
#pragma once

#include <functional>

#include "layout/published.hpp"
#include "protocol/wire.hpp"

namespace octopir {

inline constexpr u64 kMaxTermsBytes = 8 * kKiB;

/// What a client takes on a server's word, unless `run.memory_bytes` says otherwise.
inline constexpr u64 kDefaultClientBytes = 2 * kGiB;

/// All that a client needs before it asks, as three messages. A PUBLIC file is the three in a row.
struct Publication {
  Bytes terms;
  Bytes directory;
  Bytes hint;
};

Publication make_publication(const DatabaseFile& database, const Profile& profile, ByteView hint);

/// A message that follows the terms, as they name it.
struct Download {
  Kind kind{};
  const char* name = "";
  u64 content_bytes = 0;
  Digest seal{};

  u64 message_bytes() const { return kEnvelopeBytes + content_bytes; }
};

/// What a server offers, checked. Reading it allocates little, whatever it says.
struct Terms {
  Bytes message;
  std::string origin;
  DirectoryHead head;
  Scheme scheme;
  Wire wire;
  Download directory;
  Download hint;

  /// Refuses terms whose messages for one lookup would together pass the user's limit.
  void require_affordable(const Settings& wishes) const;

  /// The same, for one download.
  void require_affordable(const Download& download, const Settings& wishes) const;

  /// Refuses a message that is not this download.
  void check(const Download& download, ByteView candidate, const std::string& from) const;

  /// From a message that passed the check.
  PublishedDirectory open_directory(ByteView checked) const;
};

/// Rebuilds the scheme as `wishes` allow: see rebuild_scheme.
Terms read_terms(ByteView message, const std::string& origin, const Settings& wishes);

/// What lies inside the envelope.
ByteView content_of(ByteView checked);

/// Gives the checked message of a download: first the directory, then the hint.
using Downloader = std::function<Bytes(const Terms&, const Download&)>;

/// A PUBLIC file, read from its start to its end.
class PublicFile {
 public:
  explicit PublicFile(const fs::path& path) : file_(File::for_reading(path)) {}

  Terms terms(const Settings& wishes);
  Bytes download(const Terms& terms, const Download& download);

 private:
  File file_;
};

/// Whether `path` is a regular file that starts as a PUBLIC file does.
bool is_public_file(const fs::path& path);

}  // namespace octopir
