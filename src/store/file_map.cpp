#include "store/file_map.hpp"

#include "store/checksums.hpp"

namespace octopir {

std::vector<Digest> array_hashes(const File& file, const FileMap& map) {
  std::vector<Digest> hashes;
  hashes.reserve(map.arrays.size());
  for (u64 i = 0; i < map.arrays.size(); ++i) hashes.push_back(Checksums(file, map, i).hash());
  return hashes;
}

}  // namespace octopir
