// From a query to the terms of the buckets' sums, on the processor.
#pragma once

#include <functional>

#include "kernels/buckets/buckets.hpp"
#include "schemes/batch_code/code.hpp"
#include "schemes/dpf/server/bits.hpp"

namespace octopir::batch_code {

/// One query on one rank. The code outlives it.
class Dealer {
 public:
  /// `rows` are the rank's, of the scheme's own matrix. Refuses a malformed query as bad input.
  Dealer(const Code& code, const Query& query, Range rows);

  using Add = std::function<void(const kernels::BucketTile&)>;

  /// Hands `add` the work on some of those rows, a piece at a time. They start at `bytes`, which it
  /// does not read, and are `pitch` apart.
  void deal(Range rows, const u8* bytes, u64 pitch, const Add& add) const;

 private:
  Range stripes_of(Range cells) const;

  /// A stripe's term for each bucket, with rows counted from the first of `cells`.
  void list(u64 stripe, Range cells, std::span<kernels::BucketTerm> terms) const;

  const Code* code_;
  Seed seed_{};
  std::vector<Query> queries_;  ///< for each bucket
  std::optional<dpf::Bits> bits_;
  std::vector<const u8*> factors_;  ///< for each bucket, in one of those two
  u64 first_stripe_ = 0;            ///< that the factors start with
};

std::vector<Dealer> dealers_for(const Code& code, std::span<const Query> batch, Range rows);

}  // namespace octopir::batch_code
