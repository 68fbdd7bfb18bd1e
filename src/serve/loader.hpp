// Loading the next version on every rank, while the ranks go on answering from the others.
#pragma once

#include <future>

#include "serve/host.hpp"
#include "serve/version.hpp"

namespace octopir {

/// A version as one rank has it.
struct Loaded {
  std::unique_ptr<Host> host;
  HeldVersion version;  ///< on the leader
};

/// Where versions come from.
struct ServedFile {
  fs::path database;
  Settings settings;
};

/// About how much of a rank's memory a host takes once it is loaded, unless it is on a GPU.
u64 resident_bytes_of(const Host& host);

/// Opens the source again, and loads it as version `serial`. Collective over `world`, whose ranks
/// nothing else uses meanwhile, and whose memory is what the held versions have left of the job's.
/// `before` is how the current version is held: one that would be held worse is refused.
///
/// It returns at once, unless the version has to load between passes: on a GPU, which one thread
/// drives, or with an MPI that takes calls from only one.
std::future<Loaded> start_loading(const World& world, const ServedFile& source, u64 serial,
                                  const Hardware& before);

}  // namespace octopir
