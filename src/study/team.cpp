#include "study/team.hpp"

namespace octopir {

u64 ranks_in(const Settings& settings, const World& job) {
  return settings.integer("run.ranks", 1, kMostRanks).value_or(job.ranks.size());
}

Team::Team(const World& job, u64 ranks)
    : job_(job.ranks),
      member_(job.ranks.rank() < ranks),
      world_(ranks < job_.size() ? survey(job_.split(member_ ? 0 : 1)) : job) {
  world_.threads = job.threads;
}

void Team::run(const std::function<void()>& work) const {
  std::exception_ptr shared;
  try {
    if (member_) work();
  } catch (const SharedError&) {
    shared = std::current_exception();
  }
  job_.agree([&] {
    if (shared) std::rethrow_exception(shared);
  });
}

}  // namespace octopir
