// One batch after another, over a loaded shard. Routes and buffers are made once, and kept.
#pragma once

#include <map>

#include "engine/dispatcher.hpp"
#include "engine/pipeline.hpp"

namespace octopir {

struct Answer {
  std::vector<Reply> replies;  ///< on the leader
  Phases seconds;
};

class Passes {
 public:
  /// The scanner outlives this.
  Passes(Ranks group, const Scanner& scanner) : group_(std::move(group)), scanner_(scanner) {}

  /// As Answerer::answer, or with no `batch`, Answerer::answer_next.
  Answer answer(const Profile& form, std::optional<std::span<const Query>> batch,
                std::span<const Query> next);

 private:
  /// The ways in and out, for one form of query.
  struct Line {
    Dispatcher dispatcher;
    Pipeline pipeline;
  };
  Line& line_for(const Profile& form);

  /// Scans while `next_count` queries travel, and sees those arrive whatever the scan does.
  Scanned scan_and_send(Line& line, Assignment assignment, std::span<const Query> next,
                        u64 next_count);

  Ranks group_;
  const Scanner& scanner_;
  std::map<std::tuple<std::string, u64, u64>, Line> lines_;  ///< by name and sizes of messages
  routing::Scratch scratch_;
  Delivery current_;
  Delivery next_;
};

}  // namespace octopir
