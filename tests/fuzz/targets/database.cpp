// What is stored or published: database files, directories, keyed blocks and the cache.
#include "base/cache.hpp"
#include "base/text.hpp"
#include "layout/keyed.hpp"
#include "layout/packed.hpp"
#include "layout/published.hpp"
#include "store/hdf5.hpp"
#include "tests/fuzz/samples.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/records.hpp"

namespace octopir::fuzz {
namespace {

/// HDF5's own checksums keep a fuzzer from the attributes, so those are changed through HDF5.
void change_attributes(const fs::path& path, Draw& input) {
  constexpr std::array kNames{"format", "format_version", "layout",     "records",
                              "blocks", "record_bytes",   "name_bytes", "block_bytes",
                              "keys",   "tables",         "key_rule"};
  const h5::Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, h5::unlocked_access()));
  while (!input.empty()) {
    const char* name = input.one_of(kNames);
    if (H5Aexists(file, name) > 0) h5::check(H5Adelete(file, name));
    const u8 kind = input.byte() % 4;
    if (kind == 1) h5::set_attribute(file, name, input.text());
    if (kind < 2) continue;
    const u64 value = input.number();
    const std::array types{H5T_STD_U64LE, H5T_STD_I64LE, H5T_STD_I8BE, H5T_IEEE_F64LE};
    h5::set_attribute(file, name, input.one_of(types), &value);
  }
}

Bytes all_of(const DatabaseFile& database) {
  Bytes payload(database.shape().payload_bytes());
  database.load(0, payload);
  return joined({publish_head(database), publish_body(database), payload});
}

/// A sample, whether to change its attributes or its bytes, then the changes.
void run_file(Draw& input) {
  const fs::path& sample = input.one_of(sample_databases());
  const bool attributes = input.flag();
  const Bytes sound = contents_of(sample);
  const fs::path path = scratch_file("damaged.h5", attributes ? sound : input.edited(sound, true));
  if (attributes) change_attributes(path, input);
  refusing_only_as(Status::bad_input, [&] {
    require(all_of(DatabaseFile(path)) == all_of(DatabaseFile(sample)),
            "no damage passes for data");
  });
}

std::vector<Bytes> file_seeds() {
  std::vector<Bytes> seeds;
  for (u8 sample = 0; sample < static_cast<u8>(sample_databases().size()); ++sample) {
    seeds.push_back(joined({Bytes{sample, 0}, kIdleEdit}));
    seeds.push_back({sample, 1, 1, 2, 1, 1, 0});  // format_version is 1 again
  }
  return seeds;
}

/// A failure that depended on the record could tell a server which one is wanted.
void require_every_lookup_works(const PublishedDirectory& directory) {
  const Shape& shape = directory.shape();
  if (shape.layout == LayoutKind::keyed) {
    for (int key = 0; key < 16; ++key) {
      const Address places = test::address_in(directory, {.key = std::to_string(key)});
      for (const u64 block : places.blocks)
        require(block < shape.blocks, "a key's blocks are in the payload");
    }
    return;
  }
  for (u64 index = shape.records - std::min<u64>(shape.records, 400); index < shape.records;) {
    const Location at = test::address_in(directory, {.index = index++}).location;
    require(at.block < shape.blocks && Range{0, shape.block_bytes + 1}.contains(at.offset) &&
                at.bytes <= shape.block_bytes - at.offset,
            "a record is inside a block");
  }
  u64 index = 0;
  for (const std::string& name : packed::names_in(directory))
    require(test::index_of(directory, name) == index++, "a name finds its record");
}

/// The numbers of a head, then the body.
void run_directory(Draw& input) {
  const ByteView numbers = input.take(kHeadNumberBytes);
  const ByteView body = input.rest();
  refusing_only_as(Status::bad_input, [&] {
    const PublishedDirectory directory(open_head(forged_head(numbers, body), "head"), body, "body");
    never_refusing([&] { require_every_lookup_works(directory); });
  });
}

std::vector<Bytes> directory_seeds() {
  std::vector<Bytes> seeds;
  for (const fs::path& path : sample_databases()) {
    const DatabaseFile database(path);
    seeds.push_back(
        joined({ByteView(publish_head(database)).first(kHeadNumberBytes), publish_body(database)}));
  }
  return seeds;
}

/// The rule for keys, a key, then a block's content, which gets the checksum that suits it.
void run_block(Draw& input) {
  Shape shape{.layout = LayoutKind::keyed, .key_rule = {input.flag(), input.flag()}};
  const std::string key = input.text();
  const ByteView content = input.rest();
  const Bytes block = joined({content, finish_block(Sha256().add(content), 0)});
  shape.block_bytes = block.size();
  const auto extract = [&](const std::string& wanted) {
    keyed::layout().extract(shape, {{.key = wanted}, {}, {0}}, {&block, 1});
  };
  const auto refused = [&](const std::string& wanted) {
    return is_refused([&] { extract(wanted); });
  };
  require(refused(key) == refused(key + "?"), "a refusal says nothing of the key");
  refusing_only_as(Status::bad_reply, [&] { extract(key); });
}

std::vector<Bytes> block_seeds() {
  const DatabaseFile database(sample_databases().back());
  Bytes content(database.shape().block_bytes - sizeof(BlockChecksum));
  database.load(0, content);
  return {joined({bytes_of("\1\1\5"), bytes_of(kSampleKey), content})};
}

/// Changes to the file of a hint or a directory in the cache.
void run_cache(Draw& input) {
  const Digest name = sha256(bytes_of("name"));
  const Bytes content = copy_of(bytes_of("what took long to make"));
  const std::string file = hex(name) + ".hint";
  static const Bytes sound = [&] {
    const fs::path path = scratch_path(file);
    CacheEntry("hint", name).write(content);
    return contents_of(path);
  }();
  const Bytes damaged = input.edited(sound, true);
  scratch_file(file, damaged);
  never_refusing([&] {
    const std::optional<Bytes> found = CacheEntry("hint", name).read(content.size());
    require(damaged == sound ? found == content : !found, "only a sound entry is used");
  });
}

std::vector<Bytes> cache_seeds() { return {{0, 1, 9, 0, 0}, {4, 1, 3, 1, 0}}; }

}  // namespace

std::vector<Target> database_targets() {
  return {{"file", run_file, file_seeds},
          {"directory", run_directory, directory_seeds},
          {"block", run_block, block_seeds},
          {"cache", run_cache, cache_seeds}};
}

}  // namespace octopir::fuzz
