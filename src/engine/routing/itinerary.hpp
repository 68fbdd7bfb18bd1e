// The routes of a pass: from the leader's queries to the ranks, and from each stage to the next.
#pragma once

#include "engine/routing/route.hpp"

namespace octopir::routing {

/// For a piece of a query: the routes of its head, its selectors and its tail. What a rank holds at
/// their ends, laid end to end, is its cut piece. Unless it is `cut`, the query is all head.
std::vector<Route> query_routes(const Profile& profile, const Split& split, bool cut, u64 rank);

/// From the outputs of a stage that XORs, sums or combines them, to the inputs of the `next`. For a
/// later stage, the split is by rows alone.
Route folding_route(const Stage& stage, const Stage& next, const Split& split, u64 rank);

/// The same for a stage that concatenates them, and makes so many bytes on each rank.
Route concatenating_route(std::span<const u64> output_bytes, const Stage& next, u64 rank);

/// The route after `stages[s]`, for estimates: it takes a stage's rows to make equal outputs.
Route likely_route(std::span<const Stage> stages, u64 s, const Split& split, u64 rank);

}  // namespace octopir::routing
