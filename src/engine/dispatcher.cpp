#include "engine/dispatcher.hpp"

#include "engine/routing/itinerary.hpp"

namespace octopir {

Dispatcher::Dispatcher(Ranks group, const Profile& profile, const Split& split, bool cut)
    : group_(std::move(group)),
      query_bytes_(profile.key_bytes + profile.query_bytes),
      pieces_(cut ? profile.selectors.pieces : 1),
      routes_(routing::query_routes(profile, split, cut, group_.rank())) {}

void Dispatcher::check(std::span<const Query> batch) const {
  for (const Query& query : batch) {
    if (query.bytes.size() == query_bytes_) continue;
    fail(Status::bad_input, "a query has {} bytes, but its scheme takes {}", query.bytes.size(),
         query_bytes_);
  }
}

std::unique_ptr<routing::Relay> Dispatcher::send(std::span<const Query> batch, u64 count,
                                                 Delivery& delivery, routing::Scratch& scratch) {
  const u64 strings = count * pieces_;
  std::vector<routing::Cargo> cargoes;
  u64 piece_bytes = 0;
  u64 scratch_bytes = 0;
  for (const routing::Route& route : routes_) {
    cargoes.push_back({&route, strings});
    piece_bytes += route.delivered().size();
    scratch_bytes = std::max(scratch_bytes, route.scratch_bytes());
  }
  if (count > largest_batch_) scratch.reserve(group_, strings * scratch_bytes);
  largest_batch_ = std::max(largest_batch_, count);

  delivery.count = count;
  delivery.trouble = {};
  delivery.trouble.attempt([&] {
    if (group_.leads()) check(batch);
    if (delivery.queries.size() < count) delivery.queries.resize(count);
    for (u64 q = 0; q < count; ++q) delivery.queries[q].bytes.resize(pieces_ * piece_bytes);
    for (u64 i = 0; i < strings; ++i) {
      ByteSpan room =
          ByteSpan(delivery.queries[i / pieces_].bytes).subspan(i % pieces_ * piece_bytes);
      for (routing::Cargo& cargo : cargoes) {
        cargo.into.push_back(room.first(cargo.route->delivered().size()));
        room = room.subspan(cargo.into.back().size());
        if (!group_.leads()) continue;
        const u64 start = i % pieces_ * (query_bytes_ / pieces_) + cargo.route->held(0).begin;
        cargo.from.push_back(ByteView(batch[i / pieces_].bytes).subspan(start));
      }
    }
  });
  const auto copy = [](const routing::Sources& from, const routing::Sinks& into, bool) {
    routing::copy_strings(from, into);
  };
  return std::make_unique<routing::Relay>(group_, std::move(cargoes), copy, scratch.bytes(),
                                          delivery.trouble);
}

}  // namespace octopir
