// A rank's part in a simulated pass: the engine's own routes and messages, around pauses that stand
// for its work. The messages carry nothing, since their real buffers would fill a cluster's memory.
#pragma once

#include "simulation/trial.hpp"

namespace octopir::simulation {

/// In simulated seconds, of which the parts are as in the engine's Phases.
struct Timing {
  double broadcast = 0;
  double evaluate = 0;
  double reduce = 0;
  u64 messages = 0;  ///< that this rank sent along its routes
  u64 sent_bytes = 0;
};

/// The most that any buffer of the pass takes.
u64 largest_buffer_bytes(const Trial& trial);

/// Follows Passes::answer, step by step. `blank` has that many bytes, and stands for every buffer.
Timing play_pass(const Trial& trial, ByteSpan blank);

}  // namespace octopir::simulation
