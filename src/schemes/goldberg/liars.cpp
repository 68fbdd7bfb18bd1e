#include "schemes/goldberg/liars.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/error.hpp"

namespace octopir::goldberg {
namespace {

bool all_zero(ByteView bytes) {
  u8 any = 0;
  for (const u8 byte : bytes) any |= byte;
  return any == 0;
}

bool is_group(const Shares& shares, u64 privacy) {
  return shares.servers.size() >= privacy + 2 &&
         std::ranges::all_of(
             combine(parity_checks(shares.servers, privacy), shares.values, shares.width),
             all_zero);
}

/// What the errors in all bytes of the replies come down to.
struct Evidence {
  /// At most k - t - 1 columns, in which the same sets of servers agree as in the whole replies.
  /// The polynomials through the first t + 1 replies are subtracted, and the record with them.
  Shares witnesses;

  /// The servers that are in no group.
  Servers outcasts;
};

/// Brings the rows to echelon form in their first `width` columns, and returns the pivot columns.
/// The rows that are left with no pivot, and so with zeros there, come last.
std::vector<u64> eliminate(std::vector<Bytes>& rows, u64 width) {
  std::vector<u64> pivots;
  for (u64 column = 0; column < width && pivots.size() < rows.size(); ++column) {
    const std::span open = std::span(rows).subspan(pivots.size());
    const auto found =
        std::ranges::find_if(open, [&](const Bytes& row) { return row[column] != 0; });
    if (found == open.end()) continue;
    std::swap(open.front(), *found);
    const ByteView pivot = open.front();
    for (const ByteSpan row : open.subspan(1)) {
      const u8 factor = quotient(row[column], pivot[column]);
      if (factor == 0) continue;
      for (u64 i = column; i < row.size(); ++i) row[i] ^= product(factor, pivot[i]);
    }
    pivots.push_back(column);
  }
  return pivots;
}

/// Decodes all columns at once. Elimination finds the parity checks that hold in every byte. The
/// members of a group have such a check among themselves, so a server that enters none is in no
/// group. Where the liars' errors are linearly independent, these are exactly the liars.
Evidence weigh(const Shares& replies, u64 privacy, const std::vector<Bytes>& checks,
               const std::vector<Bytes>& residues) {
  std::vector<Bytes> rows = residues;
  for (u64 i = 0; i < rows.size(); ++i) append(rows[i], checks[i]);
  const std::vector<u64> pivots = eliminate(rows, replies.width);

  Evidence evidence{{replies.servers, pivots.size(), Bytes((privacy + 1) * pivots.size())}};
  for (const Bytes& residue : residues) {
    for (const u64 column : pivots) evidence.witnesses.values.push_back(residue[column]);
  }
  for (u64 i = 0; i < replies.servers.size(); ++i) {
    const auto omits = [&](const Bytes& row) { return row[replies.width + i] == 0; };
    if (std::ranges::all_of(std::span(rows).subspan(pivots.size()), omits)) {
      evidence.outcasts.push_back(replies.servers[i]);
    }
  }
  return evidence;
}

/// Of a polynomial with its leading coefficient first.
u8 value_at(ByteView polynomial, u8 x) {
  u8 value = 0;
  for (const u8 coefficient : polynomial) value = product(value, x) ^ coefficient;
  return value;
}

/// The servers that Berlekamp-Massey finds wrong in any column: the liars, if there are at most
/// `most` of them, and otherwise anything.
Servers locate_errors(const Shares& shares, u64 most) {
  std::vector<Bytes> power_sums(2 * most);
  for (const u64 server : shares.servers) {
    u8 factor = quotient(1, vanishing_at(point_of(server), shares.servers));
    for (Bytes& row : power_sums)
      row.push_back(std::exchange(factor, product(factor, point_of(server))));
  }
  const std::vector<Bytes> syndromes = combine(power_sums, shares.values, shares.width);

  std::vector<Bytes> locators;
  for (u64 column = 0; column < shares.width; ++column) {
    Bytes sequence;
    for (const Bytes& syndrome : syndromes) sequence.push_back(syndrome[column]);
    locators.push_back(minimal_polynomial(sequence));
  }
  Servers wrong;
  std::ranges::copy_if(shares.servers, std::back_inserter(wrong), [&](u64 server) {
    return std::ranges::any_of(
        locators, [&](const Bytes& locator) { return value_at(locator, point_of(server)) == 0; });
  });
  return wrong;
}

bool too_many_subsets(u64 of, u64 size) {
  u64 subsets = 1;
  for (u64 i = 1; i <= size && subsets <= kMaxSubsets; ++i) subsets = subsets * (of - size + i) / i;
  return subsets > kMaxSubsets;
}

/// Tries every t + 1 servers as the first members of a group, until it has found two groups.
class GroupSearch {
 public:
  GroupSearch(const Shares& shares, u64 privacy) : privacy_(privacy) { extend(shares); }

