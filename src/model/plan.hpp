// Which scheme is fastest end to end, or meets a target on the fewest nodes, and does it beat
// downloading everything?
#pragma once

#include <functional>

#include "config/settings.hpp"
#include "model/estimate.hpp"

namespace octopir::model {

struct Question {
  Scenario scenario;
  std::vector<std::string> schemes;  ///< to compare; all of them if empty
  Settings options{"options"};       ///< "scheme.<option>", each for the schemes that have it
  u64 max_servers = ~u64{0};         ///< that can be trusted not to collude
  bool insecure = false;             ///< whether an insecure scheme may win
};

struct Candidate {
  Profile profile;
  Settings settings;  ///< its name and its options
  Estimate estimate;
  bool eligible = true;  ///< within the question's trust and security

  bool insecure() const { return !profile.security.weakness.empty(); }
  double total() const { return estimate.seconds.total(); }

  /// Of all its servers and their replicas, or 0 if it has not been sized.
  u64 ranks() const { return in_all(&Cluster::ranks); }
  u64 nodes() const { return in_all(&Cluster::nodes); }
  u64 gpus() const { return estimate.on_gpus ? ranks() : 0; }

 private:
  u64 in_all(u64 Cluster::*each) const {
    const std::optional<Cluster>& cluster = estimate.sizing.cluster;
    return cluster ? profile.servers * cluster->replicas * (*cluster).*each : 0;
  }
};

/// A scheme that cannot serve the database, or meet the targets.
struct Refusal {
  std::string scheme;
  std::string reason;
};

struct Plan {
  std::vector<Candidate> candidates;  ///< the eligible ones first, then by nodes, then by time
  std::vector<Refusal> refusals;
  std::vector<Refusal> misses;  ///< of the targets

  /// The first eligible candidate with at most `servers`, or null if there is none.
  const Candidate* winner(u64 servers = ~u64{0}) const;
};

/// The rates of the scheme that the settings describe.
using RatesOf = std::function<Rates(const Settings&)>;

/// This machine's rows of `octopir bench` for a scan, which say what a batch adds to it.
using ScanRatesOf = std::function<std::vector<ScanRate>(Scan)>;

/// Refuses an unknown scheme or a bad option before it asks for any rates.
Plan make_plan(const Question& question, const RatesOf& rates_of,
               const ScanRatesOf& scan_rates_of = {});

/// A deck that measures the candidate on the scenario's file, or else on a synthetic database of
/// its shape.
std::string deck_of(const Candidate& candidate, const Scenario& scenario);

}  // namespace octopir::model
