#include "serve/shelf.hpp"

#include <malloc.h>

#include <algorithm>
#include <limits>

#include "base/log.hpp"
#include "base/text.hpp"
#include "serve/signals.hpp"

namespace octopir {
namespace {

constexpr double kLoadPollSeconds = 0.05;

// malloc_trim cannot shorten another thread's heap, which would so keep up to 64 MiB of a load's
// buffers for ever. During a load, large ones are therefore mapped singly. Passes reuse theirs,
// under the limits to which glibc would rise by itself.
void ready_heap_for_load() { mallopt(M_MMAP_THRESHOLD, static_cast<int>(128 * kKiB)); }

void ready_heap_for_passes() {
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(32 * kMiB));
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(64 * kMiB));
  malloc_trim(0);
}

/// What one rank has to say at a review.
struct Roll {
  bool wants_load = false;
  bool has_loaded = false;

  // Only the leader's count.
  bool stopping = false;
  std::optional<u64> unused;
};

}  // namespace

Shelf::Shelf(const World& world, ServedFile source, bool watches)
    : world_(world), source_(std::move(source)) {
  const bool first_on_node = world.ranks.on_this_node().leads();
  world.ranks.agree([&] {
    if (watches && first_on_node) watch_.emplace(source_.database);
  });
  slots_[0].host = std::make_unique<Host>(world, source_.database, source_.settings);
}

void Shelf::load_first(Front* front) {
  note(fmt::format("loading {}", source_.database.string()));
  const Stopwatch clock;
  ready_heap_for_load();
  const HeldVersion version = make_version(host(0), 0);
  note(fmt::format("loaded in {}", human_seconds(clock.seconds())));
  slots_[0].version = version;
  if (front != nullptr) front->versions().offer(version);
  ready_heap_for_passes();
}

double Shelf::seconds_between_reviews() const {
  if (loading()) return kLoadPollSeconds;
  if (stop_requested()) return std::numeric_limits<double>::infinity();
  if (reload_requested() || unused()) return 0;
  if (watch_) return std::chrono::duration<double>(FileWatch::kInterval).count();
  return std::numeric_limits<double>::infinity();
}

std::optional<u64> Shelf::unused() const {
  for (const auto& [serial, slot] : slots_) {
    if (slot.version.expired()) return serial;
  }
  return std::nullopt;
}

void Shelf::review(Front* front, Sentinel& sentinel) {
  const Ranks& ranks = world_.ranks;
  const std::vector<Roll> rolls = ranks.collect(
      Roll{.wants_load = (ranks.leads() && reload_requested()) || (watch_ && watch_->changed()),
           .has_loaded =
               loading() && loading_.wait_for(std::chrono::seconds(0)) == std::future_status::ready,
           .stopping = stop_requested(),
           .unused = unused()});
  const Roll& leaders = rolls.front();

  if (loading()) {
    if (std::ranges::all_of(rolls, &Roll::has_loaded)) end_load(front);
    return;
  }
  bool wanted = std::ranges::any_of(rolls, &Roll::wants_load);
  if (leaders.unused) {
    release(*leaders.unused);
    wanted = wanted || waits_for_room_;
  }
  if (wanted && !leaders.stopping) begin_load(front, sentinel);
}

void Shelf::begin_load(Front* front, Sentinel& sentinel) {
  World next = world_;
  next.ranks = world_.ranks.split(0);
  for (const auto& [serial, slot] : slots_) {
    next.memory_bytes -= std::min(next.memory_bytes, resident_bytes_of(*slot.host));
  }
  // All the ranks are to judge the next version alike.
  Hardware before = slots_.rbegin()->second.host->load().hardware(1);
  before.streams = std::ranges::max(world_.ranks.collect<u8>(before.streams)) != 0;

  clear_reload_request();
  if (watch_) watch_->mark();
  waits_for_room_ = false;
  note(fmt::format("reloading {}", source_.database.string()));
  if (front != nullptr) front->metrics().begin_reload();
  sentinel.rest();
  ready_heap_for_load();
  loading_ = start_loading(std::move(next), source_, next_serial_, std::move(before));
}

void Shelf::end_load(Front* front) {
  try {
    Loaded loaded = loading_.get();
    slots_[next_serial_++] = {std::move(loaded.host), loaded.version};
    if (front != nullptr) front->switch_to(loaded.version);
  } catch (...) {
    const Error error = as_error(std::current_exception());
    waits_for_room_ = error.status() == Status::environment && slots_.size() > 1;
    if (front != nullptr) front->refuse_reload(error, waits_for_room_);
  }
  ready_heap_for_passes();
}

void Shelf::release(u64 serial) {
  slots_.erase(serial);
  malloc_trim(0);
}

}  // namespace octopir
