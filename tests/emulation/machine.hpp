// The emulated node, as a test sets it up and observes it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

struct CUstream_st;

namespace octopir::emulation {

struct Machine {
  int devices = 8;
  std::uint64_t memory_bytes = std::uint64_t{1} << 30;  ///< what can be allocated, on each
  std::vector<int> numa_nodes;                          ///< of each, if they are known
  bool reversed = false;                                ///< the order of blocks and threads
  std::string failing_kernel;                           ///< whose launches fail
  std::string failing_nccl_call;
  bool nccl_links_are_down = false;    ///< sends and receives are accepted, and fail later
  bool nccl_links_are_silent = false;  ///< they are accepted, and never end or fail
  bool nccl_adds_wrongly = false;

  int selected = 0;
  std::uint64_t nccl_calls = 0;
  std::uint64_t nccl_scatters = 0;
  std::uint64_t launches = 0;
  std::uint64_t uploaded_bytes = 0;
  std::uint64_t downloaded_bytes = 0;
};

inline Machine machine;

/// Adds work to a stream. It runs as late as CUDA allows, when something waits for it, so that a
/// missing wait gives wrong bytes.
void enqueue(CUstream_st* stream, std::function<void()> work);

/// The same for work that waits for another process. The stream stands until `done()` says so.
void enqueue_wait(CUstream_st* stream, std::function<bool()> done);

/// Throws unless these bytes are inside one allocation on the device.
void expect_on_device(const void* memory, std::uint64_t bytes);

}  // namespace octopir::emulation
