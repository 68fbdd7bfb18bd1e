// One rank's rows of the database, for a GPU: held there if they fit, and otherwise streamed to it,
// from pinned memory or from the disk.
#pragma once

#include <array>
#include <functional>

#include "engine/gpu/gpu.hpp"
#include "engine/streamed_payload.hpp"
#include "schemes/device_server.hpp"

namespace octopir {

class DeviceShard {
 public:
  /// Reads the rows and checks them. Takes at most the GPU's `memory_bytes` there and `host_bytes`
  /// here, or room for two rows if that is more. The database outlives the shard.
  DeviceShard(const Database& database, Range rows, u64 row_bytes, u64 pitch, const Gpu& gpu,
              u64 host_bytes);

  Range rows() const { return rows_; }
  bool streams() const { return streams_; }

  /// What it holds on the device.
  u64 device_bytes() const { return resident_.size() + 2 * slots_[0].memory.size(); }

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

  u64 tiles() const { return ceil_div(rows_.size(), tile_rows_); }
  Range rows_of_tile(u64 t) const;

  /// Tile `t`'s place in the pinned memory, which holds every tile or two.
  ByteSpan pinned_tile(u64 t) const;

  /// Tile `t` from the database to there, once the tile before it in that place has left.
  void read_tile(u64 t) const;

  void send_tile(u64 t, u8* to) const;

  const Database& database_;
  Device& device_;
  Range rows_;
  u64 row_bytes_;
  u64 pitch_;
  bool streams_;
  bool all_pinned_;
  u64 tile_rows_;
  std::optional<StreamedPayload> from_disk_;
  DeviceBuffer<u8> resident_;
  std::array<Slot, 2> slots_;
  kernels::cuda::Stream copies_;
  std::optional<kernels::cuda::PinnedBytes> pinned_;  ///< last: its release waits for the copies
};

}  // namespace octopir
