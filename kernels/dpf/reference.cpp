#include "kernels/dpf/reference.hpp"

#include <array>
#include <bit>

#include "kernels/scan/gf256.hpp"

namespace octopir::kernels {
namespace {

using Columns = std::array<std::uint32_t, 4>;

/// For each byte, SubBytes and then MixColumns of a column that starts with it: (2s, s, s, 3s).
constexpr std::array<std::uint32_t, 256> kMixed = [] {
  std::array<std::uint32_t, 256> table{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    const std::uint8_t inverse = gf256_inverse(byte);
    std::uint8_t s = 0x63;
    for (int turn = 0; turn < 5; ++turn) s ^= std::rotl(inverse, turn);
    table[byte] = gf256_product(s, 2) * 0x01000001U ^ s * 0x01010100U;
  }
  return table;
}();

constexpr std::uint32_t mixed(std::uint32_t column, int row) {
  return std::rotl(kMixed[column >> 8 * row & 0xFF], 8 * row);
}

constexpr std::uint32_t substituted(std::uint32_t column, int row) {
  return (kMixed[column >> 8 * row & 0xFF] >> 8 & 0xFF) << 8 * row;
}

constexpr std::array<DpfNode, 11> kRoundKeys = [] {
  std::array<DpfNode, 11> keys{kDpfCipherKey};
  auto key = std::bit_cast<Columns>(kDpfCipherKey);
  std::uint8_t constant = 1;
  for (std::size_t round = 1; round < keys.size(); ++round, constant = gf256_product(constant, 2)) {
    std::uint32_t word = constant;
    for (int row = 0; row < 4; ++row) word ^= substituted(std::rotr(key[3], 8), row);
    for (std::uint32_t& column : key) word = column ^= word;
    keys[round] = std::bit_cast<DpfNode>(key);
  }
  return keys;
}();

/// `term(column, row)` is what the byte at that place adds to the column that it is shifted to.
Columns aes_round(const Columns& state, DpfNode round_key, auto term) {
  auto next = std::bit_cast<Columns>(round_key);
  for (int column = 0; column < 4; ++column) {
    for (int row = 0; row < 4; ++row) next[column] ^= term(state[(column + row) % 4], row);
  }
  return next;
}

DpfNode encrypt(DpfNode block) {
  auto state = std::bit_cast<Columns>(block ^ kRoundKeys[0]);
  for (std::size_t round = 1; round < 10; ++round)
    state = aes_round(state, kRoundKeys[round], mixed);
  return std::bit_cast<DpfNode>(aes_round(state, kRoundKeys[10], substituted));
}

}  // namespace

const DpfNode* dpf_round_keys() { return kRoundKeys.data(); }

std::span<const std::uint32_t, 256> dpf_round_table() { return kMixed; }

DpfNode dpf_child_ref(DpfNode parent, std::uint64_t side, DpfNode correction) {
  const DpfNode input = parent.with_control(side);
  return encrypt(input) ^ input ^ correction.times(parent.control());
}

DpfNode dpf_leaf_ref(const DpfKey& key, std::uint64_t leaf) {
  DpfNode node = key.root;
  for (std::uint64_t level = 0; level < key.depth(); ++level) {
    const std::uint64_t side = leaf >> (key.depth() - 1 - level) & 1;
    node = dpf_child_ref(node, side, key.corrections[2 * level + side]);
  }
  return dpf_child_ref(node, 0, key.corrections.back());
}

}  // namespace octopir::kernels
