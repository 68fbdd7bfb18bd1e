// For a build with no CUDA toolkit, which finds no device.
#include "kernels/runtime/cuda/backend.hpp"

namespace octopir::kernels::cuda::backend {
namespace {

[[noreturn]] void refuse() { throw Failure("there is no GPU: " + census().why_none); }

}  // namespace

Census census() { return {0, "this program was built without CUDA"}; }

Properties describe(int) { refuse(); }
void select(int) { refuse(); }
std::uint64_t free_bytes() { refuse(); }
void* allocate(std::uint64_t) { refuse(); }
void* allocate_pinned(std::uint64_t) { refuse(); }
CUstream_st* create_stream() { refuse(); }
CUevent_st* create_event() { refuse(); }
void release(void*) noexcept {}
void release_pinned(void*) noexcept {}
void destroy(CUstream_st*) noexcept {}
void destroy(CUevent_st*) noexcept {}
void copy(CUstream_st*, void*, const void*, std::uint64_t, Direction) { refuse(); }
void zero(CUstream_st*, void*, std::uint64_t) { refuse(); }
void launch(CUstream_st*, const char*, const void*, const Grid&, void**) { refuse(); }
void record(CUstream_st*, CUevent_st*) { refuse(); }
void wait(CUstream_st*, CUevent_st*) { refuse(); }
bool idle(CUstream_st*) { refuse(); }
void synchronize(CUstream_st*) { refuse(); }
void synchronize(CUevent_st*) { refuse(); }

}  // namespace octopir::kernels::cuda::backend
