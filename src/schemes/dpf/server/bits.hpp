// From a batch's keys to the factors of the scan, on the processor.
#pragma once

#include "kernels/dpf/dpf.hpp"
#include "schemes/scheme.hpp"

namespace octopir::dpf {

/// The outputs of a batch's keys, for one run of rows at a time.
class Bits {
 public:
  explicit Bits(std::span<const Query> batch);

  u64 keys() const { return keys_.size(); }

  /// Each key's bits, from the start of the leaf that holds the first row's. They last until the
  /// next call.
  std::vector<const u8*> expand(Range rows);

 private:
  const kernels::DpfVariant& variant_;
  std::vector<kernels::DpfKey> keys_;
  std::unique_ptr<kernels::DpfNode[]> bits_;
};

}  // namespace octopir::dpf
