// A whole server in one process: the stages with no exchange between them.
#pragma once

#include "schemes/server.hpp"

namespace octopir {

/// What a server answers to `batch` on `payload`. This is the definition that every way of
/// spreading the work over ranks must match, to the byte.
std::vector<Reply> answer_locally(const Scheme& scheme, std::span<const Query> batch,
                                  ByteView payload);

/// The same, with what prepare_locally made.
std::vector<Reply> answer_locally(const Scheme& scheme, std::span<const Query> batch,
                                  ByteView payload, ByteView prepared);

/// The hint, likewise. It is empty for a scheme with none.
Bytes hint_locally(const Scheme& scheme, ByteView payload);

/// What the set-up leaves on the server. It is empty for most schemes.
Bytes prepare_locally(const Scheme& scheme, ByteView payload);

}  // namespace octopir
