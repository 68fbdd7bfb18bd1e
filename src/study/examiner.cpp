#include "study/examiner.hpp"

#include "base/stopwatch.hpp"

namespace octopir {
namespace {

/// A run labels a weak scheme, and names suspects, in its table.
void say_nothing(std::string_view /*warning*/) {}

}  // namespace

Examiner::Examiner(const Case& job, ByteView hint)
    : job_(job), session_(job.database(), job.scheme.profile, hint) {
  const Database& database = job.database();
  for (const Target& target : job.targets) {
    for (const u64 block : layout_of(database.shape()).address_of(database, target).blocks) {
      truths_.try_emplace(block);
    }
  }
  // In order, so that each span of a file is read once.
  for (auto& [block, truth] : truths_) truth = sha256(database.block(block));
}

Examiner::Queries Examiner::ask(Range which) {
  const Stopwatch clock;
  const auto targets = std::span(job_.targets).subspan(which.begin, which.size());
  inquiry_ = job_.together ? session_.ask(targets, say_nothing) : session_.ask_apart(targets);
  query_seconds_ = clock.seconds();

  Queries queries(job_.scheme.profile.servers);
  orders_.clear();
  const Errands errands = inquiry_->errands();
  for (const Errand& errand : errands.list) {
    Wire::Order order = session_.terms().wire.read_query(errand.query, "the query");
    for (Query& query : order.queries) queries[order.server].push_back(std::exchange(query, {}));
    orders_.push_back(std::move(order));
  }
  return queries;
}

LookupResults Examiner::finish(Retrieval::AllReplies replies) {
  const Wire& wire = session_.terms().wire;
  std::vector<Arrival> arrivals;
  std::vector<u64> sealed(job_.scheme.profile.servers);  // of each server's replies, so far
  for (const Wire::Order& order : orders_) {
    if (!replies.front()[order.server]) continue;  // it is silent
    std::vector<Reply> items;
    while (items.size() < order.queries.size()) {
      items.push_back(std::move(replies[sealed[order.server]++][order.server]).value());
    }
    arrivals.push_back(
        {fmt::format("server {}", order.server), order.server, wire.write_reply(order, items)});
  }

  const Stopwatch clock;
  LookupResults results = session_.finish(*inquiry_, std::move(arrivals), say_nothing);
  decode_seconds_ = clock.seconds();
  inquiry_.reset();
  compare(results);
  return results;
}

void Examiner::compare(LookupResults& results) const {
  for (u64 i = 0, b = 0; i < results.fetched.size(); ++i) {
    std::string& problem = results.fetched[i].problem;
    for (const u64 block : results.addresses[i].blocks) {
      if (problem.empty() && sha256(results.blocks[results.places[b]]) != truths_.at(block)) {
        problem = "the decoded block differs from the database";
      }
      ++b;
    }
  }
}

}  // namespace octopir
