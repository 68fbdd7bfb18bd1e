#include "results/journal.hpp"

#include "base/text.hpp"
#include "mpi/stop.hpp"

namespace octopir {

Journal::Journal(Destination destination, const Study& study, const World& world)
    : destination_(std::move(destination)), study_(study), file_(study, world) {
  destination_.check(file_.image());
  if (!destination_.resumes()) return;
  saved_ = cases_to_resume(destination_.path(), study, world);
  destination_.take_over();
  for (const auto& [k, saved] : saved_) file_.copy(k, destination_.path());
  save_without_stopping([&] { return account(); });
}

const SavedCase* Journal::measured(u64 k, const Case& job) const {
  const auto found = saved_.find(k);
  if (found == saved_.end() || !found->second.measured) return nullptr;
  if (found->second.database_digest != hex(job.database().digest())) {
    refuse_to_resume(destination_.path(), fmt::format("other data in the database of case {}", k));
  }
  return &found->second;
}

void Journal::record(u64 k, const Case& job, const Outcome& outcome) {
  if (!outcome.finished && saved_.contains(k)) return;
  file_.add(k, job, outcome);
  const Bytes image = file_.image();
  save_without_stopping([&] {
    try {
      destination_.save(image, outcome.finished);
    } catch (const Error& error) {
      fail(error.status(), "{}; {}", error.what(), account());
    }
    saved_[k].measured = outcome.finished;
    return account();
  });
}

std::string Journal::account() const {
  if (!destination_.owned()) return "no case is saved, so run it again";
  const u64 done = std::ranges::count_if(saved_, [&](const auto& entry) {
    return study_.chosen.contains(entry.first) && entry.second.measured;
  });
  return fmt::format("{0} holds {1} of {2}, so go on with -o {0} --resume",
                     destination_.path().string(), done, counted(study_.chosen.size(), "case"));
}

}  // namespace octopir
