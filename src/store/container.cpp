#include "store/container.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "store/database.hpp"
#include "store/hdf5.hpp"

namespace octopir {
namespace {

using h5::check;
using h5::Handle;

constexpr std::string_view kSignature = "\x89HDF\r\n\x1a\n";

/// Calls `visit(name, field)` for each number that every layout has.
template <class AnyHeader, class Visit>
void each_number(AnyHeader& header, Visit visit) {
  visit("records", header.shape.records);
  visit("record_bytes", header.shape.record_bytes);
  visit("blocks", header.shape.blocks);
  visit("block_bytes", header.shape.block_bytes);
  visit("name_bytes", header.name_bytes);
}

/// Calls `offset_of(dataset)` for each dataset of a file with this header, the payload first.
template <class OffsetOf>
FileMap map_datasets(const Header& header, OffsetOf offset_of) {
  FileMap map{header, arrays_of(header)};
  const bool is_paged = layout_of(header.shape).proves_blocks();
  for (Array& array : map.arrays) {
    const bool has_leaves = is_paged && &array == &map.arrays[kPayload];
    array.at = offset_of(array);
    array.checksums_at = offset_of(Array{.name = has_leaves ? "leaves" : array.name + "_sha256",
                                         .rows = array.spans(),
                                         .columns = sizeof(Digest)});
  }
  map.digest_at = offset_of(Array{.name = "digest", .rows = sizeof(Digest)});
  if (is_paged) map.signature_at = offset_of(Array{.name = "signature", .rows = kSignatureRoom});
  return map;
}

hid_t element_type(const Array& array) {
  if (array.element_bytes == sizeof(u64)) return H5T_STD_U64LE;
  return array.element_bytes == sizeof(u32) ? H5T_STD_U32LE : H5T_STD_U8LE;
}

Handle space_of(const Array& array) {
  const std::array<hsize_t, 2> extents{array.rows, array.columns};
  return h5::space(std::span(extents).first(array.name == "payload" || array.columns > 1 ? 2 : 1));
}

/// Of fixed length: strings of variable length go to a heap that has no checksum, and HDF5 can
/// hang or crash on a damaged one.
void write_text(hid_t file, const char* name, std::string_view text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, text.size()));
  check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  const Handle attribute(H5Acreate2(file, name, type, h5::space({}), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, text.data()));
}

Handle create_file(const fs::path& path, u64 payload_bytes) {
  const Handle access = h5::unlocked_access();
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));  // metadata has checksums
  check(H5Pset_alignment(access, payload_bytes, kPayloadAlignment));    // of objects that large
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  check(H5Pset_obj_track_times(creation, false));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access));
}

u64 create_dataset(hid_t file, const Array& array) {
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_layout(creation, H5D_CONTIGUOUS));
  check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  check(H5Pset_obj_track_times(creation, false));
  const Handle dataset(H5Dcreate2(file, array.name.c_str(), element_type(array), space_of(array),
                                  H5P_DEFAULT, creation, H5P_DEFAULT));
  return H5Dget_offset(dataset);
}

