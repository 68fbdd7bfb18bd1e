// From the arguments of `plan` to the question that they ask.
#pragma once

#include "cli/command.hpp"
#include "model/plan.hpp"

namespace octopir::cli {

struct QuestionArguments {
  model::Question given;  ///< the parts that need no reading
  std::optional<std::string> database;
  std::optional<u64> records;
  std::optional<u64> record_bytes;
  std::string network = "gigabit";
  std::string latency = "0";
  std::optional<std::string> interconnect;
  std::optional<std::string> target_ms;
  std::optional<std::string> target_rate;
  std::optional<std::string> machine;
  std::optional<std::string> device;
  std::optional<u64> threads;
  std::vector<std::string> overrides;

  void declare(const Parser& parser);

  /// Also gives OpenMP the threads on which the schemes are to be calibrated.
  model::Question question() const;
};

}  // namespace octopir::cli
