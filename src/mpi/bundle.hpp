// Many short messages as one, so that the number of messages does not grow with a batch.
#pragma once

#include <algorithm>

#include "base/bytes.hpp"

namespace octopir {

/// Far below MPI's limit of 2^31 on a count, because a reduction allocates a piece or two itself.
inline constexpr u64 kPieceBytes = 16 * kMiB;

/// Messages that travel end to end. They are copied only if there are several.
template <class Byte>
class Bundle {
 public:
  /// Takes the message unless the bundle would outgrow a piece. An empty bundle takes any.
  bool add(std::span<Byte> message) {
    if (!messages_.empty() && size_ + message.size() > kPieceBytes) return false;
    messages_.push_back(message);
    size_ += message.size();
    return true;
  }

  /// The bytes to send.
  std::span<Byte> pack() {
    if (messages_.size() == 1) return messages_.front();
    joined_.reserve(size_);
    for (const ByteView message : messages_) append(joined_, message);
    return joined_;
  }

  /// Where to receive. The bytes reach their messages by `unpack`.
  ByteSpan room() {
    if (messages_.size() == 1) return messages_.front();
    joined_.resize(size_);
    return joined_;
  }

  void unpack() const {
    if (messages_.size() == 1) return;
    auto from = joined_.begin();
    for (const ByteSpan message : messages_) {
      from = std::ranges::copy_n(from, std::ssize(message), message.begin()).in;
    }
  }

 private:
  std::vector<std::span<Byte>> messages_;
  u64 size_ = 0;
  Bytes joined_;
};

}  // namespace octopir
