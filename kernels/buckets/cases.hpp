// What the self-checks and the benchmarks of the buckets' sums share.
#pragma once

#include <functional>

#include "kernels/buckets/buckets.hpp"
#include "kernels/probe/probe.hpp"

namespace octopir::kernels {

/// Adds a tile, whose bytes are `rows`, to `sums`.
using AddToBuckets = std::function<void(const BucketTile& tile, std::span<const std::uint8_t> rows,
                                        std::vector<std::uint8_t>& sums)>;

/// Compares `add` with the reference, on rows whose pitch is a multiple of `alignment`.
Check check_buckets_with(Field field, std::string variant, std::uint64_t alignment,
                         const AddToBuckets& add);

/// A batch code's work on about `bytes`: each row of 4 KiB is in three of 576 buckets.
class BucketWorkload {
 public:
  BucketWorkload(Field field, std::uint64_t bytes);

  std::uint64_t bytes() const;
  std::uint64_t sum_bytes() const;
  BucketTile tile(const std::uint8_t* rows) const;

  /// Beside a bound that reads the rows once, at `bandwidth`.
  Measurement measured(std::string variant, double seconds, double bandwidth,
                       std::string bound_is) const;

 private:
  Field field_;
  std::vector<BucketTerm> terms_;
};

}  // namespace octopir::kernels
