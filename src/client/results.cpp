#include "client/results.hpp"

namespace octopir {

Bytes LookupResults::record() && {
  require_records({&addresses.front().target, 1}, fetched);
  return std::move(fetched.front().record);
}

void require_records(std::span<const Target> targets, std::span<const Fetched> fetched) {
  for (u64 i = 0; i < targets.size(); ++i) {
    const std::string& problem = fetched[i].problem;
    if (!problem.empty()) fail(Status::bad_reply, "{}: {}", targets[i].name(), problem);
  }
  for (u64 i = 0; i < targets.size(); ++i) {
    if (!fetched[i].found) fail(Status::not_found, "{} is not in the database", targets[i].name());
  }
}

}  // namespace octopir
