// What a request costs a server, counted in lookups that share a pass.
#pragma once

#include "protocol/wire.hpp"

namespace octopir {

/// What one pass takes, unless `query.batch` says otherwise.
inline constexpr u64 kUsualPassWeight = 64;

/// A coded query of either size takes the time of about four lone lookups, which is about half
/// that of a pass of 64.
inline constexpr u64 kCodedWeight = 32;

inline u64 weight_of(const Wire::Order& order, const Wire& wire) {
  const u64 queries = order.queries.size();
  return order.coded_size > 0 ? queries * kCodedWeight : ceil_div(queries, wire.queries());
}

/// How many queries of a form weigh that much, and at least one.
inline u64 queries_weighing(u64 weight, u64 coded_size, const Wire& wire) {
  return coded_size > 0 ? std::max<u64>(weight / kCodedWeight, 1) : weight * wire.queries();
}

}  // namespace octopir
