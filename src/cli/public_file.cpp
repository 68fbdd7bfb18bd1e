#include "cli/public_file.hpp"

#include "base/log.hpp"
#include "net/memory_file.hpp"
#include "protocol/message_file.hpp"

namespace octopir::cli {

void read_public_file(File& file, Session& session, Need need) {
  recall_from_cache(session);
  while (const std::optional<Errands> errands = session.next_errands(need)) {
    std::vector<Arrival> arrivals;
    arrivals.push_back(
        {.origin = file.name(), .message = read_message(file, errands->kind, errands->most_bytes)});
    session.take(std::move(arrivals), warn);
  }
  remember_in_cache(session, warn);
}

}  // namespace octopir::cli
