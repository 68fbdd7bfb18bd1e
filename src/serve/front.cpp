#include "serve/front.hpp"

#include "base/log.hpp"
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

}  // namespace

Front::Front(const ServerOptions& options, u64 ranks)
    : metrics_(ranks),
      queue_(options.queue),
      routes_(versions_, queue_, metrics_, phase_, token_of(options)),
      http_(ListenAddress(options.listen), options.http, routes_) {
  note(fmt::format("listening on {}", http_.url()));
}

Front::~Front() {
  jobs_.clear();
  queue_.close();
}

void Front::enter(Phase phase) {
  for (Phase was = phase_; was < phase && !phase_.compare_exchange_weak(was, phase);) {
  }
}

Front::Batch Front::next_batch(const std::function<bool()>& wake) {
  if (jobs_.empty()) jobs_ = queue_.take(wake);
  Batch batch;
  for (const Job& job : jobs_) {
    batch.serial = job.version->serial;
    batch.orders.push_back(&job.order);
  }
  clock_.lap();
  return batch;
}

void Front::deliver(std::vector<Bytes> replies) {
  u64 queries = 0;
  for (const Job& job : jobs_) queries += job.order.queries.size();
  metrics_.count_batch(queries, clock_.seconds());
  queue_.note_pass(jobs_.size(), clock_.seconds());
  for (u64 i = 0; i < jobs_.size(); ++i) jobs_[i].responder.send({200, std::move(replies[i])});
  jobs_.clear();
}

bool Front::find_fault(const Host& host, const Error& error) {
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
