// A retrieval between making queries and decoding replies, as bytes. docs/formats/database.md
// specifies them.
#include <algorithm>
#include <deque>

#include "client/retrieval.hpp"

namespace octopir {
namespace {

constexpr u64 kSavedVersion = 1;
constexpr u64 kHasIndex = 1;
constexpr u64 kHasKey = 2;

/// Lists the pieces, so that they are copied once, and only into a Secret.
class StateWriter {
 public:
  void number(u64 value) { pieces_.push_back(bytes_of(numbers_.emplace_back(value))); }

  void bytes(ByteView piece) {
    number(piece.size());
    pieces_.push_back(piece);
  }

  Secret join(u64 spare_bytes) const {
    u64 size = spare_bytes;
    for (const ByteView piece : pieces_) size += piece.size();
    Secret joined(size);
    auto at = joined.reveal().begin();
    for (const ByteView piece : pieces_) at = std::ranges::copy(piece, at).out;
    return joined;
  }

 private:
  std::deque<u64> numbers_;
  std::vector<ByteView> pieces_;
};

class StateReader {
 public:
  StateReader(ByteView bytes, const std::string& shown_as) : left_(bytes), shown_as_(shown_as) {}

  void require(bool holds) const {
    if (holds) return;
    fail(Status::bad_input,
         "{} is damaged, or belongs to another database or version; make a new query", shown_as_);
  }

  u64 number() {
    u64 value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  ByteView bytes() { return take(number()); }

  ByteView take(u64 count) {
    require(count <= left_.size());
    return std::exchange(left_, left_.subspan(count)).first(count);
  }

 private:
  ByteView left_;
  const std::string& shown_as_;
};

}  // namespace

// A changed secret would decode to wrong bytes, and the fixed layout has no checksum to tell.
Digest Retrieval::seal(ByteView state) const {
  const std::string context =
      fmt::format("{} {} {} {}\n", scheme_->profile.name, layout_of(shape_).name(), shape_.blocks,
                  shape_.block_bytes);
  return Sha256().add(bytes_of(context)).add(state).finish();
}

Secret Retrieval::save() const {
  StateWriter out;
  out.number(kSavedVersion);
  out.number(addresses_.size());
  for (const auto& [target, location, blocks] : addresses_) {
    out.number((target.index ? kHasIndex : 0) + (target.key ? kHasKey : 0));
    out.number(target.index.value_or(0));
    out.bytes(target.key ? bytes_of(*target.key) : ByteView{});
    for (const u64 number : {location.block, location.offset, location.bytes}) out.number(number);
  }
  for (const u64 block : wanted_) out.number(block);
  for (u64 q = 0; q < queries(); ++q) out.bytes(secrets_.at(q).reveal());

  Secret saved = out.join(sizeof(Digest));
  const ByteSpan all = saved.reveal();
  std::ranges::copy(seal(all.first(all.size() - sizeof(Digest))), all.last(sizeof(Digest)).begin());
  return saved;
}

Retrieval::Retrieval(const Scheme& scheme, const Shape& shape, ByteView saved,
                     const std::string& shown_as)
    : scheme_(&scheme), shape_(shape) {
  const ByteView state = saved.first(saved.size() - std::min(saved.size(), sizeof(Digest)));
  StateReader in(state, shown_as);
  in.require(std::ranges::equal(seal(state), saved.subspan(state.size())));
  in.require(in.number() == kSavedVersion);
  in.require(in.number() == 1);  // lookup, which is all that a secret message has room for

  // The secret does not say how its target was given, so no message may show it.
  Address address{.target = {.confidential = true}};
  const u64 has = in.number();
  const u64 index = in.number();
  const std::string_view key = text_of(in.bytes());
  if ((has & kHasIndex) != 0) address.target.index = index;
  if ((has & kHasKey) != 0) address.target.key = key;
  address.location = {in.number(), in.number(), in.number()};
  in.require(layout_of(shape).holds(shape, address.location));
  while (address.blocks.size() < layout_of(shape).blocks_per_lookup()) {
    in.require(address.blocks.emplace_back(in.number()) < shape.blocks);
  }
  add(std::move(address));
  while (secrets_.size() < queries()) {
    const ByteView secret = in.bytes();
    std::ranges::copy(secret, secrets_.emplace_back(secret.size()).reveal().begin());
  }
}

}  // namespace octopir
