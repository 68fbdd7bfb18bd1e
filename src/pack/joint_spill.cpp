#include "pack/joint_spill.hpp"

#include <numeric>

namespace octopir {

JointSpill::JointSpill(const Crew& crew, const fs::path& output, std::span<const u64> room)
    : output_(output), starts_(room.size() + 1) {
  // A network file system writes whole pages back, so no page may belong to two nodes.
  constexpr u64 kLargestPage = 64 * kKiB;
  for (u64 place = 0; const u64 bytes : room) {
    places_.push_back(std::exchange(place, place + round_up(bytes, kLargestPage)));
  }
  crew.on_leader([&] { name_ = std::make_unique<TemporaryFile>(output); });
  open(crew);
  // Without a name, it goes even if the job is killed. But other nodes would lose it too.
  if (!crew.spans_nodes()) name_.reset();
}

void JointSpill::open(const Crew& crew) {
  file_ = std::make_shared<File>(crew.open(name_ ? name_->path() : fs::path(), output_));
}

void JointSpill::write(u64 part, const std::function<void(Spill&)>& fill) {
  Spill spill(file_, places_[part]);
  fill(spill);
  spill.flush();
  if (part + 1 < places_.size() && places_[part] + spill.size() > places_[part + 1]) {
    throw std::logic_error("a part of a scratch file outgrew its room");
  }
  starts_[part] = spill.size();
}

void JointSpill::close(const Crew& crew) {
  crew.publish(*file_);
  if (crew.spans_nodes()) open(crew);
  crew.pool(starts_);
  std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), u64{0});
}

void JointSpill::read_bytes(u64 offset, ByteSpan out) const {
  while (!out.empty()) {
    const u64 part = std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1;
    const u64 count = std::min<u64>(out.size(), starts_.at(part + 1) - offset);
    file_->read_at(places_[part] + offset - starts_[part], out.first(count));
    offset += count;
    out = out.subspan(count);
  }
}

}  // namespace octopir
