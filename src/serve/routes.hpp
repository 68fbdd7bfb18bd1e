// What rank 0 serves, and to whom. docs/serving.md lists the routes.
#pragma once

#include <atomic>

#include "protocol/terms.hpp"
#include "serve/metrics.hpp"
#include "serve/queue.hpp"

namespace octopir {

class Routes final : public Site {
 public:
  /// With an empty `token`, anyone may ask. Once `stopping` is set, no more queries are admitted.
  Routes(const Wire& wire, Queue& queue, Metrics& metrics, u64 ranks, const std::string& token,
         const std::atomic<bool>& stopping);

  /// Every rank is ready. Until now, all but the metrics gave a 503.
  void open(Publication publication);

  /// Requests that have begun, and whose responses have not gone out in full.
  u64 under_way() const { return under_way_; }

  std::variant<Response, Admission> admit(const RequestHead& head) override;
  void receive(ByteView body, Responder responder) override;
  void finished(bool admitted, unsigned status, double seconds) override;

 private:
  bool authorises(std::string_view header) const;
  Response get(std::string_view route) const;

  const Wire& wire_;
  Queue& queue_;
  Metrics& metrics_;
  u64 ranks_;
  std::optional<Digest> token_;
  const std::atomic<bool>& stopping_;
  std::string instance_;
  Publication publication_;  ///< written before `ready_`
  std::atomic<bool> ready_ = false;
  std::atomic<u64> under_way_ = 0;
};

}  // namespace octopir
