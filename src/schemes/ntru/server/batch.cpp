#include "schemes/ntru/server/batch.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "schemes/ntru/ring.hpp"
#include "schemes/ntru/wire.hpp"

namespace octopir::ntru {
namespace {

/// What one rank may hold for a batch, beside its shard.
constexpr u64 kMaxBatchBytes = 16 * kGiB;

Leaves leaves_of(const ParameterSet& set, ByteView query) {
  const u64 each = ciphertext_bytes(set, 0);
  Leaves leaves(set.leaves());
  parallel_for(leaves.size(), [&](u64 i) {
    auto leaf = unpack(set, 0, query.subspan(i * each, each));
    if (!leaf) {
      fail(Status::bad_input,
           "the query is damaged: it has a residue that is not below its prime; make it again");
    }
    leaves[i] = std::move(*leaf);
  });
  return leaves;
}

}  // namespace

std::vector<Leaves> read_batch(const Plan& plan, std::span<const Query> batch) {
  const u64 max_batch = kMaxBatchBytes / plan.working_bytes();
  if (batch.size() > max_batch) {
    fail(Status::bad_input,
         "ntru needs {} for each query here, and keeps a batch within {}; lower query.batch, so "
         "that a pass has at most {} queries, not {}",
         human_bytes(plan.working_bytes()), human_bytes(kMaxBatchBytes), max_batch, batch.size());
  }
  std::vector<Leaves> queries;
  for (const Query& query : batch) queries.push_back(leaves_of(*plan.set, query.bytes));
  return queries;
}

Parts finish_replies(const Plan& plan, Range ciphertexts, const Parts& sums) {
  const ParameterSet& set = *plan.set;
  const u64 packed_bytes = ciphertext_bytes(set, set.depth);
  Parts parts(sums.size());
  for (Bytes& part : parts) part.resize(ciphertexts.size() * packed_bytes);
  parallel_for(parts.size() * ciphertexts.size(), [&](u64 i) {
    const u64 query = i / ciphertexts.size();
    const u64 row = i % ciphertexts.size();
    const u8* from = &sums[query][row * plan.sum_bytes()];
    Poly sum(set.primes_at(plan.summed_level()), set.degree);
    for (u64 j = 0; j < sum.primes(); ++j) {
      const u64 prime = set.primes[j];
      for (u32& residue : std::span(sum[j], set.degree)) {
        u64 word = 0;
        std::memcpy(&word, from, sizeof word);
        from += sizeof word;
        residue = static_cast<u32>(word % prime);
      }
    }
    if (plan.summed_level() < set.depth) sum = Ring::of(set).switched(std::move(sum));
    pack(set, sum, ByteSpan(parts[query]).subspan(row * packed_bytes, packed_bytes));
  });
  return parts;
}

}  // namespace octopir::ntru
