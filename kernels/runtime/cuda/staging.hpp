// Copies between ordinary memory and a GPU, through pinned buffers that are used again and again.
#pragma once

#include <array>

#include "kernels/runtime/cuda/stream.hpp"

namespace octopir::kernels::cuda {

/// Runs of bytes on the host, all of one size.
using Sources = std::span<const std::span<const std::uint8_t>>;
using Destinations = std::span<const std::span<std::uint8_t>>;

/// The host fills or empties one buffer while the bus carries another.
class Staging {
 public:
  /// The stream outlives this.
  explicit Staging(const Stream& stream) : stream_(stream) {}

  /// Queues a copy of each run, `pitch` after the one before, with any bytes in between. The runs
  /// may change after the call.
  void upload(void* to, Sources runs, std::uint64_t pitch);
  void upload(void* to, const void* from, std::uint64_t bytes);

  /// Fills the runs in turn. Returns when all of the stream's work is done.
  void download(Destinations runs, const void* from);
  void download(void* to, const void* from, std::uint64_t bytes);

 private:
  /// About 40 us on the bus, which is ten times a call's own cost.
  static constexpr std::uint64_t kBufferBytes = 2 << 20;
  static constexpr std::uint64_t kBuffers = 4;

  /// Room that no queued copy uses, in the buffer of `copied_[current_]`.
  std::span<std::uint8_t> take(std::uint64_t bytes);

  const Stream& stream_;
  PinnedBytes pinned_{kBuffers * kBufferBytes};
  std::array<Event, kBuffers> copied_;  ///< after the last copy from or to each
  std::uint64_t current_ = 0;
  std::uint64_t taken_ = 0;  ///< of the current buffer
};

}  // namespace octopir::kernels::cuda
