#include "engine/routing/route.hpp"

#include <map>

namespace octopir::routing {
namespace {

/// The branches of a tree. A power of two keeps its lowest levels inside most nodes.
constexpr u64 kRadix = 8;

/// About what a fast network carries in the time that it takes to start a message.
constexpr u64 kShortBytes = 32 * kKiB;

/// A step brings a rank no more than this much of the string, which bounds its mailbox.
constexpr u64 kWindowBytes = 2 * kMiB;

/// Keeps each query's place in a mailbox aligned for words and vectors.
constexpr u64 kPlaceBytes = 64;

/// Up to kRadix parts, of which none is larger than a full tree with one level fewer.
std::vector<std::span<const u64>> parts_of(std::span<const u64> group) {
  u64 largest = 1;
  while (largest * kRadix < group.size()) largest *= kRadix;
  const u64 count = ceil_div(group.size(), largest);
  std::vector<std::span<const u64>> parts;
  for (u64 p = 0; p < count; ++p) {
    const Range part = Range{0, group.size()}.part(p, count);
    parts.push_back(group.subspan(part.begin, part.size()));
  }
  return parts;
}

Range bytes_with(u64 rank, const Holdings& holdings) {
  const auto found = std::ranges::find(holdings, rank, &Holding::rank);
  return found == holdings.end() ? Range{} : found->bytes;
}

}  // namespace

void Route::move(const Holdings& from, const Holdings& to) {
  const Range had = bytes_with(rank_, from);
  const Range has = bytes_with(rank_, to);
  const u64 window = round_up(kWindowBytes, element_bytes_);
  std::map<u64, Step> windows;
  const auto add = [&](std::vector<Leg> Step::*side, Leg leg, Range receivers) {
    for (Range left = leg.bytes; !left.empty(); left.begin = leg.bytes.end) {
      const u64 w = (left.begin - receivers.begin) / window;
      leg.bytes = left.overlap({0, receivers.begin + (w + 1) * window});
      (windows[w].*side).push_back(leg);
    }
  };
  for (const Holding& theirs : to) {
    if (theirs.rank == rank_) continue;
    add(&Step::leaving, {theirs.rank, had.overlap(theirs.bytes)}, theirs.bytes);
  }
  for (const Holding& theirs : from) {
    add(&Step::arriving, {theirs.rank, has.overlap(theirs.bytes), theirs.joins}, has);
  }
  if (windows.empty()) return;

  for (auto& numbered : windows) add_step(std::move(numbered.second));
  held_.back() = had;
  held_.push_back(has);
}

void Route::add_step(Step step) {
  step.hop = hops();
  u64 used = 0;
  const auto take = [&](const Leg& leg) {
    return std::exchange(used, used + round_up(leg.bytes.size(), kPlaceBytes));
  };
  std::ranges::sort(step.leaving, {}, [](const Leg& leg) {
    return std::tuple(leg.bytes.begin, leg.bytes.end, leg.peer);
  });
  for (const Leg* last = nullptr; Leg & leg : step.leaving) {
    leg.place = last != nullptr && last->bytes == leg.bytes ? last->place : take(leg);
    last = &leg;
  }
  for (Leg& leg : step.arriving) {
    if (leg.peer != rank_) leg.place = take(leg);
  }
  mailbox_bytes_ = std::max(mailbox_bytes_, used);
  steps_.push_back(std::move(step));
}

void Route::fold(std::span<const u64> group, Range bytes) {
  const std::span<const u64> mine = own_part(group);
  if (mine.empty()) return;
  fold(mine, bytes);
  move(holders_below(group, bytes, true), holders(group, bytes));
}

void Route::spread(std::span<const u64> group, Range bytes) {
  const std::span<const u64> mine = own_part(group);
  if (mine.empty()) return;
  move(holders(group, bytes), holders_below(group, bytes, false));
  spread(mine, bytes);
}

Holdings Route::holders(std::span<const u64> group, Range bytes) const {
  const Range elements{0, ceil_div(bytes.size(), element_bytes_)};
  const u64 wanted = std::min(bytes.size() / kShortBytes, elements.size());
  const u64 count = std::clamp<u64>(wanted, 1, group.size());
  Holdings all;
  for (u64 h = 0; h < count; ++h) {
    const Range part = elements.part(h, count).times(element_bytes_);
    all.push_back({group[h * group.size() / count],
                   bytes.overlap({bytes.begin + part.begin, bytes.begin + part.end})});
  }
  return all;
}

Holdings Route::holders_below(std::span<const u64> group, Range bytes, bool joining) const {
  Holdings all;
  for (const std::span<const u64> part : parts_of(group)) {
    const bool joins = joining && !all.empty();
    for (const Holding& one : holders(part, bytes)) all.push_back({one.rank, one.bytes, joins});
  }
  return all;
}

std::span<const u64> Route::own_part(std::span<const u64> group) const {
  if (group.size() == 1) return {};
  for (const std::span<const u64> part : parts_of(group)) {
    if (std::ranges::find(part, rank_) != part.end()) return part;
  }
  return {};
}

u64 Route::stopover_bytes(u64 parity) const {
  u64 most = 0;
  for (u64 hop = 1; hop < hops(); ++hop) {
    if (hop % 2 == parity) most = std::max(most, held_[hop].size());
  }
  return round_up(most, kPlaceBytes);
}

}  // namespace octopir::routing