  const std::vector<Servers>& groups() const { return groups_; }

 private:
  /// `later` has Newton's divided differences of each later server with the chosen ones, so that
  /// subsets share the work on their common start. Those of order t + 1 are zero for a member.
  void extend(const Shares& later) {
    if (chosen_.size() == privacy_ + 1) return record(later);
    const u64 needed = privacy_ + 2 - chosen_.size();
    for (u64 i = 0; i + needed <= later.servers.size() && groups_.size() < 2; ++i) {
      chosen_.push_back(later.servers[i]);
      extend(differences(later, i));
      chosen_.pop_back();
    }
  }

  static Shares differences(const Shares& shares, u64 first) {
    Shares next{{}, shares.width};
    const ByteView base = shares.row(first);
    for (u64 i = first + 1; i < shares.servers.size(); ++i) {
      next.servers.push_back(shares.servers[i]);
      const u8 gap = point_of(shares.servers[i]) ^ point_of(shares.servers[first]);
      const ByteView row = shares.row(i);
      for (u64 c = 0; c < row.size(); ++c) next.values.push_back(quotient(row[c] ^ base[c], gap));
    }
    return next;
  }

  /// A group is met whole first, and its parts afterwards.
  void record(const Shares& later) {
    Servers group = chosen_;
    for (u64 i = 0; i < later.servers.size(); ++i) {
      if (all_zero(later.row(i))) group.push_back(later.servers[i]);
    }
    const bool known = !groups_.empty() && std::ranges::includes(groups_.front(), group);
    if (group.size() > chosen_.size() && !known) groups_.push_back(std::move(group));
  }

  u64 privacy_;
  Servers chosen_;
  std::vector<Servers> groups_;
};

/// The one group among `shares`, by search.
Servers only_group(const Shares& shares, u64 privacy) {
  constexpr std::string_view kRemedy =
      "check that the servers hold the same database, or ask more of them";
  const u64 count = shares.servers.size();
  if (count >= privacy + 2 && too_many_subsets(count, privacy + 1)) {
    fail(Status::bad_reply,
         "too many replies are wrong, in related ways, to tell which: that would take more than "
         "{} subsets of {} replies; {}",
         kMaxSubsets, privacy + 1, kRemedy);
  }
  const GroupSearch search(shares, privacy);
  const std::vector<Servers>& groups = search.groups();
  if (groups.empty()) {
    fail(Status::bad_reply, "the replies do not determine the record: no {} of them agree; {}",
         privacy + 2, kRemedy);
  }
  if (groups.size() > 1) {
    fail(Status::bad_reply,
         "the replies are a tie: servers {} agree on one answer and servers {} on another; {}",
         fmt::join(groups[0], ", "), fmt::join(groups[1], ", "), kRemedy);
  }
  return groups.front();
}

}  // namespace

Bytes minimal_polynomial(ByteView sequence) {
  Bytes current(sequence.size() + 1);
  current[0] = 1;
  u64 degree = 0;

  // As it was before its degree last grew, how far it missed then, and how many terms ago that was.
  Bytes earlier = current;
  u8 earlier_miss = 1;
  u64 age = 1;

  for (u64 n = 0; n < sequence.size(); ++n, ++age) {
    u8 miss = 0;
    for (u64 i = 0; i <= degree; ++i) miss ^= product(current[i], sequence[n - i]);
    if (miss == 0) continue;
    Bytes before = current;
    const u8 factor = quotient(miss, earlier_miss);
    for (u64 i = age; i < current.size(); ++i) current[i] ^= product(factor, earlier[i - age]);
    if (2 * degree > n) continue;
    degree = n + 1 - degree;
    earlier = std::move(before);
    earlier_miss = miss;
    age = 0;
  }
  current.resize(degree + 1);
  return current;
}

Servers all_but(const Servers& servers, const Servers& left_out) {
  Servers rest;
  std::ranges::set_difference(servers, left_out, std::back_inserter(rest));
  return rest;
}

Servers honest_servers(const Shares& replies, u64 privacy) {
  const std::vector<Bytes> checks = parity_checks(replies.servers, privacy);
  const std::vector<Bytes> residues = combine(checks, replies.values, replies.width);
  if (std::ranges::all_of(residues, all_zero)) return replies.servers;

  const auto [witnesses, outcasts] = weigh(replies, privacy, checks, residues);
  const Shares rest = witnesses.only(all_but(replies.servers, outcasts));
  if (is_group(rest, privacy)) return rest.servers;

  // Errors of a rank above the unique bound come from more liars than that.
  const u64 unique_bound = checks.size() / 2;
  if (witnesses.width <= unique_bound) {
    const Servers wrong = locate_errors(witnesses, unique_bound);
    const Shares right = witnesses.only(all_but(replies.servers, wrong));
    if (wrong.size() <= unique_bound && is_group(right, privacy)) return right.servers;
  }
  return only_group(rest, privacy);
}

}  // namespace octopir::goldberg
