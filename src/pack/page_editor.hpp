// Changing the entries of a paged database within its geometry.
#pragma once

#include <map>

#include "pack/changes.hpp"
#include "pack/paged_ranges.hpp"

namespace octopir::paged {

/// An entry goes into its page. If that overflows, the range takes another seed; if none fits, 2,
/// 4, ... neighbouring ranges are cut again. Changed pages go straight to the new file.
class PageEditor {
 public:
  /// Both have one geometry, and outlive this.
  PageEditor(const DatabaseFile& old, const DatabaseWriter& writer);

  /// False if there is no room, and then the new file is of no use.
  bool apply(std::span<const Change> changes);

  /// The pages that did not change keep their leaves, so they are copied unread.
  void copy_the_rest() const;

  const std::vector<u64>& ranges() const { return ranges_; }
  const std::vector<Digest>& leaves() const { return leaves_; }
  u64 pages_changed() const { return std::ranges::count(changed_, true); }

 private:
  using Contents = std::map<u64, Bytes>;  ///< pages' entries, which may be too many, by number

  /// Entries by rising hash.
  struct Gathered {
    std::vector<Piece> pieces;
    Bytes entries;
  };

  u64 range_for(const Change& change) const;

  /// Applies the first change and those near it, and returns how many; none if there is no room.
  u64 apply_first(std::span<const Change> changes);

  bool write_if_all_fit(const Contents& edited);
  bool deal_again(Range ranges, const Contents& edited);
  Contents edited_pages(std::span<const Change> changes) const;
  Bytes edited_page(u64 number, std::span<const Change* const> changes) const;
  Gathered gather(Range ranges, const Contents& edited) const;
  bool place(Range ranges, const Gathered& all, u64 aim_bytes);
  Bytes read_page(u64 number) const;
  void write_page(u64 number, ByteView entries);

  const DatabaseFile& old_;
  const DatabaseWriter& writer_;
  u64 block_bytes_;
  u64 page_bytes_;
  u64 pages_;  ///< of a range
  std::vector<u64> ranges_;
  std::vector<Digest> leaves_;
  std::vector<bool> changed_;
};

}  // namespace octopir::paged
