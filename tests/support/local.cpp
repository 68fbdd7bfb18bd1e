#include "tests/support/local.hpp"

#include "schemes/transform.hpp"

namespace octopir {
namespace {

/// The first stage's input, of `size` bytes.
Bytes held_by(const Server& server, ByteView payload, u64 size) {
  const auto* form = dynamic_cast<const HasTransform*>(&server);
  Bytes padded = copy_of(payload);
  padded.resize(form == nullptr ? size : form->source_of({0, size}).end);
  if (form == nullptr) return padded;
  Bytes held(size);
  form->transform(0, padded, held);
  return held;
}

Parts run_stages(std::span<const Stage> stages, const Server& server, Evaluation& evaluation,
                 ByteView payload) {
  const Stage& first = stages.front();
  evaluation.scan({{0, first.rows}, held_by(server, payload, first.input_bytes())});
  Parts parts = evaluation.finish_scan();
  for (u64 s = 1; s < stages.size(); ++s) {
    parts = as<HasLaterStages>(evaluation).evaluate(s, {0, stages[s].rows}, parts);
  }
  return parts;
}

Bytes run_setup(const Scheme& scheme, ByteView payload) {
  const std::vector<Stage>& stages = scheme.profile.setup_stages;
  const auto server = make_server(scheme.profile);
  const auto evaluation = as<const HasSetup>(*server).begin_setup({0, stages.front().rows});
  return std::move(run_stages(stages, *server, *evaluation, payload).front());
}

}  // namespace

std::vector<Reply> answer_locally(const Scheme& scheme, std::span<const Query> batch,
                                  ByteView payload) {
  return answer_locally(scheme, batch, payload, prepare_locally(scheme, payload));
}

std::vector<Reply> answer_locally(const Scheme& scheme, std::span<const Query> batch,
                                  ByteView payload, ByteView prepared) {
  const std::vector<Stage>& stages = scheme.profile.stages;
  const auto server = make_server(scheme.profile);
  const auto evaluation = server->begin(batch, {0, stages.front().rows});
  evaluation->use_prepared(prepared);
  std::vector<Reply> replies;
  for (Bytes& part : run_stages(stages, *server, *evaluation, payload))
    replies.push_back({std::move(part)});
  return replies;
}

Bytes hint_locally(const Scheme& scheme, ByteView payload) {
  return scheme.profile.hint_bytes > 0 ? run_setup(scheme, payload) : Bytes{};
}

Bytes prepare_locally(const Scheme& scheme, ByteView payload) {
  return scheme.profile.prepared_row_bytes > 0 ? run_setup(scheme, payload) : Bytes{};
}

}  // namespace octopir
