// A directory as bytes, for a client that has no database: a small head, and a body that may be
// large and is worth caching by digest. docs/formats/database.md specifies both.
#pragma once

#include "layout/directory_reader.hpp"

namespace octopir {

class DatabaseFile;

inline constexpr u64 kDirectoryHeadBytes = 280;

Bytes publish_head(const DatabaseFile& database);

/// Empty for the fixed layout.
Bytes publish_body(const DatabaseFile& database);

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
  PublishedDirectory(DirectoryHead head, Bytes body, const std::string& shown_as);
  PublishedDirectory(PublishedDirectory&&) = delete;

  const Shape& shape() const override { return head_.shape(); }
  Digest digest() const override { return head_.digest; }
  Location locate(u64 index) const override { return reader_.locate(index); }
  bool has_keys() const override { return reader_.has_keys(); }
  std::optional<u64> find(std::string_view key) const override { return reader_.find(key); }
  Candidates candidates(std::string_view key) const override { return reader_.candidates(key); }

  const Header& header() const { return head_.header; }

  /// The files' names, by index; none for other records. They may hold any bytes.
  std::vector<std::string> names() const;

 private:
  void read(ArrayIndex array, u64 offset, ByteSpan out) const;

  DirectoryHead head_;
  Bytes body_;
  std::vector<ByteView> arrays_{ByteView{}};  ///< within body_, after the absent payload
  DirectoryReader reader_;
};

}  // namespace octopir
