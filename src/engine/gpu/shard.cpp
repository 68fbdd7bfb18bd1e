#include "engine/gpu/shard.hpp"

#include "kernels/bytes/gpu.hpp"

namespace octopir {
namespace {

/// Milliseconds on the bus, beside which the calls for a tile take no time.
constexpr u64 kDeviceTileBytes = 64 * kMiB;

/// Moves rows that have no gaps to where they are `pitch` apart, with zeros between.
void spread_rows(ByteSpan tile, u64 row_bytes, u64 pitch) {
  if (pitch == row_bytes) return;
  for (u64 row = tile.size() / pitch; row-- > 0;) {
    std::memmove(&tile[row * pitch], &tile[row * row_bytes], row_bytes);
    std::memset(&tile[row * pitch + row_bytes], 0, pitch - row_bytes);
  }
}

}  // namespace

DeviceShard::DeviceShard(const Database& database, Range rows, u64 row_bytes, u64 pitch,
                         Device& device, u64 device_bytes, u64 host_bytes)
    : database_(database),
      device_(device),
      row_bytes_(row_bytes),
      pitch_(pitch),
      tile_rows_(std::max<u64>(
          std::min({kDeviceTileBytes, host_bytes / 2, device_bytes / 4}) / pitch, 1)) {
  const u64 room = std::max<u64>(device_bytes / pitch, 2);
  kept_ = {rows.begin, rows.size() <= room ? rows.end : rows.begin + room - 2 * tile_rows_};
  streamed_ = {kept_.end, rows.end};

  const auto room_for = [&](u64 count) {
    return DeviceBuffer<u8>(device_, round_up(count * pitch, 16), "the database");
  };
  resident_ = room_for(kept_.size());
  for (Slot& slot : slots_) slot.memory = room_for(streams() ? tile_rows_ : 0);
  device_.work().synchronize();  // that memory may have been another buffer's
  load_resident();
  if (!streams()) return;

  if (streamed_.size() * pitch > host_bytes) {
    from_disk_.emplace(database, streamed_.times(row_bytes), tile_rows_ * row_bytes);
  }
  pinned_.emplace((from_disk_ ? 2 * tile_rows_ : streamed_.size()) * pitch);
  for (u64 t = 0; !from_disk_ && t < tiles_in(streamed_); ++t)
    read(tile_of(streamed_, t), pinned_tile(t));
}

void DeviceShard::load_resident() {
  const kernels::cuda::PinnedBytes pinned(std::min(kept_.size(), 2 * tile_rows_) * pitch_);
  for (u64 t = 0; t < tiles_in(kept_); ++t) {
    const Range rows = tile_of(kept_, t);
    const ByteSpan tile = pinned.bytes().subspan(t % 2 * tile_rows_ * pitch_, rows.size() * pitch_);
    slots_[t % 2].arrived.synchronize();
    read(rows, tile);
    copies_.upload(resident_.data() + t * tile_rows_ * pitch_, tile.data(), tile.size());
    copies_.record(slots_[t % 2].arrived);
  }
  copies_.synchronize();
}

Range DeviceShard::tile_of(Range rows, u64 t) const {
  const u64 first = rows.begin + t * tile_rows_;
  return rows.overlap({first, first + tile_rows_});
}

ByteSpan DeviceShard::pinned_tile(u64 t) const {
  return pinned_->bytes().subspan((from_disk_ ? t % 2 : t) * tile_rows_ * pitch_,
                                  tile_of(streamed_, t).size() * pitch_);
}

void DeviceShard::read(Range rows, ByteSpan tile) const {
  const Range all = rows.times(row_bytes_);
  for_each_span(all, [&](Range span) {
    const ByteSpan out = tile.subspan(span.begin - all.begin, span.size());
    from_disk_ ? from_disk_->read(span.begin, out) : database_.load(span.begin, out);
  });
  spread_rows(tile, row_bytes_, pitch_);
}

void DeviceShard::fetch(u64 t) const {
  if (t >= tiles_in(streamed_)) return;
  const Slot& slot = slots_[t % 2];
  const ByteSpan tile = pinned_tile(t);
  if (from_disk_) {
    slot.arrived.synchronize();
    read(tile_of(streamed_, t), tile);
  }
  copies_.wait_for(slot.scanned);
  copies_.upload(slot.memory.data(), tile.data(), tile.size());
  copies_.record(slot.arrived);
}

void DeviceShard::for_each_tile(const std::function<void(const DeviceTile&)>& visit) const {
  if (!kept_.empty()) visit({kept_, resident_.data(), pitch_});
  fetch(0);
  for (u64 t = 0; t < tiles_in(streamed_); ++t) {
    fetch(t + 1);
    const Slot& slot = slots_[t % 2];
    device_.work().wait_for(slot.arrived);
    visit({tile_of(streamed_, t), slot.memory.data(), pitch_});
    device_.work().record(slot.scanned);
  }
}

void DeviceShard::read_plainly() const {
  for_each_tile([&](const DeviceTile& tile) {
    kernels::cuda::stream_read(device_, tile.bytes, tile.rows.size() * tile.pitch);
  });
  device_.work().synchronize();
}

}  // namespace octopir
