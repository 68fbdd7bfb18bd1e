#include "serve/front.hpp"

#include <cstdio>
#include <cstdlib>
#include <thread>

#include "base/log.hpp"
#include "base/text.hpp"
#include "mpi/stop.hpp"
#include "net/credentials.hpp"

namespace octopir {
namespace {

std::string token_of(const ServerOptions& options) {
  if (!options.token_file) return "";
  std::string token = read_token(*options.token_file);
  if (token.empty()) {
    fail(Status::bad_input, "{} is empty; make a token with openssl rand -hex 32",
         options.token_file->string());
  }
  return token;
}

/// Scripts wait for a line that starts with these words, so it has no time in front.
void tell_scripts(std::string_view line) { std::fputs((printable(line) + '\n').c_str(), stderr); }

std::string named(const Version& version) {
  const std::string database = "database " + abbreviated(version.digest);
  return version.number == 0 ? database : fmt::format("{}, version {}", database, version.number);
}

}  // namespace

Front::Front(const ServerOptions& options, u64 ranks)
    : ranks_(ranks),
      keep_seconds_(options.keep_seconds),
      metrics_(ranks),
      queue_(options.queue),
      routes_(versions_, queue_, metrics_, phase_, token_of(options)),
      http_(ListenAddress(options.listen), options.http, routes_) {
  tell_scripts(fmt::format("listening on {}", http_.url()));
}

Front::~Front() {
  jobs_.clear();
  queue_.close();
}

void Front::enter(ServerPhase phase) {
  for (ServerPhase was = phase_; was < phase && !phase_.compare_exchange_weak(was, phase);) {
  }
}

void Front::open() {
  enter(ServerPhase::ready);
  const HeldVersion version = versions_.current();
  tell_scripts(fmt::format("ready: {} on {}, {}", version->profile.name, counted(ranks_, "rank"),
                           named(*version)));
}

void Front::switch_to(const HeldVersion& version) {
  const std::lock_guard lock(mutex_);
  const HeldVersion before = versions_.current();
  versions_.offer(version);
  const double seconds = metrics_.end_reload(true);
  note(fmt::format("reloaded in {}: {}, {}", human_seconds(seconds), version->profile.name,
                   named(*version)));
  if (version->digest == before->digest) return;
  kept_for_.emplace();
  if (version->number != 0 && version->number <= before->number) {
    warn(fmt::format(
        "version {} follows version {}, so clients may prefer the old data or refuse the new; "
        "give it a higher number with octopir update --version-number",
        version->number, before->number));
  }
}

void Front::refuse_reload(const Error& error, bool to_be_tried_again) {
  metrics_.end_reload(false);
  warn(fmt::format("reload refused, so {} stays{}: {}", named(*versions_.current()),
                   to_be_tried_again ? " until the one before it has gone" : "", error.what()));
}

void Front::keep_time() {
  queue_.expire();
  const std::lock_guard lock(mutex_);
  if (!kept_for_ || kept_for_->seconds() < real(keep_seconds_)) return;
  kept_for_.reset();
  const HeldVersion previous = versions_.all().back();
  versions_.withdraw_previous();
  note(fmt::format("withdrawn: {}", named(*previous)));
}

void Front::give_up(const std::string& why) {
  const std::lock_guard lock(mutex_);  // to the end, in case the pass does finish
  settle_status(Status::environment);
  enter(ServerPhase::stuck);
  note("stuck: failing every lookup, and ending the job");
  for (Job& job : jobs_) job.responder.send(text_response(503, "the server is stuck; try later"));
  queue_.close();
  std::this_thread::sleep_for(std::chrono::seconds(2));
  remove_temporary_files();
  std::_Exit(static_cast<int>(report({Status::environment, why})));
}

Front::Batch Front::next_batch(const std::function<bool()>& wake) {
  if (jobs_.empty()) {
    std::vector<Job> taken = queue_.take(wake);
    const std::lock_guard lock(mutex_);
    jobs_ = std::move(taken);
  }
  Batch batch;
  for (const Job& job : jobs_) {
    batch.serial = job.version->serial;
    batch.orders.push_back(&job.order);
  }
  if (ranks_ > 1 && !jobs_.empty() && jobs_.front().order.coded_size == 0) {
    batch.forecast = queue_.forecast(jobs_.front().version);
  }
  clock_.lap();
  return batch;
}

void Front::deliver(std::vector<Bytes> replies) {
  const std::lock_guard lock(mutex_);
  u64 queries = 0;
  for (const Job& job : jobs_) queries += job.order.queries.size();
  metrics_.count_batch(queries, clock_.seconds());
  queue_.note_pass(jobs_.size(), clock_.seconds());
  for (u64 i = 0; i < jobs_.size(); ++i) jobs_[i].responder.send({200, std::move(replies[i])});
  jobs_.clear();
}

bool Front::find_fault(const Host& host, const Error& error) {
  const std::lock_guard lock(mutex_);
  const auto refused = [&](Job& job) {
    const auto objection = host.objection_to(job.order);
    if (objection) job.responder.send(text_response(400, *objection));
    return objection.has_value();
  };
  if (error.status() == Status::bad_input && std::erase_if(jobs_, refused) > 0) return true;
  warn(fmt::format("a batch failed: {}", error.what()));
  for (Job& job : jobs_) job.responder.send(text_response(500, "the server failed; see its log"));
  jobs_.clear();
  return false;
}

}  // namespace octopir
