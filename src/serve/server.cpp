#include "serve/server.hpp"

#include <csignal>

#include "base/log.hpp"
#include "base/text.hpp"
#include "mpi/threads.hpp"
#include "net/credentials.hpp"
#include "serve/routes.hpp"

namespace octopir {
namespace {

/// For bodies and responses under way, unless two lookups take more.
constexpr u64 kTrafficBytes = kGiB;

/// After the signal, how long an idle server waits for clients to finish sending and receiving.
constexpr double kDrainSeconds = 30;

std::atomic<bool> stopping = false;

void stop_on(int signal, int flags = 0) {
  struct sigaction action {};
  action.sa_handler = [](int) { stopping = true; };
  action.sa_flags = SA_RESTART | flags;
  sigaction(signal, &action, nullptr);
}

std::string token_of(const ServerOptions& options) {
  if (!options.token_file) return "";
  std::string token = read_token(*options.token_file);
  if (token.empty()) {
    fail(Status::bad_input, "{} is empty; make a token with openssl rand -hex 32",
         options.token_file->string());
  }
  return token;
}

HttpOptions with_memory(HttpOptions options, const Wire& wire) {
  options.memory_bytes =
      std::max(kTrafficBytes, 2 * (wire.query_message_bytes() + wire.reply_message_bytes()));
  return options;
}

/// The leader's side of the server.
class Front {
 public:
  Front(const Host& host, const ServerOptions& options)
      : host_(host),
        queue_(options.queue),
        routes_(host.wire(), queue_, metrics_, host.ranks().size(), token_of(options), stopping),
        http_(ListenAddress(options.listen), with_memory(options.http, host.wire()), routes_) {
    note(fmt::format("listening on {}", http_.url()));
  }
  Front(const Front&) = delete;
  Front& operator=(const Front&) = delete;
  ~Front() {
    jobs_.clear();
    queue_.close();
  }

  void open(Publication publication) {
    routes_.open(std::move(publication));
    note(fmt::format("ready: {} on {}, database {}", host_.profile().name,
                     counted(host_.ranks().size(), "rank"),
                     abbreviated(host_.wire().subject().database)));
  }

  /// Those of the batch that is still unanswered, or else of the next. None when it has drained.
  std::vector<const Wire::Order*> next_orders() {
    if (jobs_.empty()) jobs_ = queue_.take([this] { return drained(); });
    std::vector<const Wire::Order*> orders;
    orders.reserve(jobs_.size());
    for (const Job& job : jobs_) orders.push_back(&job.order);
    clock_.lap();
    return orders;
  }

  void deliver(std::vector<Bytes> replies) {
    metrics_.count_batch(jobs_.size() * host_.wire().queries(), clock_.seconds());
    queue_.note_pass(jobs_.size(), clock_.seconds());
    for (u64 i = 0; i < jobs_.size(); ++i) jobs_[i].responder.send({200, std::move(replies[i])});
    jobs_.clear();
  }

  /// After the batch failed: refuses its malformed queries, and keeps the others for another pass.
  /// Returns false if there was none, and then fails them all.
  bool find_fault(const Error& error) {
    const auto refused = [&](Job& job) {
      const auto objection = host_.objection_to(job.order);
      if (objection) job.responder.send(text_response(400, *objection));
      return objection.has_value();
    };
    if (error.status() == Status::bad_input && std::erase_if(jobs_, refused) > 0) return true;
    warn(fmt::format("a batch failed: {}", error.what()));
    for (Job& job : jobs_) job.responder.send(text_response(500, "the server failed; see its log"));
    jobs_.clear();
    return false;
  }

 private:
  bool drained() {
    if (!stopping) return false;
    if (!draining_) draining_.emplace();
    return routes_.under_way() == 0 || draining_->seconds() > kDrainSeconds;
  }

  const Host& host_;
  Metrics metrics_;
  Queue queue_;
  Routes routes_;
  HttpServer http_;
  std::vector<Job> jobs_;
  Stopwatch clock_;
  std::optional<Stopwatch> draining_;
};

/// Returns false when the server has drained.
bool answer_batch(Host& host, std::optional<Front>& front) {
  const Ranks& ranks = host.ranks();
  const auto leader_says = [&](bool yes) { return ranks.collect<u8>(yes ? 1 : 0).front() == 1; };
  std::vector<const Wire::Order*> orders;
  ranks.on_leader([&] { orders = front->next_orders(); });  // the other ranks sleep here
  if (leader_says(orders.empty())) return false;
  try {
    std::vector<Bytes> replies = host.answer(orders);
    if (front) front->deliver(std::move(replies));
  } catch (const SharedError& error) {
    bool explained = false;
    ranks.on_leader([&] { explained = front->find_fault(error); });
    // No query may end the server, but shards that can no longer be read must.
    if (!leader_says(explained)) host.load().seconds_to_read();
  }
  return true;
}

}  // namespace

void serve(Host& host, const ServerOptions& options) {
  const Ranks& ranks = host.ranks();
  stop_on(SIGUSR1);
  std::optional<Front> front;
  ranks.on_leader([&] {
    const Unpinned for_its_threads;
    front.emplace(host, options);
  });
  host.load();
  Publication publication = host.publish();

  // Until now there was nothing to drain, and these two ended a long load at once.
  ranks.agree([] {
    stop_on(SIGTERM);
    stop_on(SIGINT, static_cast<int>(SA_RESETHAND));
  });
  ranks.on_leader([&] { front->open(std::move(publication)); });
  while (answer_batch(host, front)) {
  }
  note("stopped");
}

}  // namespace octopir
