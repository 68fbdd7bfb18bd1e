#include "serve/host.hpp"

#include <numeric>

#include "base/log.hpp"
#include "base/text.hpp"
#include "engine/memory.hpp"
#include "protocol/parameters.hpp"
#include "schemes/batches.hpp"
#include "schemes/choice.hpp"
#include "schemes/registry.hpp"
#include "serve/weight.hpp"

namespace octopir {

Host::Host(const World& world, const fs::path& database, const Settings& settings,
           const std::function<Scheme(const Directory&)>& choose_scheme)
    : ranks_(world.ranks), free_bytes_(world.memory_bytes) {
  ranks_.agree([&] { database_.emplace(database); });
  const Digest leaders = ranks_.collect(database_->digest()).front();
  ranks_.agree([&] {
    if (database_->digest() != leaders) {
      fail(Status::bad_input, "{} differs between ranks 0 and {}; give every node the same copy",
           database.string(), ranks_.rank());
    }
    scheme_ = choose_scheme(*database_);
    wire_.emplace(leaders, database_->shape(), profile());
    for (const u64 size : kBatchSizes) {
      if (auto coded = coded_profile(profile(), size)) coded_.emplace(size, std::move(*coded));
    }
    pass_weight_ = settings.integer("query.batch", 1, kMaxRecords).value_or(kUsualPassWeight);
    resources_ = resources_in(settings, world, profile(), ranks_.size());
    // A message, and its items apart from it.
    if (wire_->query_message_bytes() + wire_->reply_message_bytes() > world.memory_bytes / 2) {
      fail(Status::environment,
           "a query of {} and its reply of {} do not fit twice in a rank's {} of memory; choose "
           "another scheme, or fewer ranks on a node",
           human_bytes(wire_->query_message_bytes()), human_bytes(wire_->reply_message_bytes()),
           human_bytes(world.memory_bytes));
    }
  });
  warn_if_weak(profile(), warn);
  use_threads(resources_, world);
}

Host::Host(const World& world, const fs::path& database, const Settings& settings)
    : Host(world, database, settings, [&](const Directory& directory) {
        const Blocks blocks{directory.shape().blocks, directory.shape().block_bytes};
        if (leaves_choice(settings)) note(automatic_choice(blocks, settings).reason);
        return make_scheme(blocks, settings);
      }) {}

const Answerer& Host::load(bool makes_hint) {
  if (answerer_) return *answerer_;
  const std::optional<Gpu> gpu = claim_gpu(ranks_, scheme_, resources_);
  require_room(makes_hint, gpu.has_value());
  return answerer_.emplace(ranks_, scheme_, *database_, resources_.memory_bytes, gpu);
}

/// Linux kills a process that takes too much, so this is counted beforehand, for one lookup.
void Host::require_room(bool makes_hint, bool on_gpu) const {
  Profile mine = profile();
  if (!makes_hint || !ranks_.leads()) mine.hint_bytes = 0;
  if (!makes_hint && mine.prepared_row_bytes == 0) mine.setup_stages.clear();
  const RankMemory memory = rank_memory(mine, ranks_.size(), wire_->queries(), resources_.threads,
                                        on_gpu ? 0 : resources_.memory_bytes);
  const u64 own = memory.shard_bytes + std::max(memory.answer_bytes, memory.setup_bytes) +
                  mine.hint_bytes;  // which is copied into its message
  const std::vector<u64> all = ranks_.on_this_node().collect(own);
  const u64 needed = std::reduce(all.begin(), all.end());
  ranks_.agree([&] {
    if (needed <= all.size() * free_bytes_) return;
    fail(Status::environment,
         "{} would not fit: with {}, it takes {} on a node that has {} free; use more nodes, a "
         "lower run.memory_bytes or another scheme",
         database_->origin(), profile().name, human_bytes(needed),
         human_bytes(all.size() * free_bytes_));
  });
}

Publication Host::publish() {
  const Bytes hint = profile().hint_bytes > 0 ? load(/*makes_hint=*/true).hint() : Bytes{};
  Publication made;
  ranks_.on_leader([&] { made = make_publication(*database_, profile(), hint); });
  return made;
}

const Profile& Host::form(u64 coded_size) const {
  return coded_size > 0 ? coded_.at(coded_size) : profile();
}

std::vector<Bytes> Host::answer(std::span<const Wire::Order* const> orders, Forecast forecast) {
  struct Plan {
    u64 queries = 0;
    u64 coded_size = 0;
    bool sent_ahead = false;
  } plan;
  std::vector<Query> queries;
  ranks_.agree([&] {
    if (orders.empty()) return;
    plan.coded_size = orders.front()->coded_size;
    plan.sent_ahead =
        std::ranges::equal(orders, std::exchange(sent_ahead_, {}), {}, &Wire::Order::seal);
    for (const Wire::Order* order : orders) {
      plan.queries += order->queries.size();
      if (plan.sent_ahead) continue;
      queries.insert(queries.end(), order->queries.begin(), order->queries.end());
    }
  });
  plan = ranks_.announce(plan);

  const u64 step = queries_weighing(pass_weight_, plan.coded_size, *wire_);
  const auto pass_from = [&](u64 first) -> std::span<const Query> {
    if (first >= plan.queries) return forecast.queries;
    if (first >= queries.size()) return {};
    return std::span(queries).subspan(first, std::min<u64>(step, queries.size() - first));
  };
  const Profile& asked = form(plan.coded_size);
  std::vector<Reply> replies;
  for (u64 first = 0; first < plan.queries; first += step) {
    const std::span<const Query> next = pass_from(first + step);
    Answer pass = first > 0 || plan.sent_ahead ? load().answer_next(asked, next)
                                               : load().answer(pass_from(0), asked, next);
    std::ranges::move(pass.replies, std::back_inserter(replies));
  }
  sent_ahead_ = std::move(forecast.seals);

  std::vector<Bytes> messages;
  ranks_.on_leader([&] {
    std::span<const Reply> left = replies;
    for (const Wire::Order* order : orders) {
      messages.push_back(wire_->write_reply(*order, left.first(order->queries.size())));
      left = left.subspan(order->queries.size());
    }
  });
  return messages;
}

std::optional<std::string> Host::objection_to(const Wire::Order& order) const {
  try {
    make_server(form(order.coded_size))->begin(order.queries, Range{});
    return std::nullopt;
  } catch (const Error& error) {
    if (error.status() != Status::bad_input) throw;
    return error.what();
  }
}

}  // namespace octopir
