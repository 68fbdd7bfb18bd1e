// Every family of kernels, one line each.
#include "kernels/buckets/probe.hpp"
#include "kernels/byte_product/gpu_probe.hpp"
#include "kernels/byte_product/probe.hpp"
#include "kernels/bytes/gpu_probe.hpp"
#include "kernels/comb/gpu_probe.hpp"
#include "kernels/cyclotomic/gpu_probe.hpp"
#include "kernels/dpf/gpu_probe.hpp"
#include "kernels/dpf/probe.hpp"
#include "kernels/montgomery/probe.hpp"
#include "kernels/ntt/probe.hpp"
#include "kernels/probe/probe.hpp"
#include "kernels/read/probe.hpp"
#include "kernels/ring/gpu_probe.hpp"
#include "kernels/scan/gpu_probe.hpp"
#include "kernels/scan/probe.hpp"
#include "kernels/spectra/gpu_probe.hpp"
#include "kernels/spectra/probe.hpp"
#include "kernels/subsets/probe.hpp"
#include "kernels/word_product/gpu_probe.hpp"
#include "kernels/word_product/probe.hpp"

namespace octopir::kernels {

std::span<const Probe> probes() {
  // clang-format off
  static const std::vector<Probe> all{
      read_probe(),
      scan_probe(),
      buckets_probe(),
      dpf_probe(),
      montgomery_probe(),
      subsets_probe(),
      ntt_probe(),
      word_product_probe(),
      byte_product_probe(),
      spectra_probe(),
      gpu_buckets_probe(),
      gpu_byte_product_probe(),
      gpu_comb_probe(),
      gpu_cyclotomic_probe(),
      gpu_dpf_probe(),
      gpu_read_probe(),
      gpu_ring_probe(),
      gpu_scan_probe(),
      gpu_spectra_probe(),
      gpu_word_product_probe(),
  };
  // clang-format on
  return all;
}

}  // namespace octopir::kernels
