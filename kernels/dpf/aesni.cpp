#include <immintrin.h>

#include "kernels/dpf/level.hpp"

namespace octopir::kernels {
namespace {

struct AesNi {
  using Nodes = __m128i;
  static constexpr std::uint64_t kNodes = 1;

  static Nodes load(const DpfNode* from) {
    return _mm_load_si128(reinterpret_cast<const Nodes*>(from));
  }
  static void store(DpfNode* to, Nodes nodes) {
    _mm_store_si128(reinterpret_cast<Nodes*>(to), nodes);
  }
  static Nodes broadcast(const DpfNode& node) { return load(&node); }
  static Nodes fill_from_low(Nodes nodes) { return _mm_unpacklo_epi64(nodes, nodes); }
  static Nodes round(Nodes state, Nodes key) { return _mm_aesenc_si128(state, key); }
  static Nodes last_round(Nodes state, Nodes key) { return _mm_aesenclast_si128(state, key); }
  static void zip(Nodes& /*left*/, Nodes& /*right*/) {}
};

}  // namespace

void derive_aesni(const DpfLevel& level, DpfNode* children) { derive_with<AesNi>(level, children); }

}  // namespace octopir::kernels
