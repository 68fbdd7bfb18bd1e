#include "store/file_map.hpp"

namespace octopir {
namespace {

Digest hash_of_checksums(const File& file, const Array& array) {
  Sha256 hash;
  Bytes buffer;
  for (u64 done = 0; done < array.checksum_bytes(); done += buffer.size()) {
    buffer.resize(std::min(kMiB, array.checksum_bytes() - done));
    file.read_at(array.checksums_at + done, buffer);
    hash.add(buffer);
  }
  return hash.finish();
}

}  // namespace

std::vector<Digest> array_hashes(const File& file, const FileMap& map) {
  std::vector<Digest> hashes;
  hashes.reserve(map.arrays.size());
  for (const Array& array : map.arrays) hashes.push_back(hash_of_checksums(file, array));
  return hashes;
}

}  // namespace octopir
