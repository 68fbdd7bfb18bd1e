#include "serve/host.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "protocol/parameters.hpp"
#include "schemes/choice.hpp"
#include "schemes/registry.hpp"

namespace octopir {

Host::Host(const World& world, const fs::path& database, const Settings& settings,
           const std::function<Scheme(const Directory&)>& choose_scheme)
    : ranks_(world.ranks) {
  ranks_.agree([&] { database_.emplace(database); });
  const Digest leaders = ranks_.collect(database_->digest()).front();
  ranks_.agree([&] {
    if (database_->digest() != leaders) {
      fail(Status::bad_input, "{} differs between ranks 0 and {}; give every node the same copy",
           database.string(), ranks_.rank());
    }
    scheme_ = choose_scheme(*database_);
    wire_.emplace(leaders, database_->shape(), profile());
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

const Answerer& Host::load() {
  if (!answerer_) answerer_.emplace(ranks_, scheme_, *database_, resources_);
  return *answerer_;
}

Publication Host::publish() {
  const Bytes hint = profile().hint_bytes > 0 ? load().hint() : Bytes{};
  Publication made;
  ranks_.on_leader([&] { made = make_publication(*database_, profile(), hint); });
  return made;
}

std::vector<Bytes> Host::answer(std::span<const Wire::Order* const> orders) {
  u64 queries = 0;
  for (const Wire::Order* order : orders) queries += order->queries.size();
  queries = ranks_.collect(queries).front();
  std::vector<Query> batch;
  ranks_.agree([&] {
    for (const Wire::Order* order : orders) {
      batch.insert(batch.end(), order->queries.begin(), order->queries.end());
    }
    batch.resize(queries);
    for (Query& query : batch) query.bytes.resize(profile().key_bytes + profile().query_bytes);
  });

  const Answer answered = load().answer(batch);
  std::vector<Bytes> messages;
  ranks_.on_leader([&] {
    std::span<const Reply> left = answered.replies;
    for (const Wire::Order* order : orders) {
      messages.push_back(wire_->write_reply(*order, left.first(order->queries.size())));
      left = left.subspan(order->queries.size());
    }
  });
  return messages;
}

std::optional<std::string> Host::objection_to(const Wire::Order& order) const {
  try {
    make_server(profile())->begin(order.queries, Range{});
    return std::nullopt;
  } catch (const Error& error) {
    if (error.status() != Status::bad_input) throw;
    return error.what();
  }
}

}  // namespace octopir
