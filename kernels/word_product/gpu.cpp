#include "kernels/word_product/gpu.hpp"

#include "kernels/probe/resident.hpp"

namespace octopir::kernels::cuda {
namespace {

using std::uint64_t;
using std::uint8_t;
using word_product::kResidueBytes;
using Bytes = std::vector<uint8_t>;

constexpr uint64_t kRowBytes = kWordProductColumns * kResidueBytes;
constexpr uint64_t kMatrixBytes = word_product::kSliceWords * kRowBytes;

struct Case {
  uint64_t matrices, item_bytes, offset, size;
  bool maximal = false;
};

constexpr Case kCases[] = {
    {1, 1, 0, 1},
    {2, 96, 0, 192, true},
    {3, 203, 701, 1502},               // several groups, from and to the middle of a word
    {3, 130 * 96 + 1, 17'900, 7'205},  // two blocks of rows, of which one misses an item
};

Bytes residues_of(uint64_t bytes, bool maximal) {
  Bytes residues = seeded_bytes(bytes, 1);
  for (uint64_t at = 0; at < bytes; at += kResidueBytes) {
    residues[at + kResidueBytes - 1] /= 2;
    for (uint64_t i = 0; maximal && i < kResidueBytes; ++i)
      residues[at + i] = static_cast<uint8_t>((word_product::kPrime - 1) >> 8 * i);
  }
  return residues;
}

/// Multiplies into arbitrary residues, and also into zeros, to which it then adds those.
bool matches_reference(Device& device, const Case& c) {
  const uint64_t room = ceil_div(c.size, 4) * 4;
  const Bytes words = c.maximal ? Bytes(room, 0xFF) : seeded_bytes(room, 2);
  const Bytes entries = residues_of(c.matrices * kMatrixBytes, c.maximal);
  const word_product::Matrices matrices{entries.data(), c.matrices, kWordProductColumns};
  word_product::Window window{{words.data(), c.size}, c.offset, c.item_bytes};
  const uint64_t rows = ceil_div(c.offset + c.size, c.matrices * c.item_bytes) * window.slices();
  Bytes expected = residues_of((rows + 1) * kRowBytes, c.maximal);  // the last row must stay

  DeviceBuffer<uint8_t> direct(device, expected, "a self-check");
  DeviceBuffer<uint8_t> added(device, expected.size(), "a self-check");
  added.zero();
  word_product::multiply_add_reference(matrices, window, expected.data());

  const DeviceBuffer<uint8_t> tile(device, words, "a self-check");
  window.bytes = {tile.data(), c.size};
  const WordProduct product(device, matrices);
  product.multiply_add(window, added.data());
  add_residues(device, direct.data(), added.data(), added.size() / kResidueBytes);
  product.multiply_add(window, direct.data());
  return direct.download() == expected && added.download() == expected;
}

}  // namespace

WordProduct::WordProduct(Device& device, const word_product::Matrices& matrices)
    : device_(device),
      matrices_(matrices.count),
      fragments_(device, matrices.count * kFragmentBytes, "a query's matrices") {
  if (matrices.columns != kWordProductColumns || matrices.count > kMostWordMatrices)
    throw std::invalid_argument("the GPU has no word product of this shape");
  const DeviceBuffer<uint8_t> residues(device, {matrices.residues, matrices.count * kMatrixBytes},
                                       "a query's matrices");
  make_fragments(device, residues.data(), matrices_, fragments_.data());
}

void WordProduct::multiply_add(const word_product::Window& window, uint8_t* out) const {
  if (window.bytes.empty()) return;
  multiply_words(device_, {fragments_.data(), matrices_, window.bytes.data(), window.bytes.size(),
                           window.offset, window.item_bytes, out});
}

std::vector<Check> check_word_product(Device& device) {
  Check check{"word product", kWordProductName};
  for (const Case& c : kCases) {
    ++check.cases;
    if (!check.failure.empty() || matches_reference(device, c)) continue;
    check.failure = std::to_string(c.matrices) + " matrices, items of " +
                    std::to_string(c.item_bytes) + " bytes";
  }
  return {check};
}

}  // namespace octopir::kernels::cuda
