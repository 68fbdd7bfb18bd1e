#include "model/machine.hpp"

#include <omp.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <map>

#include "kernels/runtime/isa.hpp"

namespace octopir::model {
namespace {

struct ScanNames {
  Scan scan;
  std::string_view kernel;
  std::string_view family;
  std::array<std::string_view, 2> schemes;
};

constexpr std::array kScans{
    ScanNames{Scan::bit_xor, "XOR scan", "scan", {"chor", "dpf"}},
    ScanNames{Scan::gf256, "GF(2^8) scan", "scan", {"goldberg"}},
    ScanNames{Scan::bytes, "byte product", "byte_product", {"simplepir", "inspire"}},
    ScanNames{Scan::spectra, "spectrum product", "spectra", {"xpir"}}};

/// The number at `at` in `text`, or 0 if there is none.
double number_at(const std::string& text, std::size_t at) {
  return real(std::strtoull(text.c_str() + at, nullptr, 10));
}

}  // namespace

std::optional<Scan> scan_of(std::string_view scheme) {
  for (const ScanNames& names : kScans) {
    if (!scheme.empty() && std::ranges::count(names.schemes, scheme) > 0) return names.scan;
  }
  return std::nullopt;
}

std::string_view family_of(Scan scan) {
  return std::ranges::find(kScans, scan, &ScanNames::scan)->family;
}

/// Its shape is as "32 KiB rows, batch 64", and its rate counts a byte once for each vector.
std::optional<ScanRate> scan_rate_in(const kernels::Measurement& row) {
  constexpr std::string_view kBatch = "batch ";
  const auto names = std::ranges::find(kScans, row.kernel, &ScanNames::kernel);
  const std::size_t at = row.shape.find(kBatch);
  if (names == kScans.end() || at == std::string::npos) return std::nullopt;
  const double batch = std::max(number_at(row.shape, at + kBatch.size()), 1.0);
  const bool has_length = row.shape.find(" KiB rows") != std::string::npos;
  return ScanRate{names->scan, row.variant.starts_with("cuda"),
                  has_length ? 1024 * number_at(row.shape, 0) : 0, batch, batch / row.rate};
}

std::optional<double> Machine::seconds_per_byte(Scan scan, bool on_gpu, u64 row_bytes,
                                                double batch) const {
  const auto distance = [&](const ScanRate* rate) {
    return std::abs(std::log((rate->row_bytes + 1) / real(row_bytes)));
  };
  std::map<double, const ScanRate*> by_batch;
  for (const ScanRate& rate : scans) {
    if (rate.scan != scan || rate.on_gpu != on_gpu) continue;
    const ScanRate*& nearest = by_batch[rate.batch];
    if (nearest == nullptr || distance(&rate) < distance(nearest)) nearest = &rate;
  }
  if (by_batch.empty()) return std::nullopt;

  const double threads = on_gpu ? 1 : real(scan_threads);
  const auto above = by_batch.lower_bound(batch);
  if (above == by_batch.begin()) return threads * above->second->seconds_per_byte;
  const ScanRate& low = *std::prev(above)->second;
  if (above == by_batch.end()) return threads * low.seconds_per_byte * batch / low.batch;
  const ScanRate& high = *above->second;
  return threads * std::lerp(low.seconds_per_byte, high.seconds_per_byte,
                             (batch - low.batch) / (high.batch - low.batch));
}

Machine this_machine() {
  return {.processor = kernels::processor_name(),
          .cores = static_cast<u64>(omp_get_num_procs()),
          .memory_bytes = static_cast<u64>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
}

}  // namespace octopir::model
