// The DPF's tree in portable code. Its AES (FIPS 197) looks up tables by its input, so it serves
// only the server, which may know all that it encrypts.
#pragma once

#include "kernels/dpf/dpf.hpp"

namespace octopir::kernels {

/// The 11 round keys of kDpfCipherKey.
const DpfNode* dpf_round_keys();

/// Child `side` of `parent`, as dpf.hpp defines it.
DpfNode dpf_child_ref(DpfNode parent, std::uint64_t side, DpfNode correction);

}  // namespace octopir::kernels
