// The checksum that ends each block of the packed and the keyed layout.
#pragma once

#include "base/sha256.hpp"

namespace octopir {

using BlockChecksum = std::array<u8, 8>;

/// The checksum of block `number`. `content` has been given the bytes before the checksum.
BlockChecksum finish_block(Sha256& content, u64 number);

/// The bytes of a retrieved block before its checksum. A wrong block is Status::bad_reply.
ByteView checked_content(u64 number, ByteView block);

}  // namespace octopir
