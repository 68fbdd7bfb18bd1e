#include "engine/exchange.hpp"

#include <numeric>

#include "engine/routing/itinerary.hpp"

namespace octopir {
namespace {

/// The strings are from the heap, and are cut only between words.
template <class Word, class Operation>
void join_words(const routing::Sources& from, const routing::Sinks& into, Operation operation) {
#pragma omp parallel for if (from.size() > 1 && from.size() * from.front().size() >= kMiB)
  for (u64 q = 0; q < from.size(); ++q) {
    const auto* const terms = reinterpret_cast<const Word*>(from[q].data());
    auto* const sums = reinterpret_cast<Word*>(into[q].data());
    const u64 words = from[q].size() / sizeof(Word);
#pragma omp simd
    for (u64 i = 0; i < words; ++i) sums[i] = operation(sums[i], terms[i]);
  }
}

}  // namespace

void expect_size(u64 made, u64 declared, u64 stage) {
  if (made == declared) return;
  throw SharedError(
      Status::environment,
      fmt::format("internal fault: stage {} made {} bytes, but its scheme declares {}", stage, made,
                  declared));
}

Exchanger::Exchanger(Ranks group, std::span<const Stage> stages, u64 s, const Split& split)
    : group_(std::move(group)),
      stage_(stages[s]),
      next_(stages[s + 1]),
      number_(s),
      split_(s == 0 ? split : Split{split.ranks(), 1}) {}

/// Only the scheme knows how much its rows make, so the ranks tell each other, once.
void Exchanger::find_route(const Parts& outputs) {
  if (stage_.exchange != Exchange::concatenate) {
    output_bytes_ = split_.output_of(stage_, next_.input_bytes(), group_.rank()).size();
    route_ = routing::folding_route(stage_, next_, split_, group_.rank());
    return;
  }
  output_bytes_ = outputs.empty() ? 0 : outputs.front().size();
  const std::vector<u64> sizes = group_.collect(output_bytes_);
  expect_size(std::reduce(sizes.begin(), sizes.end()), next_.input_bytes(), number_);
  route_ = routing::concatenating_route(sizes, next_, group_.rank());
}

void Exchanger::join(const Computation& evaluation, const routing::Sources& from,
                     const routing::Sinks& into) const {
  if (stage_.exchange == Exchange::bit_xor) return join_words<u8>(from, into, std::bit_xor<u8>());
  if (stage_.exchange == Exchange::sum_u32) return join_words<u32>(from, into, std::plus());
  if (stage_.exchange == Exchange::sum_u64) return join_words<u64>(from, into, std::plus());
  for (u64 q = 0; q < from.size(); ++q) {
    as<const HasCustomExchange>(evaluation).combine(number_, q, from[q], into[q]);
  }
}

Parts& Exchanger::run(u64 count, const Computation* evaluation, Parts outputs,
                      routing::Scratch& scratch, Trouble& trouble) {
  // Waiting for a message spins, so ranks that share cores first sleep until all have come.
  if (!route_ || !group_.spins()) group_.agree([&] { trouble.rethrow(); });
  if (!route_) find_route(outputs);
  trouble.attempt([&] {
    for (u64 q = 0; q < count; ++q) expect_size(outputs.at(q).size(), output_bytes_, number_);
  });
  if (group_.size() == 1) return inputs_ = std::move(outputs);
  if (count > largest_batch_) scratch.reserve(group_, count * route_->scratch_bytes());
  largest_batch_ = std::max(largest_batch_, count);

  routing::Cargo cargo{&*route_, count};
  trouble.attempt([&] {
    inputs_.resize(count);
    for (Bytes& input : inputs_) input.resize(route_->delivered().size());
    cargo.from.assign(outputs.begin(), outputs.end());
    cargo.into.assign(inputs_.begin(), inputs_.end());
  });
  const auto handler = [&](const routing::Sources& from, const routing::Sinks& into, bool joins) {
    joins ? join(*evaluation, from, into) : routing::copy_strings(from, into);
  };
  routing::Relay(group_, {std::move(cargo)}, handler, scratch.bytes(), trouble).finish();
  return inputs_;
}

}  // namespace octopir
