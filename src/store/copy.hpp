// Moving much data into a file that will be flushed.
#pragma once

#include "base/file.hpp"
#include "base/range.hpp"

namespace octopir {

/// Copies within the kernel, which on XFS and Btrfs shares the disk's blocks instead.
void copy_between(const File& from, Range bytes, const File& to, u64 at);

/// Sets the disk to work on these bytes now, so that the flush has less to wait for.
void start_flush(const File& file, Range bytes);

}  // namespace octopir
