// A node of the cluster that a plan is for, and how fast its kernels scan.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "kernels/probe/probe.hpp"
#include "schemes/profile.hpp"

namespace octopir::model {

/// The kernels in which the quick schemes' servers spend their time.
enum class Scan { bit_xor, gf256, bytes, spectra };

/// That of a scheme, if it has one.
std::optional<Scan> scan_of(std::string_view scheme);

/// The family of `octopir bench` that times it on a processor.
std::string_view family_of(Scan scan);

/// A row of `octopir bench`.
struct ScanRate {
  Scan scan = Scan::bit_xor;
  bool on_gpu = false;
  double row_bytes = 0;  ///< 0 if the row does not say
  double batch = 1;
  double seconds_per_byte = 0;  ///< of a pass for the whole batch
};

/// Nothing for a row of another kernel.
std::optional<ScanRate> scan_rate_in(const kernels::Measurement& row);

struct Machine {
  std::string processor;
  u64 cores = 1;
  u64 memory_bytes = ~u64{0};
  double read_bytes_per_second = std::numeric_limits<double>::infinity();  ///< of all its cores

  std::string gpu;
  u64 gpus = 0;
  u64 gpu_memory_bytes = 0;  ///< of each

  std::vector<ScanRate> scans;
  u64 scan_threads = 1;  ///< on which those of the processor were timed

  /// Whether the schemes were calibrated on it. If so, `scans` only say what a batch adds.
  bool is_here = true;

  /// Of a pass for `batch` vectors, on one thread or one GPU, from the rows nearest in length to
  /// these. It is linear between the batches that were timed, and in proportion beyond them.
  std::optional<double> seconds_per_byte(Scan scan, bool on_gpu, u64 row_bytes, double batch) const;
};

/// With no rates, and no GPUs.
Machine this_machine();

}  // namespace octopir::model
