// A GPU and its memory, in plain C++. One thread of a process makes all of these calls, and each
// throws a Failure if the device does.
#pragma once

#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "kernels/probe/probe.hpp"
#include "kernels/runtime/cuda/staging.hpp"

namespace octopir::kernels::cuda {

/// Runs a family of kernels on small inputs, and compares them with their references.
using SelfCheck = std::vector<Check> (*)(Device&);

class Device {
 public:
  static Census census() { return backend::census(); }

  /// Of a device that need not be opened, which would take memory on it.
  static Properties describe(int ordinal) { return backend::describe(ordinal); }

  /// Makes it the device of this thread. It lives as long as the process does.
  static Device& open(int ordinal);

  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const Properties& properties() const { return properties_; }

  /// Where every kernel runs, and every DeviceBuffer is filled and read.
  const Stream& work() const { return work_; }

  /// For copies in that stream.
  Staging& staging() { return staging_; }

  /// Fails unless `self_check` passes, which is tried once. The device refuses to launch a kernel,
  /// or an instance of a template, that no self-check has run.
  void require(SelfCheck self_check);

  /// Runs it again, and gives the results instead of failing.
  std::vector<Check> check(SelfCheck self_check);

  std::uint64_t free_bytes();

  /// Gives the driver back the memory that was kept for reuse.
  void trim();

  /// How much may be kept for reuse: at first, an eighth of the device's memory.
  void keep_at_most(std::uint64_t bytes) { most_spare_bytes_ = bytes; }

 private:
  template <class T>
  friend class DeviceBuffer;
  friend class Feeder;
  friend void launch_untyped(Device&, const char*, const void*, const Grid&, void**);

  explicit Device(int ordinal) : properties_(backend::describe(ordinal)) {}

  void* allocate(std::uint64_t bytes, const char* purpose);
  void release(void* memory, std::uint64_t bytes) noexcept;

  Properties properties_;
  Stream work_;
  Staging staging_{work_};
  Stream feed_;
  Staging feed_staging_{feed_};

  std::multimap<std::uint64_t, void*> spare_;  ///< by size
  std::uint64_t spare_bytes_ = 0;
  std::uint64_t most_spare_bytes_ = properties_.memory_bytes / 8;
  std::uint64_t held_bytes_ = 0;

  std::set<SelfCheck> passed_;
  std::set<const void*> checked_kernels_;
  std::set<const void*>* under_check_ = nullptr;  ///< what the running self-check has launched
};

/// An array on the device, aligned to 256 bytes. It may be dropped while queued work still uses it,
/// and making another of the same size then costs no call to the driver.
template <class T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;

  /// With any contents. `purpose` completes "no room for 2 GiB of ...".
  DeviceBuffer(Device& device, std::uint64_t size, const char* purpose)
      : device_(&device),
        data_(static_cast<T*>(device.allocate(size * sizeof(T), purpose))),
        size_(size) {}

  DeviceBuffer(Device& device, std::span<const T> values, const char* purpose)
      : DeviceBuffer(device, values.size(), purpose) {
    upload(values);
  }

  DeviceBuffer(DeviceBuffer&& other) noexcept { swap(other); }
  DeviceBuffer& operator=(DeviceBuffer other) noexcept {
    swap(other);
    return *this;
  }
  ~DeviceBuffer() {
    if (data_ != nullptr) device_->release(data_, size_ * sizeof(T));
  }

  Device& device() const { return *device_; }

  /// For kernels: the host cannot read through it.
  T* data() const { return data_; }
  std::uint64_t size() const { return size_; }

  void zero() { device_->work().zero(data_, size_ * sizeof(T)); }

  /// Into the elements from `first` on. `values` may change after the call.
  void upload(std::span<const T> values, std::uint64_t first = 0) {
    device_->staging().upload(at(first, values.size()), values.data(), values.size_bytes());
  }

  /// Waits for all queued work.
  void download(std::span<T> values, std::uint64_t first = 0) const {
    device_->staging().download(values.data(), at(first, values.size()), values.size_bytes());
  }

  std::vector<T> download() const {
    std::vector<T> values(size_);
    download(values);
    return values;
  }

 private:
  T* at(std::uint64_t first, std::uint64_t count) const {
    if (first + count > size_) throw std::out_of_range("a copy overruns a DeviceBuffer");
    return data_ + first;
  }

  void swap(DeviceBuffer& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  Device* device_ = nullptr;
  T* data_ = nullptr;
  std::uint64_t size_ = 0;
};

}  // namespace octopir::kernels::cuda
