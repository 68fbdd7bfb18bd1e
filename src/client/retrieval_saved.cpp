// Lookups between making queries and decoding replies, as bytes. docs/formats/database.md specifies
// them.
#include <deque>

#include "client/retrieval.hpp"
#include "layout/format.hpp"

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
Digest Lookups::seal(ByteView state) const {
  const std::string context =
      fmt::format("{} {} {} {}\n", scheme_.profile.name, name_of(shape_.layout), shape_.blocks,
                  shape_.block_bytes);
  return Sha256().add(bytes_of(context)).add(state).finish();
}

Secret Lookups::save() const {
  StateWriter out;
  out.number(kSavedVersion);
  out.number(targets_.size());
  for (u64 i = 0; const Target& target : targets_) {
    out.number((target.index ? kHasIndex : 0) + (target.key ? kHasKey : 0));
    out.number(target.index.value_or(0));
    out.bytes(target.key ? bytes_of(*target.key) : ByteView{});
    const Location& location = locations_[i++];
    for (const u64 number : {location.block, location.offset, location.bytes}) out.number(number);
  }
  for (const u64 block : wanted_) out.number(block);
  for (u64 q = 0; q < queries(); ++q) out.bytes(secrets_.at(q).reveal());

  Secret saved = out.join(sizeof(Digest));
  const ByteSpan all = saved.reveal();
  std::ranges::copy(seal(all.first(all.size() - sizeof(Digest))), all.last(sizeof(Digest)).begin());
  return saved;
}

Lookups::Lookups(const Scheme& scheme, const Shape& shape, ByteView saved,
                 const std::string& shown_as)
    : scheme_(scheme), shape_(shape) {
  const ByteView state = saved.first(saved.size() - std::min(saved.size(), sizeof(Digest)));
  StateReader in(state, shown_as);
  in.require(std::ranges::equal(seal(state), saved.subspan(state.size())));
  in.require(in.number() == kSavedVersion);
  for (u64 left = in.number(); left > 0; --left) {
    const u64 has = in.number();
    const u64 index = in.number();
    const std::string_view key = text_of(in.bytes());
    Target& target = targets_.emplace_back();
    if ((has & kHasIndex) != 0) target.index = index;
    if ((has & kHasKey) != 0) target.key = key;
    locations_.push_back({in.number(), in.number(), in.number()});
    in.require(lies_in_a_block(shape, locations_.back()));
  }
  in.require(!targets_.empty());
  while (wanted_.size() < blocks_of_lookup(targets_.size()).begin) {
    in.require(wanted_.emplace_back(in.number()) < shape.blocks);
  }
  while (secrets_.size() < queries()) {
    const ByteView secret = in.bytes();
    std::ranges::copy(secret, secrets_.emplace_back(secret.size()).reveal().begin());
  }
  fetched_.resize(targets_.size());
}

}  // namespace octopir
