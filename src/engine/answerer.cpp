#include "engine/answerer.hpp"

#include "base/cache.hpp"
#include "base/stopwatch.hpp"
#include "engine/gpu/scanner.hpp"
#include "engine/prepared.hpp"
#include "engine/transformed.hpp"
#include "mpi/binding.hpp"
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
  const bool spins = std::ranges::min(group_.collect<u8>(has_own_cores())) != 0;
  passes_ = std::make_unique<Passes>(spins ? group_.spinning() : group_, *scanner_);

  const Profile& profile = scheme.profile;
  if (profile.prepared_row_bytes == 0) return;
  if (profile.setup_stages.size() < 2) {
    throw std::logic_error("a set-up that leaves rows on the ranks needs a later stage");
  }
  used_cache_ = true;
  scanner_->keep_prepared(prepared_rows(group_, database.digest(), profile, [&] {
    used_cache_ = false;
    return set_up();
  }));
}

Answer Answerer::answer(std::span<const Query> batch, const Profile& form,
                        std::span<const Query> next) const {
  return passes_->answer(form, batch, next);
}

Answer Answerer::answer_next(const Profile& form, std::span<const Query> next) const {
  return passes_->answer(form, std::nullopt, next);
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

Bytes Answerer::compute_hint() const { return scheme_.profile.hint_bytes > 0 ? set_up() : Bytes{}; }

Bytes Answerer::set_up() const {
  const Profile& profile = scheme_.profile;
  Pipeline pipeline(group_, setup_stages(profile), profile.setup_stages.size(), scanner_->split());
  Trouble trouble;
  Phases seconds;
  routing::Scratch scratch;
  Scanned scanned = scanner_->scan({profile, pipeline.stages(), {}, trouble, seconds});
  return std::move(pipeline.run(1, std::move(scanned), scratch, trouble, seconds).front());
}

double Answerer::seconds_to_read() const {
  group_.wait_for_all();
  const Stopwatch clock;
  group_.agree([&] { scanner_->read_plainly(); });
  return clock.seconds();
}

}  // namespace octopir
