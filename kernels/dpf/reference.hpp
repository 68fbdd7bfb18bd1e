// The DPF's tree in portable code. Its AES (FIPS 197) looks up tables by its input, so it serves
// only the server, which may know all that it encrypts.
#pragma once

#include "kernels/dpf/dpf.hpp"

namespace octopir::kernels {

/// The 11 round keys of kDpfCipherKey.
const DpfNode* dpf_round_keys();

/// For each byte s after SubBytes, the column that MixColumns makes of it: (2s, s, s, 3s).
std::span<const std::uint32_t, 256> dpf_round_table();

/// Child `side` of `parent`, as dpf.hpp defines it.
DpfNode dpf_child_ref(DpfNode parent, std::uint64_t side, DpfNode correction);

}  // namespace octopir::kernels
