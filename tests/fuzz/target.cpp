#include "tests/fuzz/target.hpp"

#include "base/log.hpp"

// HDF5 1.10 loses a few hundred bytes on some damaged files.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the sanitizer's own
extern "C" const char* __lsan_default_suppressions() { return "leak:libhdf5"; }

namespace octopir::fuzz {

ByteView Draw::take(u64 most) {
  const ByteView taken = left_.first(std::min(most, left_.size()));
  left_ = left_.subspan(taken.size());
  return taken;
}

u64 Draw::number() {
  u64 value = 0;
  std::ranges::copy(take(byte() % 9), reinterpret_cast<u8*>(&value));
  return value;
}

Bytes Draw::edited(Bytes bytes, bool may_resize) {
  while (!empty() && !bytes.empty()) {
    const u8 kind = byte() % (may_resize ? 6 : 4);
    const u64 place = number() % bytes.size();
    const u64 at = flag() ? bytes.size() - 1 - place : place;
    const ByteSpan tail = ByteSpan(bytes).subspan(at);
    const u64 value = number();
    const u64 length = std::min(value, tail.size());
    if (kind == 0) tail[0] ^= 1U << value % 8;
    if (kind == 1) std::memcpy(tail.data(), &value, std::min(sizeof value, tail.size()));
    if (kind == 2) std::ranges::fill(tail.first(length), byte());
    if (kind == 3) std::memmove(tail.data(), bytes.data(), length);
    if (kind == 4) bytes.resize(at);
    if (kind == 5) bytes.insert(bytes.end() - std::ssize(tail), value % 256, byte());
  }
  return bytes;
}

bool Target::accepts(ByteView input) const {
  mute_log();
  Draw draw(input);
  return !is_refused([&] { run(draw); });
}

const std::vector<Target>& targets() {
  static const std::vector<Target> all = [] {
    std::vector<Target> list;
    for (const auto some : {text_targets, table_targets, database_targets, scheme_targets,
                            message_targets, paged_targets, http_targets, results_targets})
      std::ranges::move(some(), std::back_inserter(list));
    return list;
  }();
  return all;
}

void require(bool holds, std::string_view claim) {
  if (!holds) throw std::logic_error(fmt::format("it is false that {}", claim));
}

Bytes joined(std::initializer_list<ByteView> parts) {
  Bytes whole;
  for (const ByteView part : parts) append(whole, part);
  return whole;
}

}  // namespace octopir::fuzz
