#include "engine/answerer.hpp"

#include "base/cache.hpp"
#include "base/stopwatch.hpp"
#include "engine/exchange.hpp"
#include "engine/gpu/scanner.hpp"
#include "engine/prepared.hpp"
#include "engine/transformed.hpp"
#include "schemes/fingerprint.hpp"

namespace octopir {

Answerer::Answerer(const Ranks& group, const Scheme& scheme, const Database& database,
                   const Resources& resources)
    : Answerer(group, scheme, database, resources.memory_bytes,
               claim_gpu(group, scheme, resources)) {}

Answerer::Answerer(Ranks group, const Scheme& scheme, const Database& database, u64 memory_bytes,
                   const std::optional<Gpu>& gpu)
    : group_(std::move(group)),
      scheme_(scheme),
      database_(held_database(scheme.profile, database)),
      scanner_(gpu ? gpu_scanner(group_, scheme.profile, *database_, *gpu, memory_bytes)
                   : cpu_scanner(group_, scheme.profile, *database_, memory_bytes)) {
  const Profile& profile = scheme.profile;
  if (profile.prepared_row_bytes == 0) return;
  if (profile.setup_stages.size() < 2) {
    throw std::logic_error("a set-up that leaves rows on the ranks needs a later stage");
  }
  used_cache_ = true;
  scanner_->keep_prepared(prepared_rows(group_, database.digest(), profile, [&] {
    used_cache_ = false;
    Phases seconds;
    return std::move(run_stages(profile, profile.setup_stages, std::nullopt, {}, seconds).front());
  }));
}

Answer Answerer::answer(std::span<Query> batch, const Profile& form) const {
  Answer result;
  group_.wait_for_all();
  const Stopwatch clock;
  std::vector<ByteSpan> queries;
  queries.reserve(batch.size());
  for (Query& query : batch) queries.emplace_back(query.bytes);
  group_.broadcast_all(queries);
  result.seconds.broadcast = clock.seconds();

  for (Bytes& part : run_stages(form, form.stages, form.reply_bytes, batch, result.seconds)) {
    result.replies.push_back({std::move(part)});
  }
  return result;
}

Bytes Answerer::hint() const {
  const Profile& profile = scheme_.profile;
  if (profile.hint_bytes == 0) return {};
  const CacheEntry entry("hint", fingerprint(database_->digest(), profile));
  std::optional<Bytes> hint;
  group_.on_leader([&] { hint = entry.read(profile.hint_bytes); });
  if (!group_.collect<u8>(hint.has_value()).front()) {
    hint = compute_hint();
    group_.on_leader([&] { entry.write(*hint); });
  } else {
    used_cache_ = true;
  }
  return std::move(hint).value_or(Bytes{});
}

Bytes Answerer::compute_hint() const {
  const Profile& profile = scheme_.profile;
  if (profile.hint_bytes == 0) return {};
  Phases seconds;
  Parts parts = run_stages(profile, profile.setup_stages, profile.hint_bytes, {}, seconds);
  return group_.leads() ? std::move(parts.front()) : Bytes{};
}

Parts Answerer::run_stages(const Profile& form, std::vector<Stage> stages,
                           std::optional<u64> result_bytes, std::span<const Query> batch,
                           Phases& seconds) const {
  const u64 count = stages.size();
  if (result_bytes) stages.push_back({.rows = 1, .row_bytes = *result_bytes});  // the leader's row
  Scanned scanned = scanner_->scan(form, stages, batch, seconds);
  Computation& evaluation = *scanned.evaluation;
  Parts parts = std::move(scanned.inputs);
  Stopwatch clock;
  for (u64 s = 1; s < count; ++s) {
    group_.agree([&] {
      parts = as<HasLaterStages>(evaluation)
                  .evaluate(s, rows_of(stages[s], group_.rank(), group_.size()), parts);
      seconds.evaluate += clock.lap();
    });
    if (s + 1 == stages.size()) return parts;
    parts = exchange(group_, stages, s, evaluation, std::move(parts));
    seconds.reduce += clock.lap();
  }
  if (!group_.leads()) parts.clear();
  return parts;
}

double Answerer::seconds_to_read() const {
  group_.wait_for_all();
  const Stopwatch clock;
  group_.agree([&] { scanner_->read_plainly(); });
  return clock.seconds();
}

}  // namespace octopir
