// What the set-up leaves on a server, whose size is part of the profile.
#pragma once

#include "kernels/byte_product/byte_product.hpp"
#include "schemes/inspire/switches.hpp"

namespace octopir::inspire {

/// What is stored for one ring of d columns, in this order:
///
///   the matrix   kDigits x d rows of d entries of 16 bits, each kEntryOffset too high. kTurn's
///                words times it are what all the switches by kTurn add to the body
///   the digits   kDigits spectra, which kFlip's polynomials multiply
///   the mask     d words, as a reply has them
struct PreparedRing {
  static constexpr u32 kEntryOffset = 1U << 15;

  u64 dimension;

  u64 matrix_bytes() const { return 2 * kDigits * dimension * dimension; }
  u64 bytes() const { return matrix_bytes() + 4 * (kDigits + 1) * dimension; }

  /// An entry is two columns of bytes.
  kernels::ByteMatrix matrix(const u8* ring) const {
    return {ring, kDigits * dimension, 2 * dimension};
  }
  lwe::WordView digits(ByteView ring) const { return tail(ring).first(kDigits * dimension); }
  lwe::WordView mask(ByteView ring) const {
    return tail(ring).subspan(kDigits * dimension, dimension);
  }

 private:
  lwe::WordView tail(ByteView ring) const { return lwe::words_in(ring.subspan(matrix_bytes())); }
};

}  // namespace octopir::inspire
