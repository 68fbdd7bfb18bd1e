// Queues of work on a GPU, and the events that order one after another.
#pragma once

#include <memory>
#include <span>

#include "kernels/runtime/cuda/backend.hpp"

namespace octopir::kernels::cuda {

struct Destroy {
  void operator()(CUstream_st* stream) const { backend::destroy(stream); }
  void operator()(CUevent_st* event) const { backend::destroy(event); }
};

/// A point in a stream. One that was never recorded has passed.
class Event {
 public:
  void synchronize() const { backend::synchronize(handle_.get()); }

 private:
  friend class Stream;
  std::unique_ptr<CUevent_st, Destroy> handle_{backend::create_event()};
};

/// Calls return at once, and the device carries them out in order.
class Stream {
 public:
  // These two take pinned memory, which they use until the copy is done. See Staging for any other.
  void upload(void* to, const void* from, std::uint64_t bytes) const {
    if (bytes > 0) backend::copy(handle(), to, from, bytes, backend::Direction::to_device);
  }

  void download(void* to, const void* from, std::uint64_t bytes) const {
    if (bytes > 0) backend::copy(handle(), to, from, bytes, backend::Direction::to_host);
  }

  void copy(void* to, const void* from, std::uint64_t bytes) const {
    if (bytes > 0) backend::copy(handle(), to, from, bytes, backend::Direction::on_device);
  }

  void zero(void* memory, std::uint64_t bytes) const {
    if (bytes > 0) backend::zero(handle(), memory, bytes);
  }

  void record(const Event& event) const { backend::record(handle(), event.handle_.get()); }

  /// Later work waits for the point at which `event` stands now. The host does not.
  void wait_for(const Event& event) const { backend::wait(handle(), event.handle_.get()); }

  bool idle() const { return backend::idle(handle()); }
  void synchronize() const { backend::synchronize(handle()); }

  CUstream_st* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<CUstream_st, Destroy> handle_{backend::create_stream()};
};

/// Host memory that a stream copies at the full speed of the bus, while the host goes on.
class PinnedBytes {
 public:
  explicit PinnedBytes(std::uint64_t size);

  std::span<std::uint8_t> bytes() const { return {static_cast<std::uint8_t*>(data_.get()), size_}; }

 private:
  std::unique_ptr<void, void (*)(void*)> data_;
  std::uint64_t size_;
};

}  // namespace octopir::kernels::cuda
