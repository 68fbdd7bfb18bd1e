// `serve`: rank 0 takes queries over HTTPS, and all the ranks answer them in batches.
#pragma once

#include "serve/loader.hpp"
#include "serve/queue.hpp"

namespace octopir {

struct ServerOptions {
  std::string listen = "127.0.0.1:8450";
  std::optional<fs::path> token_file;
  HttpOptions http;
  QueueLimits queue;
  bool watch = false;
  u64 keep_seconds = 300;  ///< for which the version before the current one is still answered
  u64 pass_seconds = 600;  ///< after which the ranks count as stuck
};

/// Collective. It returns once SIGTERM, SIGUSR1 or SIGINT has reached rank 0, and the queries that
/// were under way have been answered. If the ranks are stuck, it ends the process.
void serve(const World& world, const ServedFile& source, const ServerOptions& options);

}  // namespace octopir
