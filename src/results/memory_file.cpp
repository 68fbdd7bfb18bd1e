#include "results/memory_file.hpp"

#include <memory>

namespace octopir::h5 {
namespace {

/// Of an attribute or a dataset. A damaged extent must not be taken at its word.
constexpr u64 kMaxValues = u64{1} << 28;

Handle access_in_memory() {
  start();
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_fapl_core(access, 64 * kKiB, /*backing_store=*/false));
  return access;
}

/// HDF5 first looks on the disk for a file of this name, and takes two of one name for the same.
std::string unused_name() {
  static u64 count = 0;
  return fmt::format("/dev/null/{}", count++);
}

u64 values_of(hid_t space, const char* name) {
  const u64 count = check(H5Sget_simple_extent_npoints(space));
  if (count > kMaxValues) throw Failure(fmt::format("{} is too large", name));
  return count;
}

/// Into one value of `type`, if there is such an attribute.
void read_attribute(hid_t object, const char* name, hid_t type, void* value) {
  if (check(H5Aexists(object, name)) == 0) return;
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  if (values_of(Handle(H5Aget_space(attribute)), name) != 1) {
    throw Failure(fmt::format("{} is not one value", name));
  }
  check(H5Aread(attribute, type, value));
}

/// A callback for either of HDF5's iterations.
template <class Info>
herr_t note_name(hid_t /*object*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

void copy_attribute(hid_t from, hid_t to, const char* name) {
  const Handle attribute(H5Aopen(from, name, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  const Handle extents(H5Aget_space(attribute));
  Bytes value(std::max<u64>(1, values_of(extents, name)) * H5Tget_size(type));
  check(H5Aread(attribute, type, value.data()));
  const Handle copy(H5Acreate2(to, name, type, extents, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(copy, type, value.data()));
  check(H5Dvlen_reclaim(type, extents, H5P_DEFAULT, value.data()));
}

}  // namespace

Handle create_in_memory() {
  return Handle(H5Fcreate(unused_name().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access_in_memory()));
}

Handle open_in_memory(ByteView image) {
  const Handle access = access_in_memory();
  check(H5Pset_file_image(access, const_cast<u8*>(image.data()), image.size()));
  return Handle(H5Fopen(unused_name().c_str(), H5F_ACC_RDONLY, access));
}

Bytes image_of(hid_t file) {
  check(H5Fflush(file, H5F_SCOPE_GLOBAL));
  Bytes bytes(check(H5Fget_file_image(file, nullptr, 0)));
  check(H5Fget_file_image(file, bytes.data(), bytes.size()));
  return bytes;
}

bool has_link(hid_t group, const std::string& name) {
  return check(H5Lexists(group, name.c_str(), H5P_DEFAULT)) > 0;
}

std::vector<std::string> links_in(hid_t group) {
  std::vector<std::string> names;
  check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, note_name<H5L_info_t>, &names));
  return names;
}

void copy_missing(hid_t from, hid_t to) {
  std::vector<std::string> attributes;
  check(H5Aiterate2(from, H5_INDEX_NAME, H5_ITER_INC, nullptr, note_name<H5A_info_t>, &attributes));
  for (const std::string& name : attributes) {
    if (check(H5Aexists(to, name.c_str())) == 0) copy_attribute(from, to, name.c_str());
  }
  for (const std::string& name : links_in(from)) {
    if (has_link(to, name)) continue;
    // H5Ocopy of HDF5 1.10 crashes on a group with many strings, as `h5repack --latest` stores it.
    const Handle member(H5Oopen(from, name.c_str(), H5P_DEFAULT));
    if (H5Iget_type(member) == H5I_GROUP) {
      copy_missing(member, create_group(to, name));
    } else {
      check(H5Ocopy(from, name.c_str(), to, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
    }
  }
}

u64 number_in(hid_t object, const char* name) {
  u64 value = 0;
  read_attribute(object, name, H5T_STD_U64LE, &value);
  return value;
}

std::string text_in(hid_t object, const char* name) {
  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  char* text = nullptr;
  read_attribute(object, name, type, static_cast<void*>(&text));
  const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
  return text == nullptr ? "" : text;
}

std::vector<double> values_in(hid_t group, const char* name) {
  const Handle dataset(H5Dopen2(group, name, H5P_DEFAULT));
  std::vector<double> values(values_of(Handle(H5Dget_space(dataset)), name));
  if (values.empty()) throw Failure(fmt::format("{} is empty", name));
  check(H5Dread(dataset, H5T_IEEE_F64LE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

}  // namespace octopir::h5
