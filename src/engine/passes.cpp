#include "engine/passes.hpp"

#include "base/stopwatch.hpp"

namespace octopir {

Passes::Line& Passes::line_for(const Profile& form) {
  const std::tuple key{form.name, form.query_bytes, form.reply_bytes};
  if (const auto found = lines_.find(key); found != lines_.end()) return found->second;
  const Split split = scanner_.split();
  Line line{{group_, form, split, scanner_.cuts_queries(form)},
            {group_, answer_stages(form), form.stages.size(), split}};
  return lines_.emplace(key, std::move(line)).first->second;
}

Answer Passes::answer(const Profile& form, std::optional<std::span<const Query>> batch,
                      std::span<const Query> next) {
  Line& line = line_for(form);
  Answer result;
  const Stopwatch clock;
  const auto [count, next_count] =
      group_.announce(std::array<u64, 2>{batch ? batch->size() : next_.count, next.size()});
  next_.count = 0;
  if (count == 0) return result;

  const bool at_hand = batch && group_.size() == 1;
  if (at_hand) {
    current_.trouble = {};
    current_.trouble.attempt([&] { line.dispatcher.check(*batch); });
  } else if (batch) {
    line.dispatcher.send(*batch, count, current_, scratch_)->finish();
  } else {
    std::swap(current_.queries, next_.queries);
    current_.trouble = next_.trouble;
  }
  Trouble& trouble = current_.trouble;
  if (!trouble.any() && !at_hand) batch = std::span(current_.queries).first(count);
  result.seconds.broadcast = clock.seconds();

  const Assignment assignment{form, line.pipeline.stages(),
                              batch.value_or(std::span<const Query>{}), trouble, result.seconds};
  Scanned scanned = next_count == 0 ? scanner_.scan(assignment)
                                    : scan_and_send(line, assignment, next, next_count);
  Parts replies = line.pipeline.run(count, std::move(scanned), scratch_, trouble, result.seconds);
  if (!group_.leads()) return result;
  for (Bytes& reply : replies) result.replies.push_back({std::move(reply)});
  return result;
}

Scanned Passes::scan_and_send(Line& line, Assignment assignment, std::span<const Query> next,
                              u64 next_count) {
  Stopwatch clock;
  const auto relay = line.dispatcher.send(next, next_count, next_, scratch_);
  assignment.meanwhile = [&] { relay->advance(); };
  assignment.seconds.broadcast += clock.seconds();
  try {
    Scanned scanned = scanner_.scan(assignment);
    clock.lap();
    relay->finish();
    assignment.seconds.broadcast += clock.seconds();
    return scanned;
  } catch (const SharedError&) {
    relay->finish();
    throw;
  }
}

}  // namespace octopir
