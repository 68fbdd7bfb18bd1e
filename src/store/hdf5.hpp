// The part of HDF5's C interface that the database and the results use, with handles that close
// themselves and failures that throw.
#pragma once

#include <hdf5.h>

#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace octopir::h5 {

/// A failed HDF5 call, with the library's innermost reason. Callers add the file and the remedy.
class Failure : public std::runtime_error {
 public:
  using runtime_error::runtime_error;

  /// If a system call failed, as when no descriptor is left, fails with that. Call this before
  /// taking `file` for damaged.
  void blame_system(const std::string& file) const;
};

/// Stops HDF5 from printing its error stack. Call before any other use of the library.
void start();

[[noreturn]] void throw_last_failure();

/// Passes on an HDF5 call's result, unless it is negative.
template <class Result>
Result check(Result result) {
  if (result < 0) throw_last_failure();
  return result;
}

/// Owns an identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

  /// Closes now, and reports what a destructor cannot: a failure to write.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_;
};

/// File access without locks, which parallel file systems often lack. No file is changed in place
/// under its final name, so none are needed.
Handle unlocked_access();

/// A dataspace with these extents; with none, a scalar.
Handle space(std::span<const hsize_t> extents);

Handle create_group(hid_t parent, const std::string& name);

/// One value of any type.
void set_attribute(hid_t object, const char* name, hid_t type, const void* value);

void set_attribute(hid_t object, const char* name, u64 value);

/// UTF-8 of variable length, which h5py reads as `str`.
void set_attribute(hid_t object, const char* name, const std::string& value);

}  // namespace octopir::h5
