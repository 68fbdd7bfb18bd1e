// One level of the DPF's tree on AES instructions.
#pragma once

#include "kernels/dpf/dpf.hpp"

namespace octopir::kernels {

void derive_aesni(const DpfLevel& level, DpfNode* children);
void derive_vaes(const DpfLevel& level, DpfNode* children);

/// `Aes` has a vector type `Nodes` of `kNodes` nodes and the operations on it. Eight vectors are in
/// flight, to cover the latency of a round.
template <class Aes, std::uint64_t FanOut>
static void derive_fanned(const DpfLevel level, DpfNode* children) {
  using Nodes = typename Aes::Nodes;
  constexpr std::uint64_t kInFlight = 8;
  constexpr std::uint64_t kParentVectors = kInFlight / FanOut;
  static_assert(kInFlight * Aes::kNodes <= kDpfSlack);
  const Nodes one = Aes::broadcast({1, 0});

  for (std::uint64_t at = 0; at < level.count; at += kParentVectors * Aes::kNodes) {
    Nodes state[kInFlight];
    Nodes addend[kInFlight];
    for (std::uint64_t i = 0; i < kInFlight; ++i) {
      const Nodes parent = Aes::load(level.parents + at + i / FanOut * Aes::kNodes);
      const Nodes input = i % FanOut == 0 ? parent & ~one : parent | one;
      const Nodes correction = Aes::broadcast(level.corrections[i % FanOut]);
      addend[i] = input ^ (correction & Aes::fill_from_low(0 - (parent & one)));
      state[i] = input ^ Aes::broadcast(level.round_keys[0]);
    }
    for (std::uint64_t round = 1; round < 10; ++round) {
      const Nodes key = Aes::broadcast(level.round_keys[round]);
      for (Nodes& nodes : state) nodes = Aes::round(nodes, key);
    }
    const Nodes key = Aes::broadcast(level.round_keys[10]);
    for (std::uint64_t i = 0; i < kInFlight; ++i)
      state[i] = Aes::last_round(state[i], key ^ addend[i]);
    for (std::uint64_t i = 0; i < kInFlight; ++i) {
      if (FanOut == 2 && i % 2 == 0) Aes::zip(state[i], state[i + 1]);
      Aes::store(children + at * FanOut + i * Aes::kNodes, state[i]);
    }
  }
}

template <class Aes>
static void derive_with(const DpfLevel& level, DpfNode* children) {
  if (level.fan_out == 2) {
    derive_fanned<Aes, 2>(level, children);
  } else {
    derive_fanned<Aes, 1>(level, children);
  }
}

}  // namespace octopir::kernels
