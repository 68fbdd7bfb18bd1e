// Files whose first bytes show that they are not plain text or records.
#pragma once

#include <string_view>

#include "pack/input.hpp"

namespace octopir {

struct Container {
  enum class Kind { gzip, other_compression, npy, foreign };

  Kind kind = Kind::foreign;
  std::string_view signature;
  std::string_view name;    ///< "a zip archive"
  std::string_view remedy;  ///< how to pack what it holds
  u64 signature_at = 0;
};

/// What a file that starts with `head` is, or null.
const Container* container_of(std::string_view head);

/// Undoes gzip, bzip2, xz or zstd, if the input has one. A stream that is cut short, damaged or
/// followed by other bytes is bad input.
void decompress(Input& input);

/// A container has line feeds by chance, and would be packed as nonsense.
void refuse_container(Input& input);

}  // namespace octopir
