// The memory that a case will take, told before anything is loaded.
#pragma once

#include "study/case.hpp"

namespace octopir {

/// The most that any rank will hold at one time, on processors. That is rank 0, which plays the
/// client too.
u64 peak_bytes_of(const Case& job);

/// Refuses, with Status::environment, what would end with the kernel killing a rank, or run for
/// days.
void require_room(const Case& job, const World& world);

}  // namespace octopir
