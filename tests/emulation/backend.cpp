// The runtime's back end on the processor.
#include "kernels/runtime/cuda/backend.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <thread>
#include <vector>

#include "tests/emulation/machine.hpp"
#include "tests/emulation/threads.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

using std::uint64_t;

namespace {

/// Allocations, from the highest address down.
struct Heap {
  std::map<const char*, uint64_t, std::greater<>> sizes;
  uint64_t bytes = 0;

  void* allocate(uint64_t size) {
    void* memory = nullptr;
    if (posix_memalign(&memory, 256, size) != 0) return nullptr;
    sizes[static_cast<char*>(memory)] = size;
    bytes += size;
    return std::memset(memory, 0xA5, size);
  }

  void release(void* memory) {
    bytes -= sizes.extract(static_cast<char*>(memory)).mapped();
    std::free(memory);
  }

  bool holds(const void* memory, uint64_t size) const {
    const char* first = static_cast<const char*>(memory);
    const auto start = sizes.lower_bound(first);
    return start != sizes.end() && first + size <= start->first + start->second;
  }
};

Heap device_heap;
Heap pinned_heap;

/// The host cannot read or write device memory. The sanitizer reports it if it does so, unless one
/// of these exists.
struct DeviceAccess {
  DeviceAccess() { allow(++holders > 0); }
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess() { allow(--holders > 0); }

  static void allow([[maybe_unused]] bool allowed) {
#ifdef __SANITIZE_ADDRESS__
    const auto mark = allowed ? __asan_unpoison_memory_region : __asan_poison_memory_region;
    for (const auto& [start, size] : device_heap.sizes) mark(start, size);
#endif
  }

  static inline int holders = 0;
};

struct Queue {
  std::deque<std::function<bool()>> pending;  ///< each says whether it is done
  uint64_t done = 0;

  uint64_t end() const { return done + pending.size(); }

  void step() {
    const DeviceAccess access;
    try {
      if (!pending.front()()) return std::this_thread::yield();
    } catch (...) {  // as in CUDA, nothing runs after a kernel that faults
      done = end();
      pending.clear();
      throw;
    }
    pending.pop_front();
    ++done;
  }

  void run_until(uint64_t point) {
    const DeviceAccess access;
    while (done < point) step();
  }
};

}  // namespace

struct CUstream_st {
  std::shared_ptr<Queue> queue = std::make_shared<Queue>();
};

struct CUevent_st {
  std::shared_ptr<Queue> queue;
  uint64_t point = 0;
};

namespace octopir {
namespace {

std::set<CUstream_st*> streams;

void finish_all() {
  for (CUstream_st* stream : streams) kernels::cuda::backend::synchronize(stream);
}

}  // namespace

void emulation::enqueue(CUstream_st* stream, std::function<void()> work) {
  enqueue_wait(stream, [work = std::move(work)] {
    work();
    return true;
  });
}

void emulation::enqueue_wait(CUstream_st* stream, std::function<bool()> done) {
  stream->queue->pending.push_back(std::move(done));
}

void emulation::expect_on_device(const void* memory, uint64_t bytes) {
  if (!device_heap.holds(memory, bytes)) throw kernels::cuda::Failure("not device memory");
}

void emulation::refuse_host_pointers(const char* kernel, const void* argument, std::size_t bytes) {
  constexpr uint64_t kLowestAddress = uint64_t{5} << 44;  // below, a word is taken for a number
  for (std::size_t at = 0; at + sizeof(char*) <= bytes; at += sizeof(char*)) {
    char* word = nullptr;
    std::memcpy(&word, static_cast<const char*>(argument) + at, sizeof word);
    const auto address = reinterpret_cast<uint64_t>(word);
    if (address < kLowestAddress || device_heap.holds(word, 0)) continue;
    if (msync(word - address % getpagesize(), 1, MS_ASYNC) != 0) continue;  // nothing is mapped
    throw kernels::cuda::Failure(std::string("kernel ") + kernel + " was given a host pointer");
  }
}

namespace kernels::cuda::backend {

using emulation::enqueue;
using emulation::expect_on_device;
using emulation::machine;

Census census() {
  if (std::getenv("EMULATED_DRIVER_IS_OLD") != nullptr) return {0, "the driver is too old", true};
  return {machine.devices, "the emulation has none"};
}

Properties describe(int ordinal) {
  return {.name = "emulated GPU",
          .uuid = std::to_string(ordinal),
          .multiprocessors = 2,
          .memory_bytes = emulation::Machine{}.memory_bytes,
          .shared_bytes = 64 << 10,
          .clock_hertz = 1'000'000'000,
          .numa_node = machine.numa_nodes.empty() ? -1 : machine.numa_nodes.at(ordinal)};
}

void select(int ordinal) {
  if (ordinal >= machine.devices) throw Failure("invalid device ordinal");
  machine.selected = ordinal;
}

uint64_t free_bytes() {
  return machine.memory_bytes - std::min(machine.memory_bytes, device_heap.bytes);
}

void* allocate(uint64_t bytes) {
  const DeviceAccess access;
  return bytes <= free_bytes() ? device_heap.allocate(bytes) : nullptr;
}

void* allocate_pinned(uint64_t bytes) { return pinned_heap.allocate(bytes); }

CUstream_st* create_stream() { return *streams.insert(new CUstream_st).first; }
CUevent_st* create_event() { return new CUevent_st; }

void release(void* memory) noexcept {
  finish_all();
  device_heap.release(memory);
}

void release_pinned(void* memory) noexcept {
  finish_all();
  pinned_heap.release(memory);
}

void destroy(CUstream_st* stream) noexcept {
  synchronize(stream);
  streams.erase(stream);
  delete stream;
}

void destroy(CUevent_st* event) noexcept { delete event; }

void copy(CUstream_st* stream, void* to, const void* from, uint64_t bytes, Direction direction) {
  if (direction != Direction::to_host) expect_on_device(to, bytes);
  if (direction != Direction::to_device) expect_on_device(from, bytes);
  if (direction != Direction::on_device) {
    const bool up = direction == Direction::to_device;
    if (!pinned_heap.holds(up ? from : to, bytes)) throw Failure("not pinned memory");
    (up ? machine.uploaded_bytes : machine.downloaded_bytes) += bytes;
  }
  enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

void zero(CUstream_st* stream, void* memory, uint64_t bytes) {
  expect_on_device(memory, bytes);
  enqueue(stream, [=] { std::memset(memory, 0, bytes); });
}

void launch(CUstream_st* stream, const char* name, const void* /*kernel*/, const Grid& grid,
            void** arguments) {
  if (machine.failing_kernel == name) throw Failure(std::string("CUDA: ") + name + " failed");
  ++machine.launches;
  enqueue(stream, [grid, reversed = machine.reversed,
                   thread = *static_cast<std::function<void()>*>(arguments[0])] {
    emulation::run_grid(grid, reversed, thread);
  });
}

void record(CUstream_st* stream, CUevent_st* event) {
  *event = {stream->queue, stream->queue->end()};
}

void wait(CUstream_st* stream, CUevent_st* event) {
  enqueue(stream, [now = *event]() mutable { synchronize(&now); });
}

bool idle(CUstream_st* stream) {
  Queue& queue = *stream->queue;
  if (!queue.pending.empty()) queue.step();
  return queue.pending.empty();
}

void synchronize(CUstream_st* stream) { stream->queue->run_until(stream->queue->end()); }

void synchronize(CUevent_st* event) {
  if (event->queue) event->queue->run_until(event->point);
}

}  // namespace kernels::cuda::backend
}  // namespace octopir
