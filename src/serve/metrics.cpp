#include "serve/metrics.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "base/text.hpp"

namespace octopir {
namespace {

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
}

template <class Number>
std::string single(std::string_view name, std::string_view help, Number value) {
  return heading(name, name.ends_with("_total") ? "counter" : "gauge", help) +
         fmt::format("{} {}\n", name, value);
}

u64 resident_bytes() {
  u64 mapped_pages = 0;
  u64 resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

double seconds_in(std::chrono::system_clock::duration span) {
  return std::chrono::duration<double>(span).count();
}

std::string versions_as_text(std::span<const HeldVersion> versions) {
  std::string text = heading("octopir_database_info", "gauge", "1 for each version on offer.");
  for (const HeldVersion& version : versions) {
    text += fmt::format(
        "octopir_database_info{{digest=\"{}\",version=\"{}\",scheme=\"{}\",state=\"{}\"}} 1\n",
        hex(version->digest), version->number, version->profile.name,
        version == versions.front() ? "current" : "kept");
  }
  if (versions.empty()) return text;
  const Version& current = *versions.front();
  text += single("octopir_database_version", "The current version's number.", current.number);
  if (current.expires != 0) {
    text += single("octopir_signature_expiry_timestamp_seconds", "When its signature expires.",
                   current.expires);
  }
  return text + single("octopir_database_age_seconds", "Since its file was written.",
                       seconds_in(std::chrono::system_clock::now() - current.written));
}

}  // namespace

void Metrics::count_request(unsigned status) {
  const std::lock_guard lock(mutex_);
  ++requests_[status];
}

void Metrics::count_lookup(double seconds) {
  const std::lock_guard lock(mutex_);
  ++lookups_;
  lookup_seconds_ += seconds;
  for (u64 i = 0; i < kBucketSeconds.size(); ++i) {
    if (seconds <= kBucketSeconds[i]) ++lookups_within_[i];
  }
}

void Metrics::count_batch(u64 queries, double seconds) {
  const std::lock_guard lock(mutex_);
  ++batches_;
  queries_ += queries;
  batch_seconds_ += seconds;
}

void Metrics::begin_reload() {
  const std::lock_guard lock(mutex_);
  reloads_.under_way.emplace();
}

double Metrics::end_reload(bool loaded) {
  const std::lock_guard lock(mutex_);
  ++(loaded ? reloads_.loaded : reloads_.refused);
  reloads_.last_loaded = loaded;
  reloads_.last_seconds = std::exchange(reloads_.under_way, std::nullopt).value().seconds();
  reloads_.last_ended = std::chrono::system_clock::now();
  return reloads_.last_seconds;
}

std::string Metrics::Reloads::as_text() const {
  std::string text = single("octopir_reloading", "1 while a version loads.", under_way ? 1 : 0);
  text += heading("octopir_reloads_total", "counter", "Reloads, by outcome.");
  text += fmt::format("octopir_reloads_total{{outcome=\"loaded\"}} {}\n", loaded);
  text += fmt::format("octopir_reloads_total{{outcome=\"refused\"}} {}\n", refused);
  text += single("octopir_last_reload_successful", "0 if the last reload was refused.",
                 last_loaded ? 1 : 0);
  text += single("octopir_last_reload_duration_seconds", "How long it took.", last_seconds);
  return text + single("octopir_last_reload_timestamp_seconds", "When it ended; 0 before any.",
                       seconds_in(last_ended.time_since_epoch()));
}

std::string Metrics::as_text(const Gauges& now) const {
  std::string text = single("octopir_ready", "1 while queries are taken.", now.ready ? 1 : 0);
  text += single("octopir_ranks", "Ranks that hold shards.", ranks_);
  text += single("octopir_queued_lookups", "Lookups that wait for a batch.", now.queued);
  text += single("process_resident_memory_bytes", "Memory of rank 0.", resident_bytes());
  text += versions_as_text(now.versions);

  const std::lock_guard lock(mutex_);
  text += reloads_.as_text();
  text += single("octopir_queries_total", "Queries answered.", queries_);
  text += single("octopir_batches_total", "Passes over the database.", batches_);
  text += single("octopir_batch_seconds_total", "Time spent on those passes.", batch_seconds_);
  text += heading("octopir_requests_total", "counter", "Requests, by HTTP status.");
  for (const auto& [status, count] : requests_) {
    text += fmt::format("octopir_requests_total{{code=\"{}\"}} {}\n",
                        status == 0 ? "dropped" : std::to_string(status), count);
  }
  text += heading("octopir_lookup_seconds", "histogram", "From a query's headers to its reply.");
  for (u64 i = 0; i < kBucketSeconds.size(); ++i) {
    text += fmt::format("octopir_lookup_seconds_bucket{{le=\"{}\"}} {}\n", kBucketSeconds[i],
                        lookups_within_[i]);
  }
  return text + fmt::format(
                    "octopir_lookup_seconds_bucket{{le=\"+Inf\"}} {0}\n"
                    "octopir_lookup_seconds_sum {1}\noctopir_lookup_seconds_count {0}\n",
                    lookups_, lookup_seconds_);
}

}  // namespace octopir
