#include "serve/metrics.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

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

std::string Metrics::as_text(const Gauges& now) const {
  std::string text = single("octopir_ready", "1 while queries are taken.", now.ready ? 1 : 0);
  text += single("octopir_ranks", "Ranks that hold shards.", ranks_);
  text += single("octopir_queued_lookups", "Lookups that wait for a batch.", now.queued);
  text += single("process_resident_memory_bytes", "Memory of rank 0.", resident_bytes());

  const std::lock_guard lock(mutex_);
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
