#include "client/retrieval.hpp"

#include <algorithm>

#include "protocol/wire.hpp"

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

Retrieval::Retrieval(const Scheme& scheme, const Directory& directory,
                     std::span<const Target> targets)
    : scheme_(&scheme), shape_(directory.shape()) {
  const Layout& layout = layout_of(shape_);
  for (const Target& target : targets) {
    const bool possible = !objection_to(target, directory.header());
    add(possible ? layout.address_of(directory, target)
                 : Address{target, {}, std::vector<u64>(layout.blocks_per_lookup())});
  }
}

void Retrieval::add(Address address) {
  wanted_.insert(wanted_.end(), address.blocks.begin(), address.blocks.end());
  addresses_.push_back(std::move(address));
}

u64 Retrieval::queries() const { return queries_for(scheme_->profile, shape_, addresses_.size()); }

Range Retrieval::blocks_of_query(u64 query) const {
  return Range{query, query + 1}
      .times(scheme_->profile.blocks_per_query)
      .overlap({0, wanted_.size()});
}

Range Retrieval::lookups_of(u64 query) const {
  const Range blocks = blocks_of_query(query);
  const u64 each = layout_of(shape_).blocks_per_lookup();
  return {blocks.begin / each, ceil_div(blocks.end, each)};
}

Wanted Retrieval::wanted_by(u64 query) const {
  return std::span(wanted_).subspan(blocks_of_query(query).begin, blocks_of_query(query).size());
}

std::vector<std::vector<Query>> Retrieval::make_queries(Hint hint) {
  std::vector<std::vector<Query>> made(scheme_->profile.servers);
  secrets_.clear();
  for (u64 q = 0; q < queries(); ++q) {
    Request request = scheme_->client->query(wanted_by(q), hint);
    secrets_.push_back(std::move(request.secret));
    for (u64 server = 0; server < made.size(); ++server) {
      made[server].push_back(std::move(request.queries.at(server)));
    }
  }
  return made;
}

LookupResults Retrieval::count_traffic(const AllReplies& replies) const {
  const Profile& profile = scheme_->profile;
  LookupResults results{.addresses = addresses_,
                        .fetched = std::vector<Fetched>(addresses_.size())};
  for (u64 q = 0; q < queries(); ++q) {
    const u64 arrived = std::ranges::count_if(replies.at(q), &std::optional<Reply>::has_value);
    for (u64 i = lookups_of(q).begin; i < lookups_of(q).end; ++i) {
      results.fetched[i].query_bytes += profile.servers * profile.query_bytes;
      results.fetched[i].reply_bytes += arrived * profile.reply_bytes;
    }
  }
  return results;
}

LookupResults Retrieval::give_up(const AllReplies& replies, const std::string& problem) const {
  LookupResults results = count_traffic(replies);
  for (Fetched& fetched : results.fetched) fetched.problem = problem;
  return results;
}

LookupResults Retrieval::decode(const AllReplies& replies) const {
  LookupResults results = count_traffic(replies);
  results.blocks.resize(wanted_.size());
  for (u64 q = 0; q < queries(); ++q) {
    const std::string problem = problem_of([&] {
      Decoded decoded = scheme_->client->decode(wanted_by(q), secrets_.at(q), replies[q]);
      results.suspects.insert(decoded.suspects.begin(), decoded.suspects.end());
      std::ranges::move(decoded.blocks, &results.blocks[blocks_of_query(q).begin]);
    });
    for (u64 i = lookups_of(q).begin; i < lookups_of(q).end; ++i) {
      if (results.fetched[i].problem.empty()) results.fetched[i].problem = problem;
    }
  }

  const Layout& layout = layout_of(shape_);
  const u64 each = layout.blocks_per_lookup();
  for (u64 i = 0; i < addresses_.size(); ++i) {
    Fetched& fetched = results.fetched[i];
    if (!fetched.problem.empty()) continue;
    fetched.problem = problem_of([&] {
      std::optional<Bytes> record =
          layout.extract(shape_, addresses_[i], std::span(results.blocks).subspan(i * each, each));
      fetched.found = record.has_value();
      fetched.record = std::move(record).value_or(Bytes{});
    });
  }
  return results;
}

}  // namespace octopir
