// What rank 0 serves, and to whom. docs/serving.md lists the routes.
#pragma once

#include <atomic>

#include "protocol/routes.hpp"
#include "serve/metrics.hpp"
#include "serve/phase.hpp"
#include "serve/queue.hpp"

namespace octopir {

class Routes final : public Site {
 public:
  /// With an empty `token`, anyone may ask. All but the metrics give a 503 unless `phase` is ready.
  Routes(const Versions& versions, Queue& queue, Metrics& metrics,
         const std::atomic<ServerPhase>& phase, const std::string& token);

  std::variant<Response, Admission> admit(const RequestHead& head) override;
  void finished(bool admitted, unsigned status, double seconds) override;

 private:
  bool authorises(std::string_view header) const;
  Response terms(u64 message_version) const;
  Admission admit_query(const std::vector<HeldVersion>& held, u64 stated_bytes) const;

  const Versions& versions_;
  Queue& queue_;
  Metrics& metrics_;
  const std::atomic<ServerPhase>& phase_;
  std::optional<Digest> token_;
  std::string instance_;
};

}  // namespace octopir
