// Runs a session's errands over HTTPS, and keeps its downloads in the cache. It judges no message.
#pragma once

#include "client/session.hpp"
#include "net/http_client.hpp"

namespace octopir {

struct RemoteOptions {
  std::optional<fs::path> authority;
  std::vector<std::string> token_files;  ///< none, or one for each URL
  u64 timeout_seconds = 600;
};

class Remote {
 public:
  /// URL j is server j. Refuses what it can before it connects.
  Remote(std::span<const std::string> urls, const RemoteOptions& options);

  std::vector<std::string> names() const;

  /// Fetches until the session has what is needed.
  void prepare(Session& session, Need need);

  /// Sends every server its query at once. No connection is left open when it returns, so that no
  /// server can time what becomes of its reply.
  std::vector<Arrival> ask(const Inquiry& inquiry);

 private:
  std::vector<Arrival> carry(const Errands& errands);

  std::vector<Endpoint> endpoints_;
  u64 timeout_seconds_;
  HttpClient client_;
};

}  // namespace octopir
