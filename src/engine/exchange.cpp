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

/// Reduces each rank's share of `part` onto that rank, and drops the rest.
void reduce_and_scatter(const Ranks& ranks, Bytes& part, const Reduction& reduction,
                        const Spread& needs) {
  const Range whole{0, part.size()};
  for (u64 r = 0; r < ranks.size(); ++r) {
    if (!needs[r].empty()) ranks.reduce(slice(part, whole, needs[r]), reduction, r);
  }
  const Range need = needs[ranks.rank()];
  part.resize(need.end);
  part.erase(part.begin(), part.begin() + static_cast<std::ptrdiff_t>(need.begin));
}

void reduce_and_share(const Ranks& ranks, Bytes& part, const Reduction& reduction) {
  ranks.reduce(part, reduction, 0);
  ranks.broadcast(part);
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
  for (u64 q = 0; q < outputs.size(); ++q) {
    const Reduction reduction{stage.exchange, stage.element_bytes,
                              [&](ByteView from, ByteSpan into) {
                                as<const HasCustomExchange>(evaluation).combine(s, q, from, into);
                              }};
    if (next.shared_input) {
      reduce_and_share(ranks, outputs[q], reduction);
    } else {
      reduce_and_scatter(ranks, outputs[q], reduction, needs);
    }
  }
  return outputs;
}

}  // namespace octopir
