// The CUDA runtime is linked statically, and looks for the driver at its first call.
#include <cuda_runtime_api.h>

#include <cctype>
#include <fstream>
#include <utility>

#include "kernels/runtime/cuda/backend.hpp"

namespace octopir::kernels::cuda::backend {
namespace {

using std::uint64_t;

/// Of a call that could not throw.
cudaError_t unreported = cudaSuccess;

std::string text_of(cudaError_t status) {
  return std::string(cudaGetErrorString(status)) + " (" + cudaGetErrorName(status) + ")";
}

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) {
    status = std::exchange(unreported, cudaSuccess);
    call = "an earlier release";
  }
  if (status == cudaSuccess) return;
  const bool wrong_build =
      status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion;
  throw Failure(std::string("CUDA: ") + call + " failed: " + text_of(status) +
                (wrong_build ? "; rebuild with -DCMAKE_CUDA_ARCHITECTURES=native" : ""));
}

void check_later(cudaError_t status) {
  if (unreported == cudaSuccess) unreported = status;
}

void* checked_memory(cudaError_t status, void* memory, const char* call) {
  if (status == cudaErrorMemoryAllocation) return nullptr;
  check(status, call);
  return memory;
}

uint64_t attribute(cudaDeviceAttr which, int ordinal) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, ordinal), "cudaDeviceGetAttribute");
  return value;
}

int numa_node_of(int ordinal) {
  char address[32] = {};
  check(cudaDeviceGetPCIBusId(address, sizeof address, ordinal), "cudaDeviceGetPCIBusId");
  for (char& letter : address) letter = static_cast<char>(std::tolower(letter));
  std::ifstream file(std::string("/sys/bus/pci/devices/") + address + "/numa_node");
  int node = 0;
  return file >> node ? node : -1;
}

}  // namespace

Census census() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
    const std::string needed = "CUDA " + std::to_string(CUDART_VERSION / 1000);
    int driver = 0;
    if (status == cudaErrorStubLibrary || cudaDriverGetVersion(&driver) != cudaSuccess) driver = 0;
    if (driver == 0) return {0, "this machine has no NVIDIA driver for " + needed};
    return {0,
            "the NVIDIA driver is for CUDA " + std::to_string(driver / 1000) +
                ", and this program needs one for " + needed +
                " (update it, or build with the older toolkit)",
            true};
  }
  if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
    return {0, "the driver shows this process none (see CUDA_VISIBLE_DEVICES)"};
  }
  return status == cudaSuccess ? Census{count} : Census{0, text_of(status), true};
}

Properties describe(int ordinal) {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, ordinal), "cudaGetDeviceProperties");
  std::string uuid;
  for (const unsigned char byte : device.uuid.bytes) {
    uuid += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  }
  return {.name = device.name,
          .uuid = uuid,
          .multiprocessors = attribute(cudaDevAttrMultiProcessorCount, ordinal),
          .memory_bytes = device.totalGlobalMem,
          .shared_bytes = device.sharedMemPerBlockOptin,
          .clock_hertz = attribute(cudaDevAttrClockRate, ordinal) * 1000,
          .numa_node = numa_node_of(ordinal)};
}

void select(int ordinal) { check(cudaSetDevice(ordinal), "cudaSetDevice"); }

uint64_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return free;
}

void* allocate(uint64_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  return checked_memory(status, memory, "cudaMalloc");
}

void* allocate_pinned(uint64_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMallocHost(&memory, bytes);
  return checked_memory(status, memory, "cudaMallocHost");
}

CUstream_st* create_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreate");
  return stream;
}

CUevent_st* create_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreate");
  return event;
}

// cudaFree need not wait for work that still uses the memory.
void release(void* memory) noexcept {
  check_later(cudaDeviceSynchronize());
  check_later(cudaFree(memory));
}

void release_pinned(void* memory) noexcept {
  check_later(cudaDeviceSynchronize());
  check_later(cudaFreeHost(memory));
}

void destroy(CUstream_st* stream) noexcept { check_later(cudaStreamDestroy(stream)); }
void destroy(CUevent_st* event) noexcept { check_later(cudaEventDestroy(event)); }

void copy(CUstream_st* stream, void* to, const void* from, uint64_t bytes, Direction direction) {
  const cudaMemcpyKind kind = direction == Direction::to_device ? cudaMemcpyHostToDevice
                              : direction == Direction::to_host ? cudaMemcpyDeviceToHost
                                                                : cudaMemcpyDeviceToDevice;
  check(cudaMemcpyAsync(to, from, bytes, kind, stream), "cudaMemcpyAsync");
}

void zero(CUstream_st* stream, void* memory, uint64_t bytes) {
  check(cudaMemsetAsync(memory, 0, bytes, stream), "cudaMemsetAsync");
}

void launch(CUstream_st* stream, const char* name, const void* kernel, const Grid& grid,
            void** arguments) {
  // More than 48 KiB, with the kernel's static shared memory, has to be asked for.
  if (grid.shared_bytes > 0) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(grid.shared_bytes)),
          name);
  }
  check(cudaLaunchKernel(kernel, dim3(grid.blocks, grid.blocks_y, grid.blocks_z),
                         dim3(grid.threads), arguments, grid.shared_bytes, stream),
        name);
}

void record(CUstream_st* stream, CUevent_st* event) {
  check(cudaEventRecord(event, stream), "cudaEventRecord");
}

void wait(CUstream_st* stream, CUevent_st* event) {
  check(cudaStreamWaitEvent(stream, event, 0), "cudaStreamWaitEvent");
}

bool idle(CUstream_st* stream) {
  const cudaError_t status = cudaStreamQuery(stream);
  if (status == cudaErrorNotReady) return false;
  check(status, "queued work");
  return true;
}

void synchronize(CUstream_st* stream) { check(cudaStreamSynchronize(stream), "queued work"); }
void synchronize(CUevent_st* event) { check(cudaEventSynchronize(event), "queued work"); }

}  // namespace octopir::kernels::cuda::backend
