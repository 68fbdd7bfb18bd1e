#include "engine/routing/itinerary.hpp"

#include <numeric>

namespace octopir::routing {
namespace {

/// Up to this much in all, the leader sends every rank its selectors itself, which saves a hop.
constexpr u64 kDirectBytes = 128 * kKiB;

/// Those with rows of a later stage, which are the first ones.
Members ranks_at_work(const Stage& stage, u64 ranks) {
  Members members(std::min(stage.rows, ranks));
  std::iota(members.begin(), members.end(), 0);
  return members;
}

void give_to_all(Route& route, const Holdings& from, const Members& group, Range bytes) {
  route.move(from, route.holders(group, bytes));
  route.spread(group, bytes);
}

void deliver(Route& route, const Holdings& from, const Stage& next, u64 ranks) {
  const Members takers = ranks_at_work(next, ranks);
  if (next.shared_input) return give_to_all(route, from, takers, {0, next.row_bytes});
  Holdings needs;
  for (const u64 r : takers) needs.push_back({r, input_of(next, r, ranks)});
  route.move(from, needs);
}

Route route_from_leader(const Members& group, Range bytes, u64 rank) {
  Route route(rank);
  give_to_all(route, {{0, bytes}}, group, bytes);
  return route;
}

/// Of a long query, each selector leaves the leader once, and the ranks that need it pass it on.
Route selectors_route(const Profile& profile, const Split& split, u64 rank) {
  const Stage& first = profile.stages.front();
  const auto bytes_for = [&](u64 r) {
    return profile.selectors.bytes_for(split.share_of(first, r).rows);
  };
  const Range all = profile.selectors.bytes_for({0, first.rows});
  const u64 group_size = all.size() * split.column_bands <= kDirectBytes ? 1 : split.column_bands;
  const auto group_of = [&](u64 r) { return group_size == 1 ? Members{r} : split.same_rows(r); };
  Route route(rank);
  Holdings takers;
  for (u64 r = 0; r < split.ranks(); r += group_size) {
    const Holdings some = route.holders(group_of(r), bytes_for(r));
    takers.insert(takers.end(), some.begin(), some.end());
  }
  route.move({{0, all}}, takers);
  route.spread(group_of(rank), bytes_for(rank));
  return route;
}

}  // namespace

std::vector<Route> query_routes(const Profile& profile, const Split& split, bool cut, u64 rank) {
  const Members all = ranks_at_work({.rows = split.ranks()}, split.ranks());
  const u64 query_bytes = profile.key_bytes + profile.query_bytes;
  if (!cut) return {route_from_leader(all, {0, query_bytes}, rank)};

  const Selectors& selectors = profile.selectors;
  const Range tail{selectors.bytes_for({0, profile.stages.front().rows}).end,
                   query_bytes / selectors.pieces};
  return {route_from_leader(all, {0, selectors.offset}, rank),
          selectors_route(profile, split, rank),
          route_from_leader(
              selectors.tail_is_later ? ranks_at_work(profile.stages.at(1), split.ranks()) : all,
              tail, rank)};
}

Route folding_route(const Stage& stage, const Stage& next, const Split& split, u64 rank) {
  const auto output_of = [&](u64 r) { return split.output_of(stage, next.input_bytes(), r); };
  // An output of no rows changes nothing, so it stays where it is.
  const auto terms_of = [&](u64 r) {
    Members members = split.same_columns(r);
    std::erase_if(members, [&](u64 member) { return split.share_of(stage, member).rows.empty(); });
    return members;
  };
  Route route(rank, stage.exchange == Exchange::custom ? stage.element_bytes : sizeof(u64));
  route.fold(terms_of(rank), output_of(rank));
  Holdings sums;
  for (u64 r = 0; r < split.column_bands; ++r) {
    const Holdings band = route.holders(terms_of(r), output_of(r));
    sums.insert(sums.end(), band.begin(), band.end());
  }
  deliver(route, sums, next, split.ranks());
  return route;
}

Route concatenating_route(std::span<const u64> output_bytes, const Stage& next, u64 rank) {
  Holdings outputs;
  for (u64 r = 0, at = 0; r < output_bytes.size(); at += output_bytes[r++]) {
    outputs.push_back({r, {at, at + output_bytes[r]}});
  }
  Route route(rank);
  deliver(route, outputs, next, output_bytes.size());
  return route;
}

Route likely_route(std::span<const Stage> stages, u64 s, const Split& split, u64 rank) {
  const Stage& stage = stages[s];
  const Stage& next = stages[s + 1];
  if (stage.exchange != Exchange::concatenate) {
    return folding_route(stage, next, s == 0 ? split : Split{split.ranks(), 1}, rank);
  }
  std::vector<u64> output_bytes;
  for (u64 r = 0; r < split.ranks(); ++r) {
    const Range rows = rows_of(stage, r, split.ranks());
    const Range made = rows.times(ceil_div(next.input_bytes(), stage.rows));
    output_bytes.push_back(made.overlap({0, next.input_bytes()}).size());
  }
  return concatenating_route(output_bytes, next, rank);
}

}  // namespace octopir::routing
