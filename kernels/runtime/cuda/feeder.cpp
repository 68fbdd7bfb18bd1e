#include "kernels/runtime/cuda/feeder.hpp"

namespace octopir::kernels::cuda {

const std::uint8_t* Feeder::send(Sources runs, std::uint64_t pitch) {
  const Stream& work = device_.work();
  work.record(slots_[turn_].free);
  turn_ = 1 - turn_;
  if (runs.size() * pitch > slots_[turn_].memory.size()) {
    for (Slot& slot : slots_) {
      slot.memory = {device_, runs.size() * pitch, "the batch's queries"};
      work.record(slot.free);  // it may have been another buffer's
    }
  }
  const Slot& slot = slots_[turn_];
  device_.feed_.wait_for(slot.free);
  device_.feed_staging_.upload(slot.memory.data(), runs, pitch);
  device_.feed_.record(arrived_);
  work.wait_for(arrived_);
  return slot.memory.data();
}

}  // namespace octopir::kernels::cuda
