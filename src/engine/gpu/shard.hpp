// One rank's rows of the database, for a GPU: as many as fit are held there, and the rest are
// streamed to it, from pinned memory or from the disk.
#pragma once

#include <array>
#include <functional>

#include "engine/streamed_payload.hpp"
#include "schemes/device_server.hpp"

namespace octopir {

class DeviceShard {
 public:
  /// Reads the rows and checks them. Takes at most `device_bytes` there and `host_bytes` here, or
  /// room for two rows if that is more. The database outlives the shard.
  DeviceShard(const Database& database, Range rows, u64 row_bytes, u64 pitch, Device& device,
              u64 device_bytes, u64 host_bytes);

  Range rows() const { return {kept_.begin, streamed_.end}; }
  u64 resident_rows() const { return kept_.size(); }
  bool streams() const { return !streamed_.empty(); }
  bool reads_the_disk() const { return from_disk_.has_value(); }

  /// Shows all the rows to `visit`, in order. When streaming, a second stream brings the next tile
  /// while the work that `visit` queued runs.
  void for_each_tile(const std::function<void(const DeviceTile&)>& visit) const;

  /// Reads the rows and does nothing with them, which bounds the speed of a scan.
  void read_plainly() const;

 private:
  /// Tiles use the two of these in turn.
  struct Slot {
    DeviceBuffer<u8> memory;  ///< when streaming
    kernels::cuda::Event arrived;
    kernels::cuda::Event scanned;
  };

  u64 tiles_in(Range rows) const { return ceil_div(rows.size(), tile_rows_); }
  Range tile_of(Range rows, u64 t) const;

  void load_resident();

  /// Streamed tile `t`'s place in the pinned memory, which holds every tile or two.
  ByteSpan pinned_tile(u64 t) const;

  /// From the database to `tile`, at the pitch.
  void read(Range rows, ByteSpan tile) const;

  /// Queues streamed tile `t`'s way to its slot, once the tile before it there has been scanned.
  void fetch(u64 t) const;

  const Database& database_;
  Device& device_;
  u64 row_bytes_;
  u64 pitch_;
  u64 tile_rows_;
  Range kept_;
  Range streamed_;
  std::optional<StreamedPayload> from_disk_;
  DeviceBuffer<u8> resident_;
  std::array<Slot, 2> slots_;
  kernels::cuda::Stream copies_;
  std::optional<kernels::cuda::PinnedBytes> pinned_;  ///< last: its release waits for the copies
};

}  // namespace octopir
