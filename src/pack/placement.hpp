// Which block each item of a source goes to, and how large blocks are.
#pragma once

#include "layout/block.hpp"
#include "layout/format.hpp"
#include "pack/source.hpp"

namespace octopir {

/// Places items in order, with one block open. An item that does not fit starts a second block, and
/// the fuller of the two is closed. The two hold more than a block's worth together, so blocks are
/// more than half full on average, whatever the sizes.
///
/// A block that is closed as soon as it starts holds one item alone. Such blocks follow all the
/// shared ones in the payload, so that it can be written in order by going through the items twice.
class Placer {
 public:
  struct Place {
    bool alone = false;
    u64 block = 0;  ///< among the shared blocks, or among the others
    u64 offset = 0;
  };

  /// `capacity` is the bytes of a block that items may fill.
  explicit Placer(u64 capacity) : capacity_(capacity) {}

  Place place(u64 bytes) {
    // With short lines these tests are coin flips, so they feed arithmetic, not branches.
    const u64 overflows = filled_ + bytes > capacity_ ? 1 : 0;
    const u64 alone = overflows & (bytes > filled_ ? 1 : 0);
    const u64 reopens = overflows - alone;
    lone_blocks_ += alone;
    shared_blocks_ += reopens;
    filled_ = filled_ * (1 - reopens) + bytes * (1 - alone);
    return {alone != 0, (alone != 0 ? lone_blocks_ : shared_blocks_) - 1,
            (filled_ - bytes) * (1 - alone)};
  }

  u64 shared_blocks() const { return shared_blocks_; }
  u64 blocks() const { return shared_blocks_ + lone_blocks_; }

 private:
  u64 capacity_;
  u64 filled_ = 0;
  u64 shared_blocks_ = 1;
  u64 lone_blocks_ = 0;
};

struct Totals {
  u64 items = 0;
  u64 bytes = 0;
  Item longest;
};

/// Warns if the longest item, which the message calls `longest`, is far longer than the others.
void warn_of_outsize_item(const Totals& totals, const std::string& longest);

struct Plan {
  Totals totals;
  Header header;
  u64 shared_blocks = 0;

  u64 capacity() const { return header.shape.block_bytes - sizeof(BlockChecksum); }
};

/// Chooses blocks that hold the longest item, and are larger only if the file would otherwise
/// exceed twice the items and names, plus 16 bytes a record, plus 4 MiB. Reads only lengths.
Plan plan_blocks(Source& source);

}  // namespace octopir
