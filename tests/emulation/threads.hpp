// The threads of an emulated kernel: fibers that take turns, a block at a time.
#pragma once

#include <functional>

#include "kernels/runtime/cuda/launch.hpp"

struct dim3 {
  unsigned x = 0, y = 0, z = 0;
};
inline dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace octopir::emulation {

/// Runs `thread` for each thread of the grid. A warp runs as far ahead of the next as barriers let
/// it, and so does a lane, so a missing barrier shows in one of the two orders. Throws if some
/// threads wait for others that never come, or have returned.
void run_grid(const kernels::cuda::Grid& grid, bool reversed, const std::function<void()>& thread);

void block_barrier();

struct alignas(8) Slot {
  unsigned char bytes[32];
};

/// Waits for the whole warp, and gives each lane's `mine`. They last until the next such call.
const Slot* warp_exchange(const void* mine, std::size_t bytes);

void* dynamic_shared();

// A thread's asynchronous copies of 16 bytes, or of zeros from null. Each spoils its destination at
// once and fills it as late as it may, so a missing wait or barrier shows on either side.
void start_copy(void* to, const void* from);
void commit_copies();
void await_copies(unsigned pending_groups);

/// Throws if a word of a kernel's argument is an address on the host, which a GPU could not follow.
void refuse_host_pointers(const char* kernel, const void* argument, std::size_t bytes);

}  // namespace octopir::emulation
