#include "study/study.hpp"

#include "base/text.hpp"
#include "study/keys.hpp"

namespace octopir {
namespace {

void choose_cases(Study& study, std::optional<u64> only_case) {
  study.chosen = {0, study.deck.cases()};
  if (const auto k = only_case) {
    if (!study.chosen.contains(*k)) {
      fail(Status::bad_input, "--case {}: {} has cases 0 to {}", *k, study.path.string(),
           study.chosen.end - 1);
    }
    study.chosen = {*k, *k + 1};
  }
  for (u64 k = study.chosen.begin; k < study.chosen.end; ++k) {
    study.settings.push_back(checked_settings(study.deck, k));
  }
}

}  // namespace

std::string Study::heading(u64 k) const {
  const std::string label = printable(deck.label_of(k));
  return fmt::format("Case {}{}{}\n", k, label.empty() ? "" : ": ", label);
}

Study read_study(const Ranks& ranks, const fs::path& path, std::span<const std::string> overrides,
                 std::optional<u64> only_case) {
  std::string text;
  ranks.on_leader([&] { text = read_deck_text(path); });
  text = ranks.broadcast_text(text);
  std::optional<Study> study;
  ranks.agree([&] {
    Study read{path, Deck(text, path)};
    for (const std::string& assignment : overrides) read.deck.override_with(assignment);
    choose_cases(read, only_case);
    study = std::move(read);
  });
  return std::move(study).value();
}

}  // namespace octopir
