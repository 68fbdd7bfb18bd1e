#include "kernels/runtime/cuda/staging.hpp"

#include <algorithm>

namespace octopir::kernels::cuda {
namespace {

using std::uint64_t;
using std::uint8_t;

/// Of runs that lie `pitch` apart, `window` holds what is there from byte `first` on. Calls
/// `visit(part of a run, where that is in the window)`.
template <class Runs, class Visit>
void for_each_part(Runs runs, uint64_t pitch, uint64_t first, std::span<uint8_t> window,
                   Visit visit) {
  const uint64_t last = first + window.size();
  for (uint64_t i = first / pitch; i * pitch < last; ++i) {
    const uint64_t begin = std::max(first, i * pitch);
    const uint64_t end = std::min(last, i * pitch + runs[i].size());
    if (begin < end) visit(runs[i].subspan(begin - i * pitch, end - begin), &window[begin - first]);
  }
}

}  // namespace

std::span<uint8_t> Staging::take(uint64_t bytes) {
  if (taken_ + bytes > kBufferBytes) {
    current_ = (current_ + 1) % kBuffers;
    taken_ = 0;
    copied_[current_].synchronize();
  }
  const std::span<uint8_t> room = pinned_.bytes().subspan(current_ * kBufferBytes + taken_, bytes);
  taken_ += (bytes + 63) / 64 * 64;
  return room;
}

void Staging::upload(void* to, Sources runs, uint64_t pitch) {
  const uint64_t bytes = runs.empty() ? 0 : (runs.size() - 1) * pitch + runs.back().size();
  for (uint64_t first = 0; first < bytes; first += kBufferBytes) {
    const std::span<uint8_t> room = take(std::min(kBufferBytes, bytes - first));
    for_each_part(runs, pitch, first, room,
                  [](auto part, uint8_t* staged) { std::ranges::copy(part, staged); });
    stream_.upload(static_cast<uint8_t*>(to) + first, room.data(), room.size());
    stream_.record(copied_[current_]);
  }
}

void Staging::upload(void* to, const void* from, uint64_t bytes) {
  const std::span run(static_cast<const uint8_t*>(from), bytes);
  upload(to, {&run, 1}, bytes);
}

void Staging::download(Destinations runs, const void* from) {
  const uint64_t pitch = runs.empty() ? 0 : runs.front().size();
  const uint64_t bytes = runs.size() * pitch;
  struct Flight {
    uint64_t first = 0;
    std::span<uint8_t> room;
    uint64_t buffer = 0;
  } before;
  const auto land = [&](const Flight& flight) {
    if (flight.room.empty()) return;
    copied_[flight.buffer].synchronize();
    for_each_part(runs, pitch, flight.first, flight.room, [](auto part, const uint8_t* staged) {
      std::copy_n(staged, part.size(), part.begin());
    });
  };
  for (uint64_t first = 0; first < bytes; first += kBufferBytes) {
    const std::span<uint8_t> room = take(std::min(kBufferBytes, bytes - first));
    stream_.download(room.data(), static_cast<const uint8_t*>(from) + first, room.size());
    stream_.record(copied_[current_]);
    land(before);
    before = {first, room, current_};
  }
  land(before);
  stream_.synchronize();
}

void Staging::download(void* to, const void* from, uint64_t bytes) {
  const std::span run(static_cast<uint8_t*>(to), bytes);
  download({&run, 1}, from);
}

}  // namespace octopir::kernels::cuda
