// A server that holds the database in a form of its own, and never the bytes as they are stored.
#pragma once

#include "base/range.hpp"

namespace octopir {

/// The rows of this server's first stages, and their sizes in its profile, are the held ones. The
/// engine makes them as it loads a shard, or for each pass if the shard streams.
class HasTransform {
 public:
  virtual ~HasTransform() = default;

  /// The bytes of the payload that these held bytes are made from. They may pass its end.
  virtual Range source_of(Range held) const = 0;

  /// Makes the held bytes from `offset` on, from their source. Threads may call this at once.
  virtual void transform(u64 offset, ByteView source, ByteSpan held) const = 0;
};

}  // namespace octopir
