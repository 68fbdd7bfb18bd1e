#include "tests/emulation/threads.hpp"

#include <ucontext.h>

#include <cstring>
#include <memory>
#include <vector>

#include "kernels/runtime/cuda/backend.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace octopir::emulation {
namespace {

using kernels::cuda::kWarp;

constexpr std::size_t kStackBytes = 128 << 10;

struct Barrier {
  unsigned arrived = 0;
  unsigned phase = 0;
};

struct Copy {
  void* to;
  const void* from;
  unsigned group;
};

struct Fiber {
  void* registers[5]{};  ///< for __builtin_setjmp
  const void* stack = nullptr;
  std::size_t stack_bytes = 0;
  std::unique_ptr<char[]> own_stack;
  bool done = true;
  const Barrier* barrier = nullptr;  ///< which it last came to, in `phase`
  unsigned phase = 0;
  std::vector<Copy> copies;
  unsigned groups = 0;  ///< of copies, that it has committed

  bool ready() const { return !done && (barrier == nullptr || barrier->phase != phase); }
};

struct Warp {
  Barrier barrier;
  Slot slots[2][kWarp];  ///< a lane may be one exchange ahead of the others
};

struct alignas(16) Line {
  unsigned char bytes[16];
};

Fiber scheduler;
std::vector<std::unique_ptr<Fiber>> fibers;  // kept from launch to launch
Fiber* running = nullptr;
const std::function<void()>* body = nullptr;
Barrier block;
Warp warps[32];
std::vector<Line> shared;

void leaving([[maybe_unused]] void** frames, [[maybe_unused]] const Fiber& to) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(frames, to.stack, to.stack_bytes);
#endif
}

void arrived([[maybe_unused]] void* frames, [[maybe_unused]] Fiber* from) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(frames, from != nullptr ? &from->stack : nullptr,
                                  from != nullptr ? &from->stack_bytes : nullptr);
#endif
}

// swapcontext makes a system call each time, so it only starts a fiber, and these do the rest.
[[gnu::noinline, gnu::no_sanitize_address]] void jump(Fiber& to) {
  __builtin_longjmp(to.registers, 1);
}

[[gnu::noinline, gnu::no_sanitize_address]] void switch_to(Fiber& from, Fiber& to,
                                                           const ucontext_t* start = nullptr) {
  void* frames = nullptr;
  leaving(&frames, to);
  if (__builtin_setjmp(from.registers) == 0) {
    if (start != nullptr) setcontext(start);
    jump(to);
  }
  arrived(frames, nullptr);
}

void run_threads() {
  arrived(nullptr, &scheduler);
  for (Fiber& self = *running;; self.done = true) {
    switch_to(self, scheduler);
    (*body)();
  }
}

void add_fiber() {
  Fiber& fiber = *fibers.emplace_back(std::make_unique<Fiber>());
  fiber.own_stack.reset(new char[kStackBytes]);
  fiber.stack = fiber.own_stack.get();
  fiber.stack_bytes = kStackBytes;
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = fiber.own_stack.get();
  context.uc_stack.ss_size = kStackBytes;
  makecontext(&context, run_threads, 0);
  running = &fiber;
  switch_to(scheduler, fiber, &context);
}

void wait_at(Barrier& barrier, unsigned threads) {
  running->barrier = &barrier;
  running->phase = barrier.phase;
  if (++barrier.arrived == threads) barrier = {0, barrier.phase + 1};
  switch_to(*running, scheduler);
}

/// Gives each of the warp's threads that can go on one turn. Returns how many did.
unsigned step_warp(unsigned warp, bool reversed) {
  unsigned turns = 0;
  for (unsigned i = 0; i < kWarp; ++i) {
    threadIdx.x = warp * kWarp + (reversed ? kWarp - 1 - i : i);
    running = fibers[threadIdx.x].get();
    if (!running->ready()) continue;
    switch_to(scheduler, *running);
    ++turns;
  }
  return turns;
}

void run_block(bool reversed) {
  const unsigned count = blockDim.x / kWarp;
  block = {};
  for (unsigned w = 0; w < count; ++w) warps[w].barrier = {};
  for (unsigned t = 0; t < blockDim.x; ++t) {
    fibers[t]->done = false;
    fibers[t]->barrier = nullptr;
    fibers[t]->copies.clear();
  }
  for (Line& line : shared) std::memset(&line, 0xA5, sizeof line);

  for (bool moved = true; moved;) {
    moved = false;
    for (unsigned w = 0; w < count; ++w) {
      // After a barrier of the block, the warps start again from the first.
      const unsigned phase = block.phase;
      while (block.phase == phase && step_warp(reversed ? count - 1 - w : w, reversed) > 0) {
        moved = true;
      }
      if (block.phase != phase) break;
    }
  }
  for (unsigned t = 0; t < blockDim.x; ++t) {
    if (fibers[t]->done) continue;
    fibers.clear();
    throw kernels::cuda::Failure("thread " + std::to_string(t) + " waits for ever at a barrier");
  }
}

}  // namespace

void run_grid(const kernels::cuda::Grid& grid, bool reversed, const std::function<void()>& thread) {
  while (fibers.size() < grid.threads) add_fiber();
  body = &thread;
  shared = std::vector<Line>((grid.shared_bytes + sizeof(Line) - 1) / sizeof(Line));
  blockDim = {grid.threads, 1, 1};
  gridDim = {static_cast<unsigned>(grid.blocks), static_cast<unsigned>(grid.blocks_y),
             static_cast<unsigned>(grid.blocks_z)};
  const std::uint64_t blocks = grid.blocks * grid.blocks_y * grid.blocks_z;
  for (std::uint64_t i = 0; i < blocks; ++i) {
    const auto b = static_cast<unsigned>(reversed ? blocks - 1 - i : i);
    blockIdx = {b % gridDim.x, b / gridDim.x % gridDim.y, b / gridDim.x / gridDim.y};
    run_block(reversed);
  }
}

void block_barrier() { wait_at(block, blockDim.x); }

const Slot* warp_exchange(const void* mine, std::size_t bytes) {
  Warp& warp = warps[threadIdx.x / kWarp];
  Slot* slots = warp.slots[warp.barrier.phase % 2];
  std::memcpy(&slots[threadIdx.x % kWarp], mine, bytes);
  wait_at(warp.barrier, kWarp);
  return slots;
}

void* dynamic_shared() { return shared.data(); }

void start_copy(void* to, const void* from) {
  std::memset(to, 0xA5, sizeof(Line));
  running->copies.push_back({to, from, running->groups});
}

void commit_copies() { ++running->groups; }

void await_copies(unsigned pending_groups) {
  std::erase_if(running->copies, [&](const Copy& copy) {
    if (running->groups - copy.group <= pending_groups) return false;
    *static_cast<Line*>(copy.to) = copy.from ? *static_cast<const Line*>(copy.from) : Line{};
    return true;
  });
}

}  // namespace octopir::emulation
