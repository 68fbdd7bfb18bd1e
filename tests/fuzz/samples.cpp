#include "tests/fuzz/samples.hpp"

#include <fstream>
#include <set>

#include "layout/published.hpp"
#include "pack/pack.hpp"
#include "schemes/registry.hpp"
#include "study/keys.hpp"
#include "tests/support/support.hpp"

namespace octopir::fuzz {

Bytes contents_of(const fs::path& path) {
  const File file = File::for_reading(path);
  Bytes bytes(file.size());
  file.read_at(0, bytes);
  return bytes;
}

fs::path scratch_path(const std::string& name) {
  static const test::ScratchDirectory directory;
  [[maybe_unused]] static const int set = setenv("OCTOPIR_CACHE", directory.path().c_str(), 1);
  return directory.path() / name;
}

fs::path scratch_file(const std::string& name, ByteView bytes) {
  fs::path path = scratch_path(name);
  fs::remove(path);
  if (!(std::ofstream(path, std::ios::binary) << text_of(bytes) << std::flush)) fail_errno(path);
  return path;
}

const std::vector<fs::path>& sample_databases() {
  static const std::vector<fs::path> paths = [] {
    const fs::path table = scratch_file(
        "sample.csv", bytes_of("city,note\nParis,\"a, b\"\nOslo,\nParis,Texas\n\"O\"\"k\",x\n"));
    fs::create_directory(scratch_path("files"));
    for (const std::string name : {"lima", "oslo", kSampleKey})
      scratch_file("files/" + name, bytes_of(name + " has this in it"));

    std::vector<fs::path> made;
    for (const PackOptions& options : std::vector<PackOptions>{
             {.input = scratch_file("sample.bin", test::seeded_bytes(1, 60)), .record_bytes = 12},
             {.input = table, .format = "lines"},
             {.input = scratch_path("files")},
             {.input = table, .keys = {"city"}, .ignore_case = true}})
      pack(options, made.emplace_back(scratch_path(fmt::format("sample-{}.h5", made.size()))));
    return made;
  }();
  return paths;
}

const std::vector<fs::path>& paged_samples() {
  static const std::vector<fs::path> paths = [] {
    sample_databases();  // which writes the inputs
    scratch_file(fmt::format("files/{}", kSampleKey), test::seeded_bytes(2, 150));
    std::vector<fs::path> made;
    for (const PackOptions& options :
         std::vector<PackOptions>{{.input = scratch_path("sample.csv"),
         .keys = {"city"},
         .ignore_case = true,
         .layout = "paged"},
                                  {.input = scratch_path("files"), .split = 64}})
      pack(options, made.emplace_back(scratch_path(fmt::format("paged-{}.h5", made.size()))));
    return made;
  }();
  return paths;
}

Settings scheme_named(const std::string& name) {
  Settings settings;
  settings.set("scheme.name", {{name}, "fuzz"});
  return settings;
}

const std::vector<Settings>& sample_schemes() {
  static const std::vector<Settings> all = [] {
    std::vector<Settings> cases;
    for (const SchemeType& type : scheme_types()) {
      const fs::path path = test::source_directory() / "tests/conformance" / (type.name + ".toml");
      Deck deck(fs::exists(path) ? read_deck_text(path) : "", path);
      deck.override_with("scheme.name=" + type.name);
      deck.override_with("scheme.insecure=true");
      for (const u64 k : std::set<u64>{0, deck.cases() - 1})
        cases.push_back(checked_settings(deck, k));
    }
    return cases;
  }();
  return all;
}

std::vector<Digest> hashes_of(const Header& header, ByteView body) {
  const std::vector<Array> arrays = arrays_of(header);
  std::vector<Digest> hashes(arrays.size());
  for (u64 i = 1; i < arrays.size() && arrays[i].bytes() <= body.size(); ++i) {
    Sha256 checksums;
    for (u64 s = 0; s < arrays[i].spans(); ++s)
      checksums.add(sha256(body.subspan(arrays[i].span(s).begin, arrays[i].span(s).size())));
    hashes[i] = checksums.finish();
    body = body.subspan(arrays[i].bytes());
  }
  return hashes;
}

Bytes forged_head(ByteView numbers, ByteView body) {
  Bytes head = copy_of(numbers);
  head.resize(kDirectoryHeadBytes);
  std::array<u64, kHeadNumberBytes / sizeof(u64)> n{};
  std::memcpy(n.data(), head.data(), sizeof n);
  if (n[2] >= layouts().size()) return head;
  Header header{{static_cast<LayoutKind>(n[2]), n[3], n[4], n[5], n[6]}, n[7], n[8], n[9]};
  if (!set_key_rule(header.shape, n[10]) || !is_valid(header)) return head;

  const std::vector<Digest> hashes = hashes_of(header, body);
  std::memcpy(&head[kHeadNumberBytes], hashes.data(), hashes.size() * sizeof(Digest));
  std::ranges::copy(compute_digest(header, hashes), head.end() - sizeof(Digest));
  return head;
}

}  // namespace octopir::fuzz
