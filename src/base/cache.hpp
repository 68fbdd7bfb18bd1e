// Files that are costly to make or to download, kept in OCTOPIR_CACHE or the XDG cache.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "base/file.hpp"
#include "base/log.hpp"
#include "base/sha256.hpp"

namespace octopir {

/// Empty if the user has no home.
fs::path cache_directory();

/// The file "<name in hexadecimal>.<kind>": the magic number "octopirC", the version in 8 bytes,
/// `name`, the SHA-256 of the content, and the content. A cache only ever saves time, so a fault in
/// it is a warning and never an error.
///
/// The entries together take at most OCTOPIR_CACHE_MIB, by default 16 GiB. To make room, those go
/// that were used longest ago. Other files in the directory are left alone.
class CacheEntry {
 public:
  CacheEntry(std::string_view kind, const Digest& name,
             std::function<void(std::string_view)> on_warning = warn);

  /// The content, if it is there, of this size and undamaged.
  std::optional<Bytes> read(u64 content_bytes) const;

  /// The same, into `content`, which holds anything if this fails.
  bool read_into(ByteSpan content) const;

  void write(ByteView content) const;

 private:
  Bytes header_for(ByteView content) const;

  Digest name_;
  fs::path path_;  ///< empty if the user has no home
  std::function<void(std::string_view)> warn_;
};

}  // namespace octopir
