// The client: every rule about what it asks of servers, and what it accepts from them.
//
// A session does no I/O. It hands out errands and takes what arrives:
//
//   while (auto errands = session.next_errands()) session.take(carry(*errands), warn);
//   Inquiry inquiry = session.ask(targets, warn);
//   std::vector<Arrival> arrivals = carry(inquiry.errands());  // or round by round
//   LookupResults results = session.finish(inquiry, std::move(arrivals), warn);
//
// Where the database may change, a carrier asks `is_stale` before the first line and
// `must_start_again` before the last, and on a yes begins anew with `renewed`.
//
// Up to `finish`, nothing that a server can see depends on the targets. What `finish` does may, so
// connections are closed, or set aside whatever comes of it, before it is called.
#pragma once

#include "base/stopwatch.hpp"
#include "client/agreement.hpp"
#include "client/retrieval.hpp"
#include "layout/published.hpp"

namespace octopir {

/// Who tells a session the terms.
enum class Informant {
  every_server,
  one_server,   ///< for them all
  public_file,  ///< likewise, and it holds a directory and a hint even if they are empty
};

/// How much of what servers publish is wanted. Each includes those before it.
enum class Need { terms, directory, hint, lookups };

/// How often a session starts again, for one lookup, because a version has gone.
inline constexpr u64 kMostRestarts = 3;

/// Moves a secret message to where it will be wiped.
Secret as_secret(Bytes message);

/// Lookups that wait for their replies. It does not outlive its session.
class Inquiry {
 public:
  /// The queries, which point into this. An inquiry that was resumed has none.
  Errands errands() const;

  /// The same a few at a time, so that a long list does not overrun a server's queue. `last` is
  /// what came of the round before. A server that failed in it is left out, and there are no more
  /// rounds once too few are left. It looks at no reply.
  std::optional<Errands> round(u64 number, std::span<const Arrival> last) const;

 private:
  friend class Session;

  /// A query message.
  struct Sent {
    u64 server = 0;
    Range queries;  ///< among the retrieval's
    Digest seal{};
    Bytes message;
  };

  Inquiry(const Terms& terms, Retrieval retrieval)
      : terms_(&terms), retrieval_(std::move(retrieval)) {}

  /// Of each server.
  u64 messages() const { return ceil_div(retrieval_.queries(), sent_.front().queries.size()); }

  /// With an empty list, which is to get `each` of every server's messages.
  Errands blank_errands(u64 each) const;

  const Terms* terms_;
  Retrieval retrieval_;
  std::vector<Sent> sent_;  ///< one server's after another's
};

/// Once it is ready for lookups, it no longer changes, and threads may share it.
class Session {
 public:
  /// `servers` are the informants' names, in the scheme's order.
  Session(Informant informant, std::vector<std::string> servers, Wishes wishes);

  /// Ready at once, for a client in the servers' own job. `directory` outlives it.
  Session(const Directory& directory, const Profile& profile, ByteView hint);

  /// Goes on from a message that `save` made. Errors call it `origin`.
  static std::pair<Session, Inquiry> resume(ByteView secret, const std::string& origin,
                                            const Warn& warn);

  /// Where the wishes trust a publisher: adds what an earlier `memory` held, before the first
  /// `take`.
  void recall(ByteView memory, const std::string& origin);

  /// The versions and names to hold later sessions to. It grows when the terms are agreed.
  Bytes memory() const { return memory_.bytes(); }

  const Wishes& wishes() const { return wishes_; }

  /// What to fetch next, or nothing once the need is met. Refuses what would pass the user's limit.
  std::optional<Errands> next_errands(Need need = Need::lookups) const;

  /// Takes one arrival for each of those errands, in order. It fails, or warns and goes on.
  void take(std::vector<Arrival> arrivals, const Warn& warn);

  const Terms& terms() const { return *terms_; }
  const Directory& directory() const { return *directory_; }

  /// The checked message of the directory or the hint. It is empty until then.
  ByteView downloaded(Kind kind) const;

  /// Makes fresh queries, padded to one of a few batch sizes. A target that the database cannot
  /// have is asked for like any other: a server that understates its size must not learn from a
  /// query that never comes.
  Inquiry ask(std::span<const Target> targets, const Warn& warn) const;

  /// With no padding, as if each target had a client of its own. For measuring a server's load.
  Inquiry ask_apart(std::span<const Target> targets) const;

  /// Refuses such a target, as bad input, once its queries are on their way.
  void require_possible(const Inquiry& inquiry) const;

  /// The secret message, for an inquiry of one message to each server. It tells what was asked for.
  Secret save(const Inquiry& inquiry) const;

  /// Whether it is time to hear the terms again, for a newer version or signature, or a server that
  /// has come back. It looks only at the clock.
  bool is_stale() const;

  /// Whether servers that it needs have let its version go. It looks only at the statuses, so
  /// starting again tells them nothing. `attempt` counts from 0; after a few, the answer is no.
  bool must_start_again(std::span<const Arrival> arrivals, u64 attempt) const;

  /// Whether a server did not know its own terms, as after a restart with another database or
  /// scheme. This lookup may fail, and the next should begin anew. It too looks only at statuses.
  static bool is_disowned(std::span<const Arrival> arrivals);

  /// A session that has yet to hear the terms, with the same servers, wishes and memory. It does
  /// not fetch again those downloads of this one that they still name.
  Session renewed() const;

  /// Takes the replies, in any order. It fails if servers that it cannot spare have failed.
  /// Whatever else goes wrong is in the results.
  LookupResults finish(const Inquiry& inquiry, std::vector<Arrival> arrivals,
                       const Warn& warn) const;

 private:
  /// The download that comes next, if any does.
  const Download* pending(Need need) const;

  /// The servers whose terms are of version 1, and which may have better ones.
  std::vector<u64> to_ask_again() const;

  Inquiry send(Retrieval retrieval) const;

  void take_terms(std::vector<Arrival> arrivals, const Warn& warn);
  void take_download(const Download& download, Arrival arrival);
  void take_content(const Download& download, ByteView content);

  /// Takes the download from `downloads_` if it is there, and otherwise drops any other of its
  /// kind.
  void reuse(const Download& download);

  Informant informant_;
  std::vector<std::string> servers_;
  Wishes wishes_;
  Memory memory_;
  u64 restarts_ = 0;  ///< while getting ready

  std::vector<Arrival> first_terms_;  ///< while some servers are asked again
  std::optional<Statement> statement_;
  std::unique_ptr<const Terms> terms_;
  std::vector<u64> usable_;  ///< the servers that agree on the terms
  u64 failed_downloads_ = 0;
  Stopwatch since_heard_;

  std::map<Kind, std::shared_ptr<const Bytes>> downloads_;
  std::unique_ptr<const PublishedDirectory> published_;
  const Directory* directory_ = nullptr;
  ByteView hint_;
};

}  // namespace octopir
