// What `bench --json` says of a machine, and what `plan --machine` reads back.
#pragma once

#include "base/file.hpp"
#include "model/machine.hpp"
#include "results/attributes.hpp"

namespace octopir::cli {

/// With the `rows` that were timed on it, in passes of `size`.
Json machine_json(const model::Machine& machine, std::span<const kernels::Measurement> rows,
                  const kernels::BenchSize& size);

/// Refuses anything else as bad input. A file without "node", from before there was one, is of a
/// node with a core for each of its threads, and this machine's memory.
model::Machine read_machine(const fs::path& path);

}  // namespace octopir::cli
