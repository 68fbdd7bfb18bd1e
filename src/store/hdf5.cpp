#include "store/hdf5.hpp"

#include <cerrno>
#include <charconv>

namespace octopir::h5 {

void Failure::blame_system(const std::string& file) const {
  constexpr std::string_view kLabel = "errno = ";  // HDF5 keeps the number only in its text
  const std::string_view reason = what();
  const std::size_t at = reason.rfind(kLabel);
  if (at == std::string_view::npos) return;
  int code = 0;
  std::from_chars(reason.data() + at + kLabel.size(), reason.data() + reason.size(), code);
  if (code == 0 || code == EINVAL || code == EOVERFLOW) return;  // a wild offset, from the file
  errno = code;
  fail_errno(file + ": cannot read");
}

void start() {
  // At exit HDF5 would try again to close a file whose close has failed, and crash.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

void throw_last_failure() {
  std::string reason;
  const auto keep_first = [](unsigned, const H5E_error2_t* entry, void* out) -> herr_t {
    auto& text = *static_cast<std::string*>(out);
    if (text.empty() && entry->desc != nullptr) text = entry->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &reason);
  throw Failure(reason.empty() ? "HDF5 gave no reason" : reason);
}

Handle unlocked_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access, false, true));
  return access;
}

Handle space(std::span<const hsize_t> extents) {
  if (extents.empty()) return Handle(H5Screate(H5S_SCALAR));
  return Handle(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

Handle create_group(hid_t parent, const std::string& name) {
  return Handle(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

void set_attribute(hid_t object, const char* name, hid_t type, const void* value) {
  const Handle attribute(H5Acreate2(object, name, type, space({}), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, value));
}

void set_attribute(hid_t object, const char* name, u64 value) {
  set_attribute(object, name, H5T_STD_U64LE, &value);
}

void set_attribute(hid_t object, const char* name, const std::string& value) {
  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  const char* text = value.c_str();
  set_attribute(object, name, type, static_cast<const void*>(&text));
}

}  // namespace octopir::h5
