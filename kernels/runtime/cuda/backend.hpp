// The calls that reach a GPU. A program links one back end: backend/cudart.cpp, backend/none.cpp in
// a build with no toolkit, or the tests' emulation. Only the runtime calls these.
//
// Each means what the CUDA call of a like name does, and throws a Failure if that fails.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "kernels/runtime/cuda/launch.hpp"

struct CUstream_st;
struct CUevent_st;

namespace octopir::kernels::cuda {

class Failure : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

struct Census {
  int devices = 0;        ///< that this process may use
  std::string why_none;   ///< completes "There is no GPU: ..."
  bool unusable = false;  ///< there seems to be one, but its driver does not serve this program
};

struct Properties {
  std::string name;
  std::string uuid;  ///< the same in every process, whatever CUDA_VISIBLE_DEVICES says
  std::uint64_t multiprocessors = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t shared_bytes = 0;  ///< the most that a block can have
  std::uint64_t clock_hertz = 0;
  int numa_node = -1;  ///< that its bus is attached to, if the system says
};

namespace backend {

enum class Direction { to_device, to_host, on_device };

Census census();
Properties describe(int ordinal);

/// The device of the calls below, on this thread.
void select(int ordinal);

std::uint64_t free_bytes();

/// These give null when memory has run out.
void* allocate(std::uint64_t bytes);
void* allocate_pinned(std::uint64_t bytes);

CUstream_st* create_stream();
CUevent_st* create_event();

// These run in destructors, so the next call that can throw reports their failures.
void release(void* memory) noexcept;
void release_pinned(void* memory) noexcept;
void destroy(CUstream_st* stream) noexcept;
void destroy(CUevent_st* event) noexcept;

void copy(CUstream_st* stream, void* to, const void* from, std::uint64_t bytes,
          Direction direction);
void zero(CUstream_st* stream, void* memory, std::uint64_t bytes);
void launch(CUstream_st* stream, const char* name, const void* kernel, const Grid& grid,
            void** arguments);

void record(CUstream_st* stream, CUevent_st* event);
void wait(CUstream_st* stream, CUevent_st* event);
bool idle(CUstream_st* stream);
void synchronize(CUstream_st* stream);
void synchronize(CUevent_st* event);

}  // namespace backend
}  // namespace octopir::kernels::cuda
