#include "schemes/linear/linear.hpp"

namespace octopir::linear {

Decoded Matrix::open(Bytes row, u64 block) const {
  Decoded decoded;
  decoded.blocks.push_back(pick_block(row, block_bytes, block % blocks_per_row));
  decoded.carried.push_back({row_of(block) * blocks_per_row, std::move(row)});
  return decoded;
}

u64 balanced_row_blocks(Blocks blocks, u64 factor_bits) {
  const auto traffic_bytes = [&](u64 row_blocks) {
    return ceil_div(ceil_div(blocks.count, row_blocks), 8 / factor_bits) +
           row_blocks * blocks.bytes;
  };
  // A tie goes to the wider rows, which scan faster.
  u64 row_blocks = 1;
  while (traffic_bytes(2 * row_blocks) <= traffic_bytes(row_blocks)) row_blocks *= 2;
  return row_blocks;
}

u64 stated_row_blocks(Blocks blocks, const Settings& settings, u64 tuned) {
  return settings.integer("geometry.blocks_per_row", 1, std::max(blocks.count, tuned))
      .value_or(tuned);
}

void xor_into(ByteSpan sum, ByteView term) {
  for (u64 i = 0; i < sum.size(); ++i) sum[i] ^= term[i];
}

Decoded decode_sum(const Matrix& matrix, Wanted wanted, Replies replies) {
  Bytes row(matrix.row_bytes());
  for (const std::optional<Reply>& reply : replies) xor_into(row, reply.value().bytes);
  return matrix.open(std::move(row), wanted.front());
}

Profile profile_of(const Matrix& matrix, u64 servers, Figures options) {
  Profile profile{.parameters = std::move(options),
                  .servers = servers,
                  .replies_needed = servers,
                  .plaintext_bytes = 1,
                  .reply_bytes = matrix.row_bytes(),
                  .stages = {{matrix.rows, matrix.row_bytes(), Exchange::bit_xor}},
                  .geometry = matrix};
  profile.parameters.insert(profile.parameters.end(), {{"rows", matrix.rows},
                                                       {"row_bytes", matrix.row_bytes()},
                                                       {"blocks_per_row", matrix.blocks_per_row}});
  const u64 bytes = matrix.rows * matrix.row_bytes();
  if (matrix.field == kernels::Field::gf2) {
    profile.costs.emplace_back("xor_bytes", bytes / 2);
  } else {
    profile.costs.emplace_back("gf256_products", bytes);
  }
  return profile;
}

}  // namespace octopir::linear
