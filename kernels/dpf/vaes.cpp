#include <immintrin.h>

#include "kernels/dpf/level.hpp"

namespace octopir::kernels {
namespace {

// The masked forms, with every lane on, avoid a false warning in GCC 12's headers.
struct Vaes {
  using Nodes = __m512i;
  static constexpr std::uint64_t kNodes = 4;

  static Nodes load(const DpfNode* from) { return _mm512_loadu_si512(from); }
  static void store(DpfNode* to, Nodes nodes) { _mm512_storeu_si512(to, nodes); }
  static Nodes broadcast(const DpfNode& node) {
    return _mm512_maskz_broadcast_i32x4(0xFFFF,
                                        _mm_load_si128(reinterpret_cast<const __m128i*>(&node)));
  }
  static Nodes fill_from_low(Nodes nodes) {
    return _mm512_maskz_unpacklo_epi64(0xFF, nodes, nodes);
  }
  static Nodes round(Nodes state, Nodes key) { return _mm512_aesenc_epi128(state, key); }
  static Nodes last_round(Nodes state, Nodes key) { return _mm512_aesenclast_epi128(state, key); }

  /// Four left children and four right ones become the eight in order.
  static void zip(Nodes& left, Nodes& right) {
    const Nodes first = _mm512_permutex2var_epi64(left, Nodes{0, 1, 8, 9, 2, 3, 10, 11}, right);
    right = _mm512_permutex2var_epi64(left, Nodes{4, 5, 12, 13, 6, 7, 14, 15}, right);
    left = first;
  }
};

}  // namespace

void derive_vaes(const DpfLevel& level, DpfNode* children) { derive_with<Vaes>(level, children); }

}  // namespace octopir::kernels
