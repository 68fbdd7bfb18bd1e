#include "layout/block.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace octopir {

// Not a CRC: a wrong reply is often the XOR of several good blocks, which a linear code can pass.
BlockChecksum finish_block(Sha256& content, u64 number) {
  const Digest digest = content.add(bytes_of(number)).finish();
  BlockChecksum checksum{};
  std::copy_n(digest.begin(), checksum.size(), checksum.begin());
  return checksum;
}

ByteView checked_content(u64 number, ByteView block) {
  const ByteView content =
      block.first(block.size() - std::min(block.size(), sizeof(BlockChecksum)));
  if (!std::ranges::equal(finish_block(Sha256().add(content), number),
                          block.subspan(content.size()))) {
    fail(Status::bad_reply,
         "the retrieved block fails its checksum: a reply was damaged, or a server lied");
  }
  return content;
}

}  // namespace octopir