/// Opens a root attribute that is one value of this class.
Handle open_scalar(hid_t file, const char* name, H5T_class_t kind) {
  Handle attribute(H5Aopen(file, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1 ||
      H5Tget_class(Handle(H5Aget_type(attribute))) != kind) {
    throw h5::Failure(fmt::format("attribute '{}' has the wrong type", name));
  }
  return attribute;
}

u64 read_number(hid_t file, const char* name) {
  u64 value = 0;
  check(H5Aread(open_scalar(file, name, H5T_INTEGER), H5T_NATIVE_UINT64, &value));
  return value;
}

/// The start of a string of fixed or variable length.
std::string read_text(hid_t file, const char* name, u64 longest = 64) {
  const Handle attribute = open_scalar(file, name, H5T_STRING);
  const Handle type(H5Tcopy(Handle(H5Aget_type(attribute))));
  if (check(H5Tis_variable_str(type)) > 0) {
    char* text = nullptr;
    check(H5Aread(attribute, type, static_cast<void*>(&text)));
    const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
    return text == nullptr ? "" : std::string(text, strnlen(text, longest));
  }
  std::vector<char> text(longest + 1);
  check(H5Tset_size(type, longest));
  check(H5Aread(attribute, type, text.data()));
  return text.data();
}

std::string read_format(hid_t file) {
  if (check(H5Aexists(file, "format")) == 0) return "";
  // A results file keeps the text in the heap that write_text avoids.
  if (check(H5Lexists(file, "cases", H5P_DEFAULT)) > 0) return "octopir-results";
  return read_text(file, "format");
}

void refuse_foreign(hid_t file, const std::string& name) {
  const std::string format = read_format(file);
  if (format == "octopir-results") {
    fail(Status::bad_input,
         "{} holds the results of a run, not a database; give a file from `octopir pack` or "
         "`octopir synth`",
         name);
  }
  if (format != kDatabaseFormat) {
    fail(Status::bad_input,
         "{} is an HDF5 file, but not an octopir database; make one with `octopir pack`", name);
  }
}

Header read_header(hid_t file, const std::string& name) {
  refuse_foreign(file, name);
  const u64 version = read_number(file, "format_version");
  const auto require_known = [&](u64 newest) {
    if (version <= newest) return;
    fail(Status::bad_input, "{} has format version {}, and this octopir reads {}; use a newer one",
         name, version, newest);
  };
  require_known(kDatabaseVersion);
  Header header;
  const std::string layout = read_text(file, "layout");
  const auto known = std::ranges::find(layouts(), layout, &Layout::name);
  if (known == layouts().end()) {
    fail(Status::bad_input, "{} has the layout '{}', which this octopir lacks; use a newer one",
         name, layout);
  }
  require_known((*known)->format_version());
  header.shape.layout = static_cast<LayoutKind>(known - layouts().begin());
  const auto read = [&](const char* key) { return read_number(file, key); };
  each_number(header, [&](const char* key, u64& value) { value = read(key); });
  if (!(*known)->read_own_numbers(read, header) || version != (*known)->format_version() ||
      !is_valid(header)) {
    throw h5::Failure("its attributes are impossible");
  }
  return header;
}

u64 find_dataset(hid_t file, u64 file_bytes, const Array& array) {
  const auto require = [&](bool holds, std::string_view otherwise) {
    if (!holds) throw h5::Failure(fmt::format("dataset '{}' {}", array.name, otherwise));
  };
  const char* name = array.name.c_str();
  require(check(H5Lexists(file, name, H5P_DEFAULT)) > 0, "is missing");
  H5L_info_t link{};
  check(H5Lget_info(file, name, &link, H5P_DEFAULT));
  require(link.type == H5L_TYPE_HARD, "is a link");  // HDF5 would open whatever file it names

  const Handle dataset(H5Dopen2(file, name, H5P_DEFAULT));
  const u64 offset = H5Dget_offset(dataset);
  require(offset != HADDR_UNDEF, "is not stored contiguously");
  require(check(H5Tequal(Handle(H5Dget_type(dataset)), element_type(array))) > 0 &&
              check(H5Sextent_equal(Handle(H5Dget_space(dataset)), space_of(array))) > 0,
          "does not match the attributes");
  require(offset <= file_bytes && array.bytes() <= file_bytes - offset, "lies outside the file");
  return offset;
}

bool has_signature(const File& file) {
  std::array<u8, kSignature.size()> head{};
  if (file.size() < head.size()) return false;
  file.read_at(0, head);
  return text_of(head) == kSignature;
}

}  // namespace

FileMap create_container(const fs::path& path, const std::string& shown_as, const Header& header,
                         const std::string& recipe) {
  h5::start();
  try {
    Handle file = create_file(path, header.shape.payload_bytes());
    write_text(file, "format", kDatabaseFormat);
    h5::set_attribute(file, "format_version", layout_of(header.shape).format_version());
    write_text(file, "layout", layout_of(header.shape).name());
    each_number(header, [&](const char* key, u64 value) { h5::set_attribute(file, key, value); });
    for (const auto& [key, value] : layout_of(header.shape).own_numbers(header)) {
      h5::set_attribute(file, key, value);
    }
    if (!recipe.empty()) write_text(file, "recipe", recipe);
    FileMap map =
        map_datasets(header, [&](const Array& array) { return create_dataset(file, array); });
    file.close();
    return map;
  } catch (const h5::Failure& failure) {
    fail(Status::environment, "{}: cannot write: {}", shown_as, failure.what());
  }
}

FileMap read_container(const File& file) {
  if (file.size() == 0) {
    fail(Status::bad_input, "{} is empty, not a database; make or copy it again", file.name());
  }
  if (!has_signature(file)) {
    fail(Status::bad_input, "{} is not an octopir database; make one from it with `octopir pack`",
         file.name());
  }
  h5::start();
  try {
    const Handle root(H5Fopen(file.name().c_str(), H5F_ACC_RDONLY, h5::unlocked_access()));
    FileMap map = map_datasets(read_header(root, file.name()), [&](const Array& array) {
      return find_dataset(root, file.size(), array);
    });
    if (check(H5Aexists(root, "recipe")) > 0)
      map.recipe = read_text(root, "recipe", kMaxRecipeBytes);
    return map;
  } catch (const h5::Failure& failure) {
    failure.blame_system(file.name());
    constexpr u64 kSuperblockBytes = 48;  // it holds the size that the file should have
    const std::string_view reason = failure.what();
    if (file.size() >= kSuperblockBytes && !reason.starts_with("truncated")) {
      fail_damaged(file, reason);
    }
    fail(Status::bad_input, "{} is truncated after {}; make or copy it again", file.name(),
         counted(file.size(), "byte"));
  }
}

std::optional<std::string> format_of(const fs::path& path) {
  h5::start();
  try {
    return read_format(Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, h5::unlocked_access())));
  } catch (const h5::Failure& failure) {
    failure.blame_system(path.string());
    return std::nullopt;
  }
}

void fail_damaged(const File& file, std::string_view cause) {
  fail(Status::bad_input, "{} is damaged: {}; make or copy it again", file.name(), cause);
}

bool is_hdf5(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && has_signature(File::for_reading(path));
}

}  // namespace octopir
