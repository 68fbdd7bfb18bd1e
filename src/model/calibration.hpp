// Measures a scheme's rates on this machine, in about a second, and remembers them.
#pragma once

#include <functional>

#include "model/machine.hpp"
#include "model/trial.hpp"

namespace octopir::model {

inline constexpr u64 kCalibrationRecordBytes = 256;

class Calibration {
 public:
  /// For a rank of the current OpenMP threads, on a machine that holds as many of `ranks` as it
  /// has cores for. With `afresh`, what the cache holds is measured again.
  Calibration(u64 ranks, bool afresh);

  /// Of the scheme that the settings name, with their options. They are cached by those, the
  /// threads and the ranks, and by the executable, the host's processor and OCTOPIR_ISA.
  Rates rates_of(const Settings& settings);

  /// The rows of `octopir bench` for the scan's family, on the threads of one rank. They are cached
  /// likewise.
  std::vector<ScanRate> scan_rates(Scan scan);

 private:
  /// From the cache, or else from `measure`. `subject` says what it is of.
  template <class Value>
  Value cached(std::string_view subject, const std::function<Value()>& measure);

  u64 ranks_;
  bool afresh_;
  bool announced_ = false;
  Payload payload_;
};

}  // namespace octopir::model
