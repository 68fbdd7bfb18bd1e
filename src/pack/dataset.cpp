// The rows of a dataset in a user's HDF5 file. HDF5 takes one thread, so they are spilled first.
#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "pack/arrays.hpp"
#include "pack/remarks.hpp"
#include "store/hdf5.hpp"

namespace octopir {
namespace {

std::vector<std::string> datasets_in(hid_t file) {
  std::vector<std::string> paths;
  const auto add = [](hid_t root, const char* path, const H5L_info_t* link, void* out) -> herr_t {
    const hid_t dataset = link->type == H5L_TYPE_HARD ? H5Dopen2(root, path, H5P_DEFAULT) : -1;
    if (dataset < 0) return 0;
    static_cast<std::vector<std::string>*>(out)->emplace_back(path);
    return H5Dclose(dataset);
  };
  h5::check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add, &paths));
  return paths;
}

std::string choose_dataset(hid_t file, const PackOptions& options) {
  const std::string name = options.input.string();
  if (options.dataset) {
    const hid_t dataset = H5Dopen2(file, options.dataset->c_str(), H5P_DEFAULT);
    if (dataset >= 0 && H5Dclose(dataset) >= 0) return *options.dataset;
  }
  const std::vector<std::string> paths = datasets_in(file);
  if (paths.empty()) fail_empty(name);
  if (!options.dataset && paths.size() == 1) return paths[0];
  fail(Status::bad_input, "{} has {}; give --dataset one of {}", name,
       options.dataset ? "no dataset " + excerpt(*options.dataset) : "several datasets",
       listed_excerpts(paths));
}

/// Whether an element is all there in its bytes, with no pointer to something else.
bool is_self_contained(hid_t type) {
  switch (H5Tget_class(type)) {
    case H5T_VLEN:
    case H5T_REFERENCE:
      return false;
    case H5T_STRING:
      return h5::check(H5Tis_variable_str(type)) == 0;
    case H5T_ARRAY:
      return is_self_contained(h5::Handle(H5Tget_super(type)));
    case H5T_COMPOUND:
      for (int i = 0; i < h5::check(H5Tget_nmembers(type)); ++i) {
        if (!is_self_contained(h5::Handle(H5Tget_member_type(type, i)))) return false;
      }
      return true;
    default:
      return true;
  }
}

/// Whole chunks, unless those are huge, so that each is decompressed once.
u64 rows_at_once(hid_t creation, u64 row_bytes) {
  const u64 rows = std::max<u64>(1, 8 * kMiB / row_bytes);
  std::array<hsize_t, H5S_MAX_RANK> chunk{};
  if (H5Pget_layout(creation) != H5D_CHUNKED) return rows;
  h5::check(H5Pget_chunk(creation, chunk.size(), chunk.data()));
  return std::min(round_up(rows, std::max<u64>(1, chunk[0])), 32 * rows);
}

FixedRecords spill_dataset(const PackOptions& options, const fs::path& output) {
  const h5::Handle file(H5Fopen(options.input.c_str(), H5F_ACC_RDONLY, h5::unlocked_access()));
  const std::string path = choose_dataset(file, options);
  const std::string name =
      fmt::format("the dataset {} of {}", excerpt(path), options.input.string());
  const h5::Handle dataset(H5Dopen2(file, path.c_str(), H5P_DEFAULT));
  const h5::Handle type(H5Dget_type(dataset));
  const h5::Handle space(H5Dget_space(dataset));
  const h5::Handle creation(H5Dget_create_plist(dataset));
  if (!is_self_contained(type)) {
    fail(Status::bad_input,
         "{} has elements of variable length; store it with a fixed one, as `astype('S')` gives",
         name);
  }
  if (H5Pget_layout(creation) == H5D_VIRTUAL) {
    warn(name + " is virtual, so rows whose source file is missing are packed as its fill value");
  }
  std::vector<hsize_t> extents(h5::check(H5Sget_simple_extent_ndims(space)));
  h5::check(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  FixedRecords rows = rows_of_array(std::vector<u64>(extents.begin(), extents.end()),
                                    H5Tget_size(type), options, name);
  rows.findings.insert(rows.findings.begin(), {"dataset", excerpt(path)});

  const auto spill = std::make_shared<File>(open_spill(output));
  // A small file can describe a vast dataset.
  if (rows.shape.payload_bytes() > fs::space(fs::absolute(output).parent_path()).available) {
    fail(Status::environment,
         "{} has {}, and there is no room for that beside {}; put it elsewhere", name,
         human_bytes(rows.shape.payload_bytes()), output.string());
  }
  Progress progress("reading " + options.input.string(), rows.shape.payload_bytes());
  const u64 step = rows_at_once(creation, rows.shape.record_bytes);
  std::vector<hsize_t> start(extents.size());
  for (Bytes bytes; start[0] < rows.shape.records; start[0] += step) {
    extents[0] = std::min<u64>(step, rows.shape.records - start[0]);
    bytes.assign(extents[0] * rows.shape.record_bytes, 0);
    h5::check(
        H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, extents.data(), nullptr));
    // Reading as the file's own type converts nothing, so the digest is the same on any machine.
    h5::check(H5Dread(dataset, type, h5::space(extents), space, H5P_DEFAULT, bytes.data()));
    spill->write(bytes);
    progress.advance(bytes.size());
  }
  rows.read = [spill](u64 offset, ByteSpan out) { spill->read_at(offset, out); };
  return rows;
}

}  // namespace

FixedRecords open_dataset(const PackOptions& options, const fs::path& output) {
  if (options.input == "-" || !fs::is_regular_file(options.input)) {
    fail(Status::bad_input, "HDF5 cannot be read from a pipe; save it as a file first");
  }
  const File file = File::for_reading(options.input);
  const Stamp stamp = stamp_of(status_of(file));
  h5::start();
  try {
    FixedRecords rows = spill_dataset(options, output);
    require_unchanged(file, stamp);
    return rows;
  } catch (const h5::Failure& failure) {
    fail(Status::bad_input,
         "{} cannot be read as HDF5 ({}); decompress it or copy it again, or check --format",
         file.name(), failure.what());
  }
}

}  // namespace octopir
