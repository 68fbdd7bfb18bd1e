#include "kernels/runtime/cuda/device.hpp"

#include <iomanip>
#include <sstream>

namespace octopir::kernels::cuda {
namespace {

using std::uint64_t;

std::string size_text(uint64_t bytes) {
  std::ostringstream text;
  const int power = bytes >> 30 != 0 ? 3 : bytes >> 20 != 0 ? 2 : 1;
  text << std::fixed << std::setprecision(1)
       << static_cast<double>(bytes) / static_cast<double>(uint64_t{1} << 10 * power) << ' '
       << " KMG"[power] << "iB";
  return text.str();
}

bool within_limits(const Grid& grid, const Properties& device) {
  return grid.blocks < uint64_t{1} << 31 && grid.blocks_y < 1 << 16 && grid.blocks_z < 1 << 16 &&
         grid.threads % kWarp == 0 && grid.threads >= kWarp && grid.threads <= 1024 &&
         grid.shared_bytes <= device.shared_bytes;
}

}  // namespace

PinnedBytes::PinnedBytes(uint64_t size)
    : data_(size > 0 ? backend::allocate_pinned(size) : nullptr, backend::release_pinned),
      size_(size) {
  if (size == 0 || data_) return;
  throw Failure("cannot pin " + size_text(size) +
                " of host memory for the GPU; lower run.memory_bytes");
}

Device& Device::open(int ordinal) {
  // Never destroyed: at exit the CUDA runtime may be gone first.
  static auto& devices = *new std::map<int, Device*>;
  backend::select(ordinal);
  Device*& device = devices[ordinal];
  if (device == nullptr) device = new Device(ordinal);
  return *device;
}

std::vector<Check> Device::check(SelfCheck self_check) {
  std::set<const void*> launched;
  std::set<const void*>* const outer = std::exchange(under_check_, &launched);
  std::vector<Check> results;
  try {
    results = self_check(*this);
    work_.synchronize();
  } catch (...) {
    under_check_ = outer;
    throw;
  }
  under_check_ = outer;
  if (std::ranges::all_of(results, &std::string::empty, &Check::failure)) {
    passed_.insert(self_check);
    checked_kernels_.merge(launched);
  }
  return results;
}

void Device::require(SelfCheck self_check) {
  if (passed_.contains(self_check)) return;
  for (const Check& result : check(self_check)) {
    if (result.failure.empty()) continue;
    throw Failure("on the " + properties_.name + ", kernel " + result.kernel + " (" +
                  result.variant + ") differs from its reference at " + result.failure);
  }
}

void launch_untyped(Device& device, const char* name, const void* kernel, const Grid& grid,
                    void** arguments) {
  if (grid.blocks == 0 || grid.blocks_y == 0 || grid.blocks_z == 0) return;
  if (!within_limits(grid, device.properties())) {
    std::ostringstream text;
    text << "kernel " << name << " cannot run as " << grid.blocks << " x " << grid.blocks_y << " x "
         << grid.blocks_z << " blocks of " << grid.threads << " threads and " << grid.shared_bytes
         << " shared bytes; use a smaller batch or more ranks";
    throw Failure(text.str());
  }
  if (device.under_check_ != nullptr) {
    device.under_check_->insert(kernel);
  } else if (!device.checked_kernels_.contains(kernel)) {
    throw std::logic_error(std::string("internal fault: no self-check has run kernel ") + name);
  }
  backend::launch(device.work().handle(), name, kernel, grid, arguments);
}

uint64_t Device::free_bytes() {
  trim();
  return backend::free_bytes();
}

void Device::trim() {
  for (const auto& [bytes, memory] : spare_) backend::release(memory);
  spare_.clear();
  spare_bytes_ = 0;
}

// Reuse is safe because all work on a buffer is in one stream, or is waited for by that stream.
void* Device::allocate(uint64_t bytes, const char* purpose) {
  if (bytes == 0) return nullptr;
  void* memory = nullptr;
  if (const auto spare = spare_.extract(bytes)) {
    memory = spare.mapped();
    spare_bytes_ -= bytes;
  } else if (memory = backend::allocate(bytes); memory == nullptr) {
    trim();
    memory = backend::allocate(bytes);
  }
  if (memory == nullptr) {
    throw Failure("the " + properties_.name + " has no room for " + size_text(bytes) + " of " +
                  purpose + ": " + size_text(backend::free_bytes()) + " of " +
                  size_text(properties_.memory_bytes) + " are free, and this rank holds " +
                  size_text(held_bytes_) +
                  "; use a smaller batch, more GPUs or a lower run.gpu_memory_bytes");
  }
  held_bytes_ += bytes;
  return memory;
}

void Device::release(void* memory, uint64_t bytes) noexcept {
  held_bytes_ -= bytes;
  spare_.emplace(bytes, memory);
  spare_bytes_ += bytes;
  if (spare_bytes_ > most_spare_bytes_) trim();
}

}  // namespace octopir::kernels::cuda
