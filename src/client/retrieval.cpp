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

std::optional<u64> common_max_bytes(std::span<const Target> targets, std::optional<u64> given) {
  if (given || targets.empty()) return given;
  return std::ranges::max_element(targets, {}, &Target::max_bytes)->max_bytes;
}

Retrieval::Retrieval(const Scheme& scheme, const Directory& directory,
                     std::span<const Target> targets, std::optional<u64> max_bytes)
    : scheme_(&scheme), shape_(directory.shape()) {
  const Layout& layout = layout_of(shape_);
  if (layout.proves_blocks()) directory_ = &directory;
  max_bytes = common_max_bytes(targets, max_bytes);
  each_ = blocks_for(shape_, max_bytes);
  for (Target target : targets) {
    target.max_bytes = max_bytes;
    const bool possible = !objection_to(target, directory.header());
    add(possible ? layout.address_of(directory, target)
                 : Address{target, {}, std::vector<u64>(each_)});
  }
}

void Retrieval::add(Address address) {
  for (const u64 block : address.blocks) {
    places_.push_back(wanted_.size());
    wanted_.push_back(block);
  }
  addresses_.push_back(std::move(address));
}

// The padding repeats what is asked for. If it asked for a fixed block, a lone server could spoil
// that one, and learn from a failure that the list was short.
void Retrieval::gather(const Batching& batching) {
  gathered_ = true;
  if (batching.coded_size > 0) coded_ = {batching.profile, make_coded_client(batching.profile)};
  const std::vector<u64> asked = std::exchange(wanted_, std::vector<u64>(batching.blocks));
  const bool takes_all = batching.blocks >= std::max(shape_.blocks, kSmallestBatch);
  if (takes_all) places_ = asked;
  for (u64 i = 0; i < wanted_.size(); ++i) {
    wanted_[i] = takes_all || asked.empty() ? i % shape_.blocks : asked[i % asked.size()];
  }
}

u64 Retrieval::queries() const {
  return ceil_div(wanted_.size(), carrier().profile.blocks_per_query);
}

Range Retrieval::blocks_of_query(u64 query) const {
  return Range{query, query + 1}
      .times(carrier().profile.blocks_per_query)
      .overlap({0, wanted_.size()});
}

Range Retrieval::lookups_of(u64 query) const {
  if (gathered_) return {0, addresses_.size()};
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
    Request request = carrier().client->query(wanted_by(q), hint);
    secrets_.push_back(std::move(request.secret));
    for (u64 server = 0; server < made.size(); ++server) {
      made[server].push_back(std::move(request.queries.at(server)));
    }
  }
  return made;
}

LookupResults Retrieval::count_traffic(const AllReplies& replies) const {
  const Profile& profile = carrier().profile;
  LookupResults results{.addresses = addresses_,
                        .fetched = std::vector<Fetched>(addresses_.size()),
                        .places = places_};
  const u64 step = gathered_ ? queries() : 1;  // so many queries carry the same lookups
  for (u64 first = 0; first < queries(); first += step) {
    u64 arrived = 0;
    for (u64 q = first; q < first + step; ++q) {
      arrived +=
          std::ranges::count_if(replies.at(q), [](const auto& reply) { return reply.has_value(); });
    }
    for (u64 i = lookups_of(first).begin; i < lookups_of(first).end; ++i) {
      results.fetched[i].query_bytes += step * profile.servers * profile.query_bytes;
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
    std::vector<Bytes> blocks;
    blocks.reserve(each_);
    for (u64 b = i * each_; b < (i + 1) * each_; ++b) blocks.push_back(results.blocks[places_[b]]);
    fetched.problem = problem_of([&] {
      try {
        std::optional<Bytes> record = layout_of(shape_).extract(shape_, addresses_[i], blocks);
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
      Decoded decoded = carrier().client->decode(wanted_by(q), secrets_.at(q), replies[q]);
      results.suspects.insert(decoded.suspects.begin(), decoded.suspects.end());
      if (directory_ != nullptr) verify(q, decoded);
      std::ranges::move(decoded.blocks, &results.blocks[blocks_of_query(q).begin]);
    });
    if (problem.empty()) continue;
    const Range spoilt = directory_ != nullptr ? Range{0, addresses_.size()} : lookups_of(q);
    for (u64 i = spoilt.begin; i < spoilt.end; ++i) {
      if (results.fetched[i].problem.empty()) results.fetched[i].problem = problem;
    }
    if (gathered_) break;
  }
  extract(results);
  return results;
}

}  // namespace octopir
