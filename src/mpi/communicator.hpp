// MPI's own types, for the sources of this folder alone.
#pragma once

#include <mpi.h>

#include <algorithm>

#include "mpi/ranks.hpp"

namespace octopir {

struct Ranks::Communicator {
  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() {
    if (handle != MPI_COMM_WORLD) MPI_Comm_free(&handle);
  }

  MPI_Comm handle = MPI_COMM_WORLD;
};

/// Calls `call(data, count)` for each piece of `bytes`. MPI counts in an int.
template <class Byte, class Call>
void in_pieces(std::span<Byte> bytes, u64 piece_bytes, Call call) {
  for (u64 at = 0; at < bytes.size(); at += piece_bytes) {
    call(bytes.data() + at, static_cast<int>(std::min(piece_bytes, bytes.size() - at)));
  }
}

}  // namespace octopir
