// Work on rows, done by a second thread while the first reads on.
#pragma once

#include <omp.h>

#include <future>

#include "mpi/threads.hpp"
#include "pack/pack_keyed.hpp"

namespace octopir::keyed {

class Relay {
 public:
  /// `visit` gets the rows in order. What it throws comes out of a later `add`, or of `finish`.
  explicit Relay(VisitEntry visit) : visit_(std::move(visit)) {}

  void add(const Entry& row) {
    filling_.text += row.rows;
    filling_.rows.push_back({filling_.text.size(), row.key});
    if (filling_.text.size() + filling_.rows.size() * sizeof(Cut) >= kMiB) hand_over();
  }

  void finish() {
    hand_over();
    visited_.get();
  }

 private:
  struct Cut {
    u64 end = 0;
    Range key;
  };

  struct alignas(128) Batch {  // on cache lines of its own, as each has its thread
    std::string text;
    std::vector<Cut> rows;
  };

  void hand_over() {
    if (visited_.valid()) visited_.get();
    std::swap(filling_, handed_);
    const Unpinned for_the_new_thread;
    const auto when = omp_get_max_threads() > 1 ? std::launch::async : std::launch::deferred;
    visited_ = std::async(when, [this] {
      for (u64 at = 0; const Cut& row : handed_.rows) {
        visit_({std::string_view(handed_.text).substr(at, row.end - at), row.key});
        at = row.end;
      }
      handed_.text.clear();
      handed_.rows.clear();
    });
  }

  VisitEntry visit_;
  Batch filling_;
  Batch handed_;
  std::future<void> visited_;  ///< last, since it waits for the thread when it goes
};

}  // namespace octopir::keyed
