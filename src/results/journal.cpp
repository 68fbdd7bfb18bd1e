#include "results/journal.hpp"

#include <condition_variable>

#include "base/text.hpp"
#include "mpi/stop.hpp"

namespace octopir {
namespace {

using namespace std::chrono_literals;

// Cases wait until they are an eighth of those before them, or until a second has passed for each
// MiB of the file. Either way the file grows by a fixed factor from one save to the next, and the
// bytes written are in proportion to the run.
constexpr u64 kGrowthDivisor = 8;
constexpr auto kWaitPerKiB = 1ms;

/// A save beside a running case disturbs its times, so the timer leaves it this long to end.
constexpr auto kGrace = 1s;

u64 count_measured(const SavedCases& cases, Range chosen) {
  return std::ranges::count_if(cases, [&](const auto& entry) {
    return chosen.contains(entry.first) && entry.second.measured;
  });
}

}  // namespace

Journal::Journal(Destination destination, const Study& study, const World& world)
    : destination_(std::move(destination)), study_(study), file_(study, world) {
  destination_.open(file_);
  safe_cases_ = count_measured(cases(), study_.chosen);
  if (destination_.owned()) save_without_stopping([&] { return account(); });
  timer_ = std::jthread([this](const std::stop_token& stop) { save_when_overdue(stop); });
}

const SavedCase* Journal::measured(u64 k, const Case& job) const {
  const auto found = cases().find(k);
  if (found == cases().end() || !found->second.measured) return nullptr;
  if (found->second.database_digest != hex(job.database().digest())) {
    refuse_to_resume(destination_.path(), fmt::format("other data in the database of case {}", k));
  }
  return &found->second;
}

void Journal::record(u64 k, const Case& job, const World& team, const Outcome& outcome,
                     std::function<void()> announce) {
  const std::scoped_lock lock(mutex_);
  changed_ |= file_.add(k, job, team, outcome);
  waiting_.push_back(std::move(announce));
  if (failure_ || kGrowthDivisor * waiting_.size() >= announced_ || Clock::now() >= due_) save();
}

void Journal::finish() {
  timer_ = {};
  save();
  destination_.close(file_);
}

void Journal::save() {
  try {
    if (changed_ && !failure_) {
      save_without_stopping([&] {
        const auto kibibytes = static_cast<std::int64_t>(destination_.save(file_) / kKiB);
        due_ = Clock::now() + kibibytes * kWaitPerKiB;
        safe_cases_ = count_measured(cases(), study_.chosen);
        return account();
      });
    }
  } catch (...) {
    const Error error = as_error(std::current_exception());
    failure_ = std::make_exception_ptr(Error(error.status(), error.what() + ("; " + account())));
  }
  changed_ = false;
  announced_ += waiting_.size();
  for (const auto& announce : std::exchange(waiting_, {})) announce();
  if (failure_) std::rethrow_exception(failure_);
}

/// Quick cases must not wait for all of a slow one that follows them.
void Journal::save_when_overdue(const std::stop_token& stop) {
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex_);
  while (!alarm.wait_for(lock, stop, kGrace, [&] { return stop.stop_requested(); })) {
    if (waiting_.empty() || Clock::now() < due_ + kGrace) continue;
    try {
      save();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
}

std::string Journal::account() const {
  if (!destination_.owned()) return "no case is saved, so run it again";
  return fmt::format("{0} holds {1} of {2}, so go on with -o {0} --resume",
                     destination_.path().string(), safe_cases_,
                     counted(study_.chosen.size(), "case"));
}

}  // namespace octopir
