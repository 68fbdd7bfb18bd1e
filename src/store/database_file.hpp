// A database that is read from its file.
#pragma once

#include <deque>
#include <functional>

#include "store/checksums.hpp"
#include "store/database.hpp"
#include "store/file_map.hpp"
#include "store/page_reader.hpp"
#include "store/recent_spans.hpp"
#include "store/stamp.hpp"

namespace octopir {

/// Opening checks the shape and the checksums against the digest. Whatever is read later is checked
/// against those checksums, so that neither damage nor another database passes for its data.
class DatabaseFile final : public Database {
 public:
  explicit DatabaseFile(const fs::path& path);
  DatabaseFile(DatabaseFile&&) = delete;

  const Header& header() const override { return map_.header; }
  std::vector<Digest> hashes() const override { return hashes_; }
  std::string origin() const override { return file_.name(); }
  Digest digest() const override { return digest_; }
  Bytes signature() const override { return signature_; }
  void load(u64 offset, ByteSpan out) const override;
  void reload(u64 offset, ByteSpan out) const override;

  const File& file() const { return file_; }
  const FileMap& map() const { return map_; }
  u64 file_bytes() const { return stamp_.bytes; }
  const Stamp& stamp() const { return stamp_; }

  /// What a client needs beside the shape: offsets, lengths and names, or hash seeds.
  u64 directory_bytes() const { return octopir::directory_bytes(header()); }

  /// Copies bytes from within an array, and checks them.
  void read(ArrayIndex index, u64 offset, ByteSpan out) const override;

  /// Reads every array, with all threads, and fails at the first damage.
  void check() const;

  /// Those of a paged database's pages, checked.
  std::vector<Digest> leaves() const { return pages_.value().leaves(); }

  // For one who will write a changed copy, and must not undo another's work.

  /// Fails if `output` is this file, and another process has claimed it too.
  void claim(const fs::path& output) const;

  /// Fails if the file has been written to or replaced.
  void require_current() const;

 private:
  void read_through(RecentSpans& recent, ArrayIndex index, u64 offset, ByteSpan out) const;
  void read_span(u64 index, u64 span, ByteSpan out) const;

  /// Runs `read`. The stamp never decides whether bytes are good: it only explains a failure.
  void explaining_failure(const std::function<void()>& read) const;

  File file_;
  Stamp stamp_;
  FileMap map_;
  std::deque<Checksums> checksums_;
  std::vector<Digest> hashes_;
  Digest digest_{};
  Bytes signature_;
  std::optional<PageReader> pages_;  ///< of a paged database
  mutable RecentSpans recent_;
};

}  // namespace octopir
