// The servers of one database, as a client reaches them by their URLs. It trusts none of them.
#pragma once

#include "client/session.hpp"
#include "net/http_client.hpp"

namespace octopir {

struct RemoteOptions {
  std::optional<fs::path> authority;
  std::vector<std::string> token_files;  ///< none, or one for each URL
  u64 timeout_seconds = 600;
};

/// Each call asks once, and nothing that is decoded leads to another request.
class Remote {
 public:
  /// URL j is server j. Refuses what it can before it connects.
  Remote(std::span<const std::string> urls, const RemoteOptions& options);

  /// The terms that the servers agree on, which must take one server for each URL. A scheme that
  /// can spare servers goes on without those that are dead or disagree with the majority.
  Terms agree_on_terms(const Settings& wishes);

  /// Those of the first server alone.
  Terms first_terms(const Settings& wishes) const;

  /// From the cache, or else from the first server that has it right.
  Bytes download(const Terms& terms, const Download& download) const;

  /// Sends every server its query at once, and adds the replies.
  void ask(Lookup& lookup) const;

 private:
  std::vector<HttpResult> fetch_terms() const;
  const std::string& url(u64 server) const { return endpoints_[server].url.text; }

  std::vector<Endpoint> endpoints_;
  std::vector<u64> usable_;
  u64 timeout_seconds_;
  HttpClient client_;
};

}  // namespace octopir
