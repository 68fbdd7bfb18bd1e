#include <cstring>

#include "kernels/word_product/word_product.hpp"

namespace octopir::kernels::word_product {

void multiply_add_reference(const Matrices& matrices, const Window& window, u8* out) {
  const u64 row_bytes = matrices.columns * kResidueBytes;
  for (u64 i = 0; i < window.bytes.size(); ++i) {
    const u64 item = (window.offset + i) / window.item_bytes;
    const u64 within = (window.offset + i) % window.item_bytes;
    const u64 share_of_word = u64{window.bytes[i]} << (8 * (within % 2));
    const u64 matrix_row = item % matrices.count * kSliceWords + within % kSliceBytes / 2;
    const u64 out_row = item / matrices.count * window.slices() + within / kSliceBytes;

    for (u64 at = 0; at < row_bytes; at += kResidueBytes) {
      u64 entry = 0;
      u64 sum = 0;
      std::memcpy(&entry, matrices.residues + matrix_row * row_bytes + at, kResidueBytes);
      std::memcpy(&sum, out + out_row * row_bytes + at, kResidueBytes);
      sum = (sum + share_of_word * entry) % kPrime;
      std::memcpy(out + out_row * row_bytes + at, &sum, kResidueBytes);
    }
  }
}

}  // namespace octopir::kernels::word_product
