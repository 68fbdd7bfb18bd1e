// What the hardware can do at most: bare loops of one instruction, which no kernel has a part in.
#pragma once

#include <cstdint>
#include <string_view>

#include "kernels/runtime/isa.hpp"

namespace octopir::kernels {

enum class Instruction {
  load,     ///< from the first-level cache
  shuffle,  ///< of bytes
  galois,   ///< GFNI's product of bytes, or of bit matrices
  product,  ///< IFMA's, of 52 bits
  aes_round,
};

struct Peak {
  Instruction instruction;
  Feature needs;
  std::string_view name;  ///< in the plural
  std::uint64_t vector_bytes;
  void (*repeat)(std::uint64_t count);

  /// Puts about this many bytes through the instruction, shared out between all threads.
  void run(double bytes) const;
};

/// On the widest usable vectors, or null if there is no such instruction.
const Peak* peak_of(Instruction instruction);

}  // namespace octopir::kernels
