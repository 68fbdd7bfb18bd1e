#include "serve/queue.hpp"

#include <algorithm>
#include <cmath>

namespace octopir {

using namespace std::chrono_literals;

// A list that is heavier than the lists' half counts as that half, so any queue takes one.
bool Queue::has_room_for(const Job& job) const {
  const u64 half = ceil_div(limits_.length, 2);
  u64 all = std::min(job.weight(), half);
  u64 lists = all;
  for (const Job& waiting : jobs_) {
    const u64 weight = std::min(waiting.weight(), half);
    all += weight;
    lists += waiting.is_list() ? weight : 0;
  }
  return all <= limits_.length && (!job.is_list() || lists <= half);
}

void Queue::add(Job job) {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  if (!has_room_for(job)) {
    return job.responder.send(text_response(503, "the queue is full; try later"));
  }
  jobs_.push_back(std::move(job));
  arrival_.notify_one();
}

std::vector<Job> Queue::take(const std::function<bool()>& wake) {
  std::unique_lock lock(mutex_);
  arrival_.wait_until(lock, expected_by_, [&] { return jobs_.size() >= expected_; });
  std::vector<Job> batch;
  while (batch.empty() && !(jobs_.empty() && wake())) {
    arrival_.wait_for(lock, 25ms, [&] { return !jobs_.empty(); });
    expire_locked();
    batch = take_locked();
  }
  return batch;
}

std::vector<Job> Queue::take_locked() {
  const auto is_due = [&](const Job& job) { return job.is_list() != lists_went_last_; };
  if (std::ranges::any_of(jobs_, is_due)) lists_went_last_ = !lists_went_last_;

  std::vector<Job> batch;
  u64 weight = 0;
  const auto joins = [&](const Job& job) {
    if (job.is_list() != lists_went_last_) return false;
    return batch.empty() || (job.version == batch.front().version &&
                             job.order.coded_size == batch.front().order.coded_size &&
                             weight + job.weight() <= limits_.batch);
  };
  for (auto job = jobs_.begin(); job != jobs_.end() && weight < limits_.batch;) {
    if (!joins(*job)) {
      ++job;
      continue;
    }
    if (job->responder.abandoned()) {
      job->responder.send(text_response(400, "the connection was closed before the reply"));
    } else {
      weight += job->weight();
      batch.push_back(std::move(*job));
    }
    job = jobs_.erase(job);
  }
  return batch;
}

Forecast Queue::forecast(const HeldVersion& version) const {
  const std::lock_guard lock(mutex_);
  const auto differs = [&](const Job& job) {
    return job.version != version || job.is_list() || job.order.coded_size != 0;
  };
  Forecast next;
  if (jobs_.size() < limits_.batch || std::ranges::any_of(jobs_, differs)) return next;
  for (u64 i = 0; i < limits_.batch; ++i) {
    const Wire::Order& order = jobs_[i].order;
    next.seals.push_back(order.seal);
    next.queries.insert(next.queries.end(), order.queries.begin(), order.queries.end());
  }
  return next;
}

void Queue::expire() {
  const std::lock_guard lock(mutex_);
  expire_locked();
}

void Queue::expire_locked() {
  const auto limit = static_cast<double>(limits_.wait_seconds);
  for (; !jobs_.empty() && jobs_.front().waited.seconds() > limit; jobs_.pop_front()) {
    jobs_.front().responder.send(text_response(503, "the query waited too long; try later"));
  }
}

// A client that has just been answered often asks again at once. Starting without it would split
// the clients into groups that take turns, each paying for a pass. So the next batch waits for
// them, for at most a tenth of a pass. A lone client never waits.
void Queue::note_pass(u64 lookups, double seconds) {
  const std::lock_guard lock(mutex_);
  expected_ = std::min(limits_.batch, lookups + jobs_.size());
  expected_by_ = std::chrono::steady_clock::now() +
                 std::chrono::microseconds(std::lround(std::min(seconds / 10, 0.1) * 1e6));
}

void Queue::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  jobs_.clear();
}

u64 Queue::size() const {
  const std::lock_guard lock(mutex_);
  return jobs_.size();
}

}  // namespace octopir
