#include "engine/exchange.hpp"

namespace octopir {
namespace {

/// For each rank, a range of bytes in the combined output of a stage.
using Spread = std::vector<Range>;

Spread needs_of(const Stage& next, u64 ranks) {
  Spread needs(ranks);
  for (u64 r = 0; r < ranks; ++r) needs[r] = input_of(next, r, ranks);
  return needs;
}

/// Where each rank's output stands, when all of them are laid end to end.
Spread end_to_end(const Ranks& ranks, u64 my_bytes) {
  Spread holds;
  u64 at = 0;
  for (const u64 bytes : ranks.collect(my_bytes)) {
    holds.push_back({at, at + bytes});
    at += bytes;
  }
  return holds;
}

/// The `wanted` part of `bytes`, which stand at `whole`.
ByteSpan slice(Bytes& bytes, Range whole, Range wanted) {
  return ByteSpan(bytes).subspan(wanted.begin - whole.begin, wanted.size());
}

Parts redistribute(const Ranks& ranks, Parts held, const Spread& holds, const Spread& needs) {
  const Range have = holds[ranks.rank()];
  const Range need = needs[ranks.rank()];
  Parts wanted(held.size());
  ranks.agree([&] {
    for (Bytes& part : wanted) part.resize(need.size());
  });

  std::vector<Outgoing> outgoing;
  std::vector<Incoming> incoming;
  for (u64 r = 0; r < ranks.size(); ++r) {
    const Range out = have.overlap(needs[r]);
    const Range in = need.overlap(holds[r]);
    for (u64 q = 0; q < held.size(); ++q) {
      if (!out.empty()) outgoing.push_back({r, slice(held[q], have, out)});
      if (!in.empty()) incoming.push_back({r, slice(wanted[q], need, in)});
    }
  }
  ranks.transfer(outgoing, incoming);
  return wanted;
}

/// Each query has an operation of its own, such as a product modulo its key, and MPI does not tell
/// an operation which elements it has. So these take a reduction for each query and each share.
void combine_shares(const Ranks& ranks, const Stage& stage, u64 s, const HasCustomExchange& scheme,
                    std::span<const ByteSpan> parts, const Spread& shares) {
  for (u64 q = 0; q < parts.size(); ++q) {
    const Reduction reduction{
        stage.exchange, stage.element_bytes,
        [&](ByteView from, ByteSpan into) { scheme.combine(s, q, from, into); }};
    for (u64 r = 0; r < ranks.size(); ++r) {
      ranks.reduce(parts[q].subspan(shares[r].begin, shares[r].size()), reduction, r);
    }
  }
}

void keep_only(Range need, Parts& parts) {
  for (Bytes& part : parts) {
    part.resize(need.end);
    part.erase(part.begin(), part.begin() + static_cast<std::ptrdiff_t>(need.begin));
  }
}

}  // namespace

Range input_of(const Stage& stage, u64 rank, u64 ranks) {
  const Range rows = rows_of(stage, rank, ranks);
  if (!stage.shared_input) return rows.times(stage.row_bytes);
  return {0, rows.empty() ? 0 : stage.row_bytes};
}

void expect_size(u64 made, u64 declared, u64 stage) {
  if (made == declared) return;
  throw SharedError(
      Status::environment,
      fmt::format("internal fault: stage {} made {} bytes, but its scheme declares {}", stage, made,
                  declared));
}

Parts exchange(const Ranks& ranks, std::span<const Stage> stages, u64 s,
               const Computation& evaluation, Parts outputs) {
  const Stage& stage = stages[s];
  const Stage& next = stages[s + 1];
  const Spread holds = end_to_end(ranks, outputs.front().size());
  const Spread needs = needs_of(next, ranks.size());

  if (stage.exchange == Exchange::concatenate) {
    expect_size(holds.back().end, next.input_bytes(), s);
    return holds == needs ? std::move(outputs)
                          : redistribute(ranks, std::move(outputs), holds, needs);
  }

  for (const Range made : holds) expect_size(made.size(), next.input_bytes(), s);
  if (ranks.size() == 1) return outputs;

  Spread on_leader(ranks.size());
  on_leader.front() = {0, next.input_bytes()};
  const Spread& shares = next.shared_input ? on_leader : needs;
  const std::vector<ByteSpan> parts(outputs.begin(), outputs.end());
  if (stage.exchange == Exchange::custom) {
    combine_shares(ranks, stage, s, as<const HasCustomExchange>(evaluation), parts, shares);
  } else {
    ranks.reduce_scatter(parts, stage.exchange, shares);
  }
  next.shared_input ? ranks.broadcast_all(parts) : keep_only(needs[ranks.rank()], outputs);
  return outputs;
}

}  // namespace octopir
