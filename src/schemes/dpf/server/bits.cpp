#include "schemes/dpf/server/bits.hpp"

#include "schemes/dpf/keys.hpp"

namespace octopir::dpf {
namespace {

/// Enough work for a thread.
constexpr u64 kPieceLeaves = 1024;

}  // namespace

Bits::Bits(std::span<const Query> batch) : variant_(best_of(kernels::dpf_variants())) {
  for (const Query& query : batch) keys_.push_back(parse_key(query.bytes));
}

std::vector<const u8*> Bits::expand(Range rows) {
  const Range leaves{rows.begin / kernels::kDpfLeafBits, ceil_div(rows.end, kernels::kDpfLeafBits)};
  bits_ = std::make_unique_for_overwrite<kernels::DpfNode[]>(keys() * leaves.size());
  std::vector<const u8*> factors;
  for (u64 q = 0; q < keys(); ++q) {
    factors.push_back(reinterpret_cast<const u8*>(bits_.get() + q * leaves.size()));
  }

  const u64 pieces = ceil_div(leaves.size(), kPieceLeaves);
#pragma omp parallel for schedule(static) if (keys() * pieces > 1)
  for (u64 task = 0; task < keys() * pieces; ++task) {
    const u64 q = task / pieces;
    const Range piece = Range{0, leaves.size()}.part(task % pieces, pieces);
    kernels::dpf_expand(variant_, keys_[q], leaves.begin + piece.begin,
                        {bits_.get() + q * leaves.size() + piece.begin, piece.size()});
  }
  return factors;
}

}  // namespace octopir::dpf
