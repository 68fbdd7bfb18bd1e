#include "store/paged_writer.hpp"

#include "base/parallel.hpp"
#include "layout/proof.hpp"
#include "store/signature.hpp"

namespace octopir {
namespace {

template <class Plain>
ByteView bytes_of_all(const std::vector<Plain>& values) {
  return {reinterpret_cast<const u8*>(values.data()), values.size() * sizeof(Plain)};
}

std::vector<Digest> roots_of(const std::vector<Digest>& leaves) {
  std::vector<Digest> roots(paged::tree_count(leaves.size()));
  parallel_for(roots.size(), [&](u64 number) {
    const Range bytes = paged::blocks_of_tree(number, leaves.size()).times(sizeof(Digest));
    const Bytes tree = paged::grow_tree(bytes_of_all(leaves).subspan(bytes.begin, bytes.size()),
                                        paged::tree_height(leaves.size()));
    std::ranges::copy(paged::node_of(tree, 1), roots[number].begin());
  });
  return roots;
}

}  // namespace

void finish_paged(const DatabaseWriter& writer, const PagedDirectory& directory,
                  const MakeSignature& sign) {
  writer.write_checksums(writer.array(kPayload), directory.leaves);
  ArrayWriter(writer, kRanges).append(bytes_of_all(directory.ranges));
  ArrayWriter(writer, kRoots).append(bytes_of_all(roots_of(directory.leaves)));
  if (!directory.columns.empty()) ArrayWriter(writer, kColumns).append(directory.columns);
  const FileMap& map = writer.map();
  write_signature_room(writer.file(), map, sign ? sign(map.header, writer.digest()) : Bytes{});
}

}  // namespace octopir
