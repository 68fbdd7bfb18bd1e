// `serve`: rank 0 takes queries over HTTPS, and all the ranks answer them in batches.
#pragma once

#include "serve/host.hpp"
#include "serve/queue.hpp"

namespace octopir {

struct ServerOptions {
  std::string listen = "127.0.0.1:8450";
  std::optional<fs::path> token_file;
  HttpOptions http;
  QueueLimits queue;
};

/// Collective. It returns once SIGTERM, SIGUSR1 or SIGINT has reached rank 0, and the queries that
/// were under way have been answered.
void serve(Host& host, const ServerOptions& options);

}  // namespace octopir
