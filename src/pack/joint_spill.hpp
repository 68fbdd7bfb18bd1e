// A scratch file that a crew's tasks write in parts, and that all then read as one run of bytes.
#pragma once

#include "pack/crew.hpp"
#include "pack/spill.hpp"

namespace octopir {

class JointSpill {
 public:
  /// Beside the leader's `output`. Part i will take at most `room[i]` bytes, or if it is the last,
  /// any number. Room that is not used takes no space on a disk. Collective.
  JointSpill(const Crew& crew, const fs::path& output, std::span<const u64> room);

  /// Has `fill` write a part. Threads may fill different parts at once.
  void write(u64 part, const std::function<void(Spill&)>& fill);

  /// Ends the writing. Collective.
  void close(const Crew& crew);

  u64 size() const { return starts_.back(); }
  u64 start_of(u64 part) const { return starts_[part]; }

  /// As Spill::read, with the parts end to end.
  template <class Plain>
  void read(u64 first, std::span<Plain> out) const {
    read_bytes(first * sizeof(Plain), {reinterpret_cast<u8*>(out.data()), out.size_bytes()});
  }

 private:
  void open(const Crew& crew);
  void read_bytes(u64 offset, ByteSpan out) const;

  fs::path output_;
  std::unique_ptr<TemporaryFile> name_;  ///< on the leader
  std::shared_ptr<const File> file_;
  std::vector<u64> places_;  ///< of the parts in the file
  std::vector<u64> starts_;  ///< of the parts end to end, and their end; until `close`, their sizes
};

}  // namespace octopir
