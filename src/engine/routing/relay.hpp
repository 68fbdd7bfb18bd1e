// A batch on its way along a route.
#pragma once

#include <deque>

#include "base/pages.hpp"
#include "engine/routing/route.hpp"
#include "engine/trouble.hpp"
#include "mpi/messages.hpp"

namespace octopir::routing {

/// The same range of several strings, such as the queries of a batch.
using Sources = std::vector<ByteView>;
using Sinks = std::vector<ByteSpan>;

/// Copies each source over its sink, or if it `joins`, adds it there.
using Handler = std::function<void(const Sources& from, const Sinks& into, bool joins)>;

/// Where there is trouble, only the number of strings counts.
struct Cargo {
  const Route* route = nullptr;
  u64 strings = 0;
  Sources from;  ///< what the rank holds before the first hop
  Sinks into;    ///< room for what it holds after the last
};

/// A rank's memory for messages, which one relay after another uses.
class Scratch {
 public:
  /// Collective. The memory is taken from the system only as it is used.
  void reserve(const Ranks& group, u64 bytes);

  ByteSpan bytes() const { return pages_ ? pages_->bytes() : ByteSpan{}; }

 private:
  std::unique_ptr<Pages> pages_;
};

/// Every rank of the group makes one, and finishes it before it starts other messages there.
class Relay {
 public:
  /// Starts the first of `cargoes`. The scratch has a route's bytes for each of its strings.
  Relay(const Ranks& group, std::vector<Cargo> cargoes, Handler handler, ByteSpan scratch,
        Trouble& trouble);

  /// Goes on as far as it can without waiting.
  void advance();

  void finish();

 private:
  struct Leap {
    const Cargo* cargo;
    const Step* step;
  };

  void start_step();
  void end_step();

  ByteSpan mail_of(const Leg& leg) const;

  /// Of what the rank holds before this step's hop, and after it.
  Sources before(Range bytes) const;
  Sinks after(Range bytes) const;
  Sinks stopover(u64 hop, Range bytes) const;

  u64 rank_;
  std::vector<Cargo> cargoes_;
  Handler handler_;
  ByteSpan scratch_;
  Trouble& trouble_;
  std::deque<Leap> ahead_;  ///< of which the first is under way
  Messages messages_;
};

/// A Handler's copying, on all threads where that pays.
void copy_strings(const Sources& from, const Sinks& into);

}  // namespace octopir::routing
