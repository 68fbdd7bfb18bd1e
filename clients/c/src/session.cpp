// The loop of client/session.hpp, turned inside out for a caller that carries the bytes itself.
#include <algorithm>
#include <mutex>

#include "boundary.hpp"
#include "lookup.hpp"
#include "options.hpp"
#include "responses.hpp"

namespace octopir::c {

/// What the lookups of one octopir_session share. Those that find no session ready each get one
/// ready, as none of them may wait for another.
struct Common {
  Common(std::vector<std::string> servers, Wishes wishes)
      : names(std::move(servers)), blank(Informant::every_server, names, std::move(wishes)) {}

  const std::vector<std::string> names;
  std::mutex mutex;
  Session blank;  ///< never gets ready, and has the memory of all that did
  std::shared_ptr<const Session> ready;
};

/// One lookup, between steps.
class Journey {
 public:
  explicit Journey(std::shared_ptr<Common> common) : common_(std::move(common)) {}

  bool belongs_to(const Common& common) const { return &common == common_.get(); }

  /// Takes `responses`, and either makes the next ones or has the findings.
  std::optional<Findings> step(std::span<const Target> targets) {
    std::vector<Arrival> arrivals = std::exchange(responses, {}).arrivals();
    if (inquiry_) {
      if (next_round(std::move(arrivals))) return std::nullopt;
      if (!session_->must_start_again(replies_, attempt_++)) {
        if (Session::is_disowned(replies_)) forget_session();
        return Findings(*session_, targets,
                        session_->finish(*inquiry_, std::move(replies_), keep_warning));
      }
      choose_session();
    } else if (preparing_) {
      preparing_->take(std::move(arrivals), keep_warning);
    } else {
      choose_session();
    }
    if (preparing_ && !prepare()) return std::nullopt;
    if (targets.empty()) return Findings(*session_, targets, {});
    inquiry_.emplace(session_->ask(targets, keep_warning));
    round_ = 0;
    replies_.clear();
    next_round({});
    return std::nullopt;
  }

  Responses responses;

 private:
  /// The common one, unless it is stale or is the one whose version has just gone.
  void choose_session() {
    inquiry_.reset();
    const std::lock_guard lock(common_->mutex);
    const std::shared_ptr<const Session>& ready = common_->ready;
    if (!ready || ready == session_ || ready->is_stale()) {
      preparing_ = std::make_shared<Session>((ready ? *ready : common_->blank).renewed());
      preparing_->recall(common_->blank.memory(), "the session");
    }
    session_ = ready;
  }

  void forget_session() {
    const std::lock_guard lock(common_->mutex);
    if (common_->ready == session_) common_->ready.reset();
  }

  /// Returns whether the session is ready.
  bool prepare() {
    const std::lock_guard lock(common_->mutex);
    common_->blank.recall(preparing_->memory(), "the session");
    if (std::optional<Errands> errands = preparing_->next_errands()) {
      responses = Responses(std::move(*errands), common_->names);
      return false;
    }
    if (common_->ready == session_) common_->ready = preparing_;
    session_ = std::exchange(preparing_, nullptr);
    return true;
  }

  /// Returns whether there is one, after that which brought `last`.
  bool next_round(std::vector<Arrival> last) {
    std::optional<Errands> errands = inquiry_->round(round_++, last);
    std::ranges::move(last, std::back_inserter(replies_));
    if (errands) responses = Responses(std::move(*errands), common_->names);
    return errands.has_value();
  }

  std::shared_ptr<Common> common_;
  std::shared_ptr<Session> preparing_;
  std::shared_ptr<const Session> session_;  ///< while one is being prepared, that which it replaces
  std::optional<Inquiry> inquiry_;
  std::vector<Arrival> replies_;
  u64 round_ = 0;
  u64 attempt_ = 0;
};

namespace {

Responses& responses_of(const octopir_lookup* lookup) {
  if (!given(lookup, "lookup").journey) fail(Status::bad_input, "the lookup has no requests");
  return lookup->journey->responses;
}

}  // namespace
}  // namespace octopir::c

using namespace octopir;
using namespace octopir::c;

struct octopir_session {
  std::shared_ptr<Common> common;
};

octopir_status octopir_session_open(const char* const* names, const char* const* options,
                                    octopir_session** session) {
  return guarded([&] {
    given(session, "session") = nullptr;
    auto common = std::make_shared<Common>(given_servers(names), Options(options).wishes());
    for (const std::string& name : common->names) {
      if (std::ranges::count(common->names, name) > 1) refuse_twins(name, name);
    }
    *session = new octopir_session{std::move(common)};
  });
}

void octopir_session_close(octopir_session* session) { delete session; }

octopir_status octopir_session_step(octopir_session* session, octopir_lookup* lookup, size_t* count,
                                    size_t* enough) {
  return guarded([&] {
    given(count, "count") = 0;
    const std::shared_ptr<Common>& common = given(session, "session").common;
    if (!given(lookup, "lookup").journey || !lookup->journey->belongs_to(*common)) {
      lookup->begin();
      lookup->journey = std::make_shared<Journey>(common);
    }
    std::shared_ptr<Journey> journey =
        std::exchange(lookup->journey, nullptr);  // a failure ends it
    lookup->findings = journey->step(lookup->targets);
    const Errands& errands = journey->responses.errands();
    *count = errands.list.size();
    if (enough != nullptr) *enough = std::min<u64>(errands.enough, *count);
    if (!lookup->findings) lookup->journey = std::move(journey);
  });
}

octopir_status octopir_request(const octopir_lookup* lookup, size_t request, size_t* server,
                               const char** route, const void** body, size_t* size) {
  return guarded([&] {
    const Responses& responses = responses_of(lookup);
    const Errand& errand = responses.errand(request);
    given(server, "server") = errand.server;
    given(route, "route") = responses.errands().route.c_str();
    given(body, "body") = errand.query.data();
    given(size, "size") = errand.query.size();
  });
}

octopir_status octopir_response_add(octopir_lookup* lookup, size_t request, const void* bytes,
                                    size_t size) {
  return guarded([&] { responses_of(lookup).add(request, given_bytes(bytes, size, "bytes")); });
}

octopir_status octopir_response_end(octopir_lookup* lookup, size_t request, unsigned http_status,
                                    const char* content_type, const char* instance,
                                    const char* peer) {
  return guarded([&] {
    std::vector<std::string> marks;
    for (const auto& [kind, mark] : {std::pair{"instance", instance}, {"peer", peer}}) {
      if (mark != nullptr && *mark != '\0') marks.push_back(fmt::format("{} {}", kind, mark));
    }
    responses_of(lookup).end(request, http_status, content_type != nullptr ? content_type : "",
                             std::move(marks));
  });
}

octopir_status octopir_response_fail(octopir_lookup* lookup, size_t request, const char* reason) {
  return guarded([&] { responses_of(lookup).give_up(request, given_text(reason, "reason")); });
}

octopir_status octopir_session_memory(octopir_session* session, void** memory, size_t* size) {
  return guarded([&] {
    Common& common = *given(session, "session").common;
    const std::lock_guard lock(common.mutex);
    const Bytes bytes = common.blank.memory();
    given(size, "size") = bytes.size();
    given(memory, "memory") = nullptr;
    *memory = handed_over(bytes);
  });
}

octopir_status octopir_session_recall(octopir_session* session, const void* memory, size_t size) {
  return guarded([&] {
    Common& common = *given(session, "session").common;
    const std::lock_guard lock(common.mutex);
    common.blank.recall(given_bytes(memory, size, "memory"), "the stored memory");
  });
}
