// A directory as bytes, for a client that has no database: a small head, and a body that may be
// large and is worth caching by digest. docs/formats/database.md specifies both.
#pragma once

#include "layout/directory.hpp"

namespace octopir {

inline constexpr u64 kDirectoryHeadBytes = 280;  ///< in version 1
inline constexpr u64 kMaxHeadBytes = 304;

Bytes publish_head(const Directory& directory);

/// Empty for the fixed layout.
Bytes publish_body(const Directory& directory);

/// A valid shape, and the digest that it was found to belong to.
struct DirectoryHead {
  Header header;
  std::vector<Digest> hashes;  ///< what the digest covers of each array
  Digest digest{};

  const Shape& shape() const { return header.shape; }

  /// It may be any number below 2^53: compare it with a limit before allocating.
  u64 body_bytes() const { return directory_bytes(header); }
};

/// Survives any bytes. What is not a true head is bad input, which messages call `shown_as`.
DirectoryHead open_head(ByteView bytes, const std::string& shown_as);

class PublishedDirectory final : public Directory {
 public:
  /// Refuses, as bad input, a body that the digest does not cover or that has an impossible entry.
  /// It looks at all entries now, so that a failure says nothing of what is asked for later.
  /// `body` outlives this.
  PublishedDirectory(DirectoryHead head, ByteView body, std::string shown_as);

  const Header& header() const override { return head_.header; }
  Digest digest() const override { return head_.digest; }
  std::vector<Digest> hashes() const override { return head_.hashes; }
  std::string origin() const override { return shown_as_; }
  void read(ArrayIndex array, u64 offset, ByteSpan out) const override;

 private:
  DirectoryHead head_;
  std::string shown_as_;
  std::vector<ByteView> arrays_{ByteView{}};  ///< within the body, after the absent payload
};

}  // namespace octopir
