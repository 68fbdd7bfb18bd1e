// Each bucket's rows go through the scan's kernel for one query, a band of layers at a time.
#include "kernels/buckets/buckets.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "kernels/runtime/threads.hpp"
#include "kernels/scan/block.hpp"

namespace octopir::kernels {
namespace {

using std::uint64_t;
using std::uint8_t;

/// A row is in several buckets, and the later ones should find it in the last-level cache: for
/// 256 keys and pages of 4 KiB, a band takes 9 MiB. With fewer layers, the sums and the blocks'
/// padding cost more than that saves.
constexpr uint64_t kBandLayers = 12;

/// The terms of some buckets in one band, as the variant's blocks.
class Band {
 public:
  Band(const BucketTile& tile, const ScanVariant& variant) : tile_(tile), variant_(variant) {}

  /// Lists the terms that are not zero. Half of them are, unpredictably, so this does not branch.
  void list(uint64_t bucket, uint64_t first_layer, uint64_t end_layer) {
    uint64_t listed = owners_.size() * variant_.block_rows;
    rows_.resize(listed + kBandLayers + 2 * variant_.block_rows);
    factors_.resize(rows_.size());
    for (uint64_t layer = first_layer; layer < end_layer; ++layer) {
      const BucketTerm term = tile_.terms[layer * tile_.buckets + bucket];
      rows_[listed] = tile_.bytes + (term >> 8) * tile_.pitch;
      factors_[listed] = static_cast<uint8_t>(term);
      listed += factors_[listed] != 0 ? 1 : 0;
    }
    owners_.resize((listed + variant_.block_rows - 1) / variant_.block_rows, bucket);
    // The last block is filled up with a row that it reads anyway, as is the list of what follows.
    for (uint64_t i = listed; i > 0 && i < (owners_.size() + 1) * variant_.block_rows; ++i) {
      rows_[i] = rows_[i - 1];
      factors_[i] = 0;
    }
  }

  /// Adds all that was listed, and forgets it.
  void add_to(std::span<uint8_t> sums) {
    const uint64_t whole = tile_.row_bytes / kStripBytes * kStripBytes;
    for (uint64_t block = 0; block < owners_.size(); ++block) {
      const uint64_t first = block * variant_.block_rows;
      uint8_t* const sum = &sums[owners_[block] * tile_.row_bytes];
      if (whole > 0) variant_.add({&rows_[first], whole, 1, &factors_[first], sum});
      if (whole < tile_.row_bytes) add_ends(first, whole, sum);
    }
    owners_.clear();
  }

 private:
  /// A variant takes whole strips, so what is left of each row from column `at` is copied.
  void add_ends(uint64_t first, uint64_t at, uint8_t* sum) const {
    const uint64_t bytes = tile_.row_bytes - at;
    std::array<std::array<uint8_t, kStripBytes>, kAffineRows> ends;
    std::array<const uint8_t*, 2 * kAffineRows> rows{};
    for (uint64_t r = 0; r < variant_.block_rows; ++r) {
      ends[r] = {};
      std::memcpy(ends[r].data(), rows_[first + r] + at, bytes);
      rows[r] = rows[variant_.block_rows + r] = ends[r].data();
    }
    std::array<uint8_t, kStripBytes> total{};
    std::memcpy(total.data(), sum + at, bytes);
    variant_.add({rows.data(), kStripBytes, 1, &factors_[first], total.data()});
    std::memcpy(sum + at, total.data(), bytes);
  }

  const BucketTile& tile_;
  const ScanVariant& variant_;
  std::vector<const uint8_t*> rows_;
  std::vector<uint8_t> factors_;
  std::vector<uint64_t> owners_;  ///< the bucket of each block
};

}  // namespace

void add_to_buckets(const BucketTile& tile, std::span<uint8_t> sums) {
  const ScanVariant& variant = scan_variant(tile.field, 1);
  const uint64_t layers = tile.terms.size() / tile.buckets;
  const uint64_t threads = thread_count();
  spread(threads, [&](uint64_t t) {
    Band band(tile, variant);
    for (uint64_t layer = 0; layer < layers; layer += kBandLayers) {
      for (uint64_t b = tile.buckets * t / threads; b < tile.buckets * (t + 1) / threads; ++b) {
        band.list(b, layer, std::min(layer + kBandLayers, layers));
      }
      band.add_to(sums);
    }
  });
}

}  // namespace octopir::kernels
