// The payload of a paged file as it is served: each page checked, and its slot filled.
#pragma once

#include <map>
#include <mutex>

#include "base/file.hpp"
#include "layout/directory.hpp"
#include "store/recent_spans.hpp"

namespace octopir {

/// The file has the pages' leaves, and the directory vouches for them by its roots. A tree is grown
/// when one of its pages is read, so a rank grows only those of its shard. Threads may share it.
class PageReader {
 public:
  /// The arguments outlive this.
  PageReader(const File& file, const Array& payload, const Directory& directory);

  /// Bytes within the payload. Damage is bad input.
  void load(u64 offset, ByteSpan out) const;

  /// The same, with no check of the pages.
  void reload(u64 offset, ByteSpan out) const;

  /// The leaves of all pages, checked.
  std::vector<Digest> leaves() const;

 private:
  std::shared_ptr<const Bytes> tree(u64 number) const;
  Bytes grow(u64 number) const;

  /// Calls `visit(number, nodes, at, piece)` for each block that `out` has bytes of, from `at` on.
  template <class Visit>
  void each_block(u64 offset, ByteSpan out, Visit visit) const;

  void load_piece(u64 number, ByteView nodes, u64 at, ByteSpan piece) const;
  const std::vector<Digest>& span_hashes(u64 number, ByteView nodes) const;
  void fill_slot(u64 number, ByteView nodes, u64 at, ByteSpan piece) const;
  bool is_stored_block(Sha256& sha, u64 number, ByteView nodes, ByteView block) const;
  void require_intact(bool intact, u64 number) const;

  const File& file_;
  const Array& payload_;
  const Directory& directory_;
  u64 height_;
  u64 page_bytes_;
  mutable RecentSpans trees_;
  mutable std::mutex mutex_;
  mutable std::map<u64, std::vector<Digest>> span_hashes_;  ///< of huge blocks, once checked
};

}  // namespace octopir
