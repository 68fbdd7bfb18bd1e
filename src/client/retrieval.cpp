#include "client/retrieval.hpp"

#include <algorithm>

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
                     std::span<const Target> targets, std::optional<u64> max_bytes)
    : scheme_(&scheme), shape_(directory.shape()) {
  const Layout& layout = layout_of(shape_);
  if (layout.proves_blocks()) directory_ = &directory;
  if (!max_bytes && !targets.empty()) {
    max_bytes = std::ranges::max_element(targets, {}, &Target::max_bytes)->max_bytes;
  }
  each_ = blocks_for(shape_, max_bytes);
  for (Target target : targets) {
    target.max_bytes = max_bytes;
    const bool possible = !objection_to(target, directory.header());
    add(possible ? layout.address_of(directory, target)
                 : Address{target, {}, std::vector<u64>(each_)});
  }
}

void Retrieval::add(Address address) {
  wanted_.insert(wanted_.end(), address.blocks.begin(), address.blocks.end());
  addresses_.push_back(std::move(address));
}

u64 Retrieval::queries() const {
  return ceil_div(wanted_.size(), scheme_->profile.blocks_per_query);
}

Range Retrieval::blocks_of_query(u64 query) const {
  return Range{query, query + 1}
      .times(scheme_->profile.blocks_per_query)
      .overlap({0, wanted_.size()});
}

Range Retrieval::lookups_of(u64 query) const {
  const Range blocks = blocks_of_query(query);
  return {blocks.begin / each_, ceil_div(blocks.end, each_)};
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
    const u64 arrived =
        std::ranges::count_if(replies.at(q), [](const auto& reply) { return reply.has_value(); });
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

// Shares carry the same bytes whichever of them were wanted, so all of those are checked.
void Retrieval::verify(u64 query, const Decoded& decoded) const {
  const Layout& layout = layout_of(shape_);
  for (const Carried& run : decoded.carried) layout.verify(*directory_, run.first_block, run.bytes);
  if (!decoded.carried.empty()) return;
  for (u64 i = 0; const u64 block : wanted_by(query)) {
    layout.verify(*directory_, block, decoded.blocks.at(i++));
  }
}

void Retrieval::extract(LookupResults& results) const {
  for (u64 i = 0; i < addresses_.size(); ++i) {
    Fetched& fetched = results.fetched[i];
    if (!fetched.problem.empty()) continue;
    fetched.problem = problem_of([&] {
      try {
        std::optional<Bytes> record = layout_of(shape_).extract(
            shape_, addresses_[i], std::span(results.blocks).subspan(i * each_, each_));
        fetched.found = record.has_value();
        fetched.record = std::move(record).value_or(Bytes{});
      } catch (const RecordTooLong& refusal) {
        fetched.found = true;
        fetched.too_long = refusal.what();
      }
    });
  }
}

LookupResults Retrieval::decode(const AllReplies& replies) const {
  LookupResults results = count_traffic(replies);
  results.blocks.resize(wanted_.size());
  for (u64 q = 0; q < queries(); ++q) {
    const std::string problem = problem_of([&] {
      Decoded decoded = scheme_->client->decode(wanted_by(q), secrets_.at(q), replies[q]);
      results.suspects.insert(decoded.suspects.begin(), decoded.suspects.end());
      if (directory_ != nullptr) verify(q, decoded);
      std::ranges::move(decoded.blocks, &results.blocks[blocks_of_query(q).begin]);
    });
    if (problem.empty()) continue;
    const Range spoilt = directory_ != nullptr ? Range{0, addresses_.size()} : lookups_of(q);
    for (u64 i = spoilt.begin; i < spoilt.end; ++i) {
      if (results.fetched[i].problem.empty()) results.fetched[i].problem = problem;
    }
  }
  extract(results);
  return results;
}

}  // namespace octopir
