// Runs a session's errands over HTTPS, and keeps its downloads in the cache. It judges no message.
#pragma once

#include "base/log.hpp"
#include "client/session.hpp"
#include "net/http_client.hpp"

namespace octopir {

struct RemoteOptions {
  std::optional<fs::path> authority;
  std::vector<std::string> token_files;  ///< none, or one for each URL
  std::vector<std::string> tokens;       ///< the same, as text
  u64 timeout_seconds = 600;
  bool progress = true;           ///< of long transfers, on standard error
  bool cache = true;              ///< keeps downloads, and the session's memory, in files
  bool keep_connections = false;  ///< of one lookup, for the next
};

/// For one thread at a time.
class Remote {
 public:
  /// URL j is server j. Refuses what it can before it connects.
  Remote(std::span<const std::string> urls, const RemoteOptions& options, Warn on_warning = warn);

  /// The same servers, on connections of its own.
  Remote another(Warn on_warning) const;

  std::vector<std::string> names() const;

  /// Fetches until the session has what is needed.
  void prepare(Session& session, Need need);

  /// Sends every server its query at once. When it returns, each connection is closed or set aside,
  /// so that no server can time what becomes of its reply.
  std::vector<Arrival> ask(const Inquiry& inquiry);

 private:
  void download(Session& session, const Errands& errands, bool try_cache);
  std::vector<Arrival> carry(const Errands& errands);

  std::vector<Endpoint> endpoints_;
  RemoteOptions options_;
  Warn warn_;
  HttpClient client_;
};

}  // namespace octopir
