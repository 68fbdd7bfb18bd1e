#include "client/retrieval.hpp"

#include <algorithm>

#include "layout/keyed.hpp"

namespace octopir {
namespace {

/// Runs a step of decoding, and returns why a reply was wrong, if one was.
template <class Step>
std::string problem_of(Step step) {
  try {
    step();
    return {};
  } catch (const Error& error) {
    if (error.status() != Status::bad_reply) throw;
    return error.what();
  }
}

}  // namespace

Lookups::Lookups(const Scheme& scheme, const Directory& directory, std::span<const Target> targets)
    : scheme_(scheme),
      shape_(directory.shape()),
      targets_(targets.begin(), targets.end()),
      fetched_(targets.size()) {
  for (const Target& target : targets) {
    locations_.push_back(target.index ? directory.locate(*target.index) : Location{});
    if (shape_.layout == Layout::keyed) {
      for (const u64 block : directory.candidates(target.key.value_or("")))
        wanted_.push_back(block);
    } else {
      wanted_.push_back(locations_.back().block);
    }
  }
}

Range Lookups::blocks_of_query(u64 query) const {
  return Range{query, query + 1}
      .times(scheme_.profile.blocks_per_query)
      .overlap({0, wanted_.size()});
}

Range Lookups::blocks_of_lookup(u64 lookup) const {
  return Range{lookup, lookup + 1}.times(shape_.blocks_per_lookup());
}

Range Lookups::lookups_of(u64 query) const {
  const Range blocks = blocks_of_query(query);
  const u64 each = shape_.blocks_per_lookup();
  return {blocks.begin / each, ceil_div(blocks.end, each)};
}

Wanted Lookups::wanted_by(u64 query) const {
  return std::span(wanted_).subspan(blocks_of_query(query).begin, blocks_of_query(query).size());
}

std::vector<std::vector<Query>> Lookups::make_queries(Hint hint) {
  const Profile& profile = scheme_.profile;
  std::vector<std::vector<Query>> made(profile.servers);
  secrets_.clear();
  for (u64 q = 0; q < queries(); ++q) {
    Request request = scheme_.client->query(wanted_by(q), hint);
    secrets_.push_back(std::move(request.secret));
    u64 sent_bytes = 0;
    for (u64 server = 0; server < profile.servers; ++server) {
      sent_bytes += request.queries.at(server).bytes.size() - profile.key_bytes;
      made[server].push_back(std::move(request.queries[server]));
    }
    for (u64 i = lookups_of(q).begin; i < lookups_of(q).end; ++i) {
      fetched_[i].query_bytes += sent_bytes;
    }
  }
  return made;
}

void Lookups::decode(const std::vector<std::vector<std::optional<Reply>>>& replies) {
  blocks_.resize(wanted_.size());
  for (u64 q = 0; q < queries(); ++q) {
    const std::string problem = problem_of([&] { decode_blocks(q, replies.at(q)); });
    for (u64 i = lookups_of(q).begin; i < lookups_of(q).end; ++i) {
      if (fetched_[i].problem.empty()) fetched_[i].problem = problem;
      for (const auto& reply : replies[q]) {
        fetched_[i].reply_bytes += reply ? reply->bytes.size() : 0;
      }
    }
  }
  for (u64 i = 0; i < fetched_.size(); ++i) {
    if (fetched_[i].problem.empty()) fetched_[i].problem = problem_of([&] { extract(i); });
  }
  std::ranges::sort(suspects_);
  // Clang 14 cannot compile ranges::unique with libstdc++ 12.
  suspects_.erase(std::unique(suspects_.begin(), suspects_.end()), suspects_.end());
}

void Lookups::decode_blocks(u64 query, Replies replies) {
  const Profile& profile = scheme_.profile;
  const u64 arrived = std::ranges::count_if(replies, &std::optional<Reply>::has_value);
  if (arrived < profile.replies_needed) {
    fail(Status::bad_reply, "{} of {} servers replied, and {} needs {}", arrived, profile.servers,
         profile.name, profile.replies_needed);
  }
  Decoded decoded = scheme_.client->decode(wanted_by(query), secrets_.at(query), replies);
  std::ranges::copy(decoded.suspects, std::back_inserter(suspects_));
  const Range blocks = blocks_of_query(query);
  for (u64 b = blocks.begin; b < blocks.end; ++b) {
    blocks_[b] = std::move(decoded.blocks.at(b - blocks.begin));
  }
}

// A bad block fails the lookup even if the other one has the key. Otherwise a server could spoil
// one reply, and learn from the outcome where the key is.
void Lookups::extract(u64 lookup) {
  const Target& target = targets_[lookup];
  const Range blocks = blocks_of_lookup(lookup);
  std::optional<Bytes> record;
  if (shape_.layout == Layout::keyed) {
    for (u64 b = blocks.begin; b < blocks.end; ++b) {
      auto rows = keyed::rows_in_block(shape_, wanted_[b], blocks_[b], target.key.value_or(""));
      if (rows) record = std::move(rows);
    }
  } else {
    record = extract_record(shape_, locations_[lookup], blocks_[blocks.begin]);
    if (!target.index) record.reset();
  }
  fetched_[lookup].found = record.has_value();
  fetched_[lookup].record = std::move(record).value_or(Bytes{});
}

std::vector<Fetched> Lookups::verify(const Database& database) && {
  Bytes truth(shape_.block_bytes);
  for (u64 b = 0; b < wanted_.size(); ++b) {
    std::string& problem = fetched_[b / shape_.blocks_per_lookup()].problem;
    if (!problem.empty()) continue;
    database.load(wanted_[b] * truth.size(), truth);
    if (truth != blocks_[b]) problem = "the decoded block differs from the database";
  }
  return std::move(fetched_);
}

}  // namespace octopir
