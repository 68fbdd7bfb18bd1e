#include "client/results.hpp"

namespace octopir {

Bytes LookupResults::record() && {
  require_records({&addresses.front().target, 1}, fetched);
  return std::move(fetched.front().record);
}

void require_sound(std::span<const Target> targets, std::span<const Fetched> fetched) {
  for (u64 i = 0; i < targets.size(); ++i) {
    const std::string& problem = fetched[i].problem;
    if (problem.empty()) continue;
    fail(Status::bad_reply, "{}{}", targets[i].confidential ? "" : targets[i].name() + ": ",
         problem);
  }
}

void require_records(std::span<const Target> targets, std::span<const Fetched> fetched) {
  require_sound(targets, fetched);
  for (u64 i = 0; i < targets.size(); ++i) {
    if (!fetched[i].too_long.empty()) fail(Status::bad_input, "{}", fetched[i].too_long);
    if (fetched[i].found) continue;
    // A list of keys is one that is absent, which must not pass for "none of them is there".
    if (targets[i].key.value_or("").find_first_of("\r\n") != std::string::npos) {
      fail(Status::bad_input, "{} has a line break, and no record has it; give one key at a time",
           targets[i].name());
    }
    fail(Status::not_found, "{} is not in the database", targets[i].name());
  }
}

}  // namespace octopir
