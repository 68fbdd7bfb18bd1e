#include "simulation/trial.hpp"

#include <set>

#include "layout/shape.hpp"
#include "schemes/registry.hpp"

namespace octopir::simulation {
namespace {

constexpr u64 kMostRanks = 1 << 16;
constexpr u64 kLargestBatch = 1024;

/// Settings of which every key that is asked for must be there, and no other.
class Required {
 public:
  explicit Required(const Settings& settings) : settings_(settings) {}

  u64 integer(const std::string& key, u64 min, u64 max) {
    return given(key, settings_.integer(key, min, max));
  }
  u64 bytes(const std::string& key, u64 max = ~u64{0}) {
    return given(key, settings_.byte_count(key, 1, max));
  }
  bool flag(const std::string& key) { return given(key, settings_.flag(key)); }
  std::string text(const std::string& key) { return given(key, settings_.text(key)); }

  /// The driver reads [study], and the schemes their own options.
  void refuse_others() const {
    for (const auto& setting : settings_.all()) {
      const std::string& key = setting.first;
      const bool foreign =
          key.starts_with("scheme.") || key.starts_with("rates.") || key.starts_with("study.");
      if (!foreign && !asked_.contains(key)) settings_.refuse(key, "unknown key {}", key);
    }
  }

 private:
  template <class T>
  T given(const std::string& key, std::optional<T> value) {
    if (!value) settings_.refuse(key, "{} is missing; docs/scaling.md says what it is", key);
    asked_.insert(key);
    return *value;
  }

  const Settings& settings_;
  std::set<std::string> asked_;
};

double share_of_rows(const Stage& stage, u64 rank, u64 ranks) {
  return real(rows_of(stage, rank, ranks).size()) / real(stage.rows);
}

}  // namespace

Trial::Trial(const Settings& settings) {
  Required deck(settings);
  const u64 record_bytes = deck.bytes("database.record_bytes", kMaxRecordBytes);
  const u64 records = ceil_div(deck.bytes("database.bytes", kGiB << 20), record_bytes);
  profile = make_scheme({records, record_bytes}, settings).profile;
  split = best_split(profile, deck.integer("run.ranks", 1, kMostRanks));
  batch = deck.integer("run.batch", 1, kLargestBatch);
  overlaps = deck.flag("run.overlap");

  platform = deck.text("network.platform");
  message_seconds = 1e-9 * real(deck.integer("network.message_ns", 0, 1'000'000'000));
  node_ranks = deck.integer("node.ranks", 1, kMostRanks);
  node_rate = real(deck.bytes("node.read_rate"));
  copy_rate = real(deck.bytes("node.copy_rate"));

  const std::string rates = fmt::format("rates.{}.", profile.name);
  scan_rate = real(deck.bytes(fmt::format("{}batch_{}", rates, batch)));
  join_rate = real(settings.byte_count(rates + "join", 1).value_or(static_cast<u64>(copy_rate)));
  // One query of an XOR scheme skips the rows that it does not select.
  if (batch == 1 && profile.stages.front().exchange == Exchange::bit_xor) read_fraction = 0.5;
  deck.refuse_others();
}

// The profile's counts of work say how the other stages compare with the scan, whose rate is known.
double Trial::seconds_of(u64 stage, u64 rank) const {
  const u64 ranks = split.ranks();
  const u64 neighbours = std::min(node_ranks, ranks - rank / node_ranks * node_ranks);
  const double rate = std::min(scan_rate, node_rate / real(neighbours) / read_fraction);
  const Stage& first = profile.stages.front();
  const Work& work = profile.work;
  const double unit = real(first.input_bytes()) / rate / work.scan;
  if (stage > 0) {
    return unit * work.later / real(profile.stages.size() - 1) *
           share_of_rows(profile.stages[stage], rank, ranks);
  }
  return real(split.share_of(first, rank).bytes()) / rate + unit * work.repeated;
}

}  // namespace octopir::simulation
