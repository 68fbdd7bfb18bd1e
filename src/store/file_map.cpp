#include "store/file_map.hpp"

#include "store/checksums.hpp"

namespace octopir {

std::vector<Digest> array_hashes(const File& file, const FileMap& map) {
  std::vector<Digest> hashes;
  hashes.reserve(map.arrays.size());
  for (const Array& array : map.arrays) hashes.push_back(Checksums(file, array).hash());
  return hashes;
}

}  // namespace octopir
