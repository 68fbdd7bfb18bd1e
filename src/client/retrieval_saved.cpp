// A retrieval between making queries and decoding replies, as bytes. docs/formats/database.md
// specifies them.
#include <algorithm>
#include <deque>

#include "client/retrieval.hpp"

namespace octopir {
namespace {

constexpr u64 kHasIndex = 1;
constexpr u64 kHasKey = 2;
constexpr u64 kHasMaxBytes = 4;
constexpr u64 kHasLine = 8;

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

  Secret secret() {
    const ByteView held = bytes();
    Secret copy(held.size());
    std::ranges::copy(held, copy.reveal().begin());
    return copy;
  }

  ByteView take(u64 count) {
    require(count <= left_.size());
    return std::exchange(left_, left_.subspan(count)).first(count);
  }

 private:
  ByteView left_;
  const std::string& shown_as_;
};

// A changed secret would decode to wrong bytes, and the fixed layout has no checksum to tell.
Digest seal_of_state(const Scheme& scheme, const Shape& shape, ByteView state) {
  const std::string context = fmt::format("{} {} {} {}\n", scheme.profile.name,
                                          layout_of(shape).name(), shape.blocks, shape.block_bytes);
  return Sha256().add(bytes_of(context)).add(state).finish();
}

StateReader open_state(const Scheme& scheme, const Shape& shape, ByteView saved, u64 version,
                       const std::string& shown_as) {
  const ByteView state = saved.first(saved.size() - std::min(saved.size(), sizeof(Digest)));
  StateReader in(state, shown_as);
  in.require(std::ranges::equal(seal_of_state(scheme, shape, state), saved.subspan(state.size())));
  in.require(in.number() == version);
  return in;
}

void write_target(StateWriter& out, const Target& target, bool with_max_bytes) {
  const bool limited = with_max_bytes && target.max_bytes;
  out.number((target.index ? kHasIndex : 0) + (target.key ? kHasKey : 0) +
             (limited ? kHasMaxBytes : 0) + (target.line > 0 ? kHasLine : 0));
  out.number(target.index.value_or(0));
  out.bytes(target.key ? bytes_of(*target.key) : ByteView{});
  if (limited) out.number(*target.max_bytes);
  if (target.line > 0) out.number(target.line);
}

Target read_target(StateReader& in) {
  // The secret does not say how its target was given, so no message may show it.
  Target target{.confidential = true};
  const u64 has = in.number();
  const u64 index = in.number();
  const std::string_view key = text_of(in.bytes());
  if ((has & kHasIndex) != 0) target.index = index;
  if ((has & kHasKey) != 0) target.key = key;
  if ((has & kHasMaxBytes) != 0) target.max_bytes = in.number();
  if ((has & kHasLine) != 0) target.line = in.number();
  return target;
}

}  // namespace

// Version 2 leaves out the addresses, which follow from the directory that is saved beside it.
Secret Retrieval::save() const {
  const bool with_addresses =
      directory_ == nullptr && addresses_.size() == 1 && addresses_.front().target.line == 0;
  StateWriter out;
  out.number(with_addresses ? 1 : 2);
  out.number(addresses_.size());
  for (const auto& [target, location, blocks] : addresses_) {
    write_target(out, target, !with_addresses);
    if (!with_addresses) continue;
    for (const u64 number : {location.block, location.offset, location.bytes}) out.number(number);
  }
  if (with_addresses) {
    for (const u64 block : wanted_) out.number(block);
  }
  for (u64 q = 0; q < queries(); ++q) out.bytes(secrets_.at(q).reveal());

  Secret saved = out.join(sizeof(Digest));
  const ByteSpan all = saved.reveal();
  std::ranges::copy(seal_of_state(*scheme_, shape_, all.first(all.size() - sizeof(Digest))),
                    all.last(sizeof(Digest)).begin());
  return saved;
}

bool Retrieval::needs_directory(ByteView saved) { return !saved.empty() && saved.front() != 1; }

Retrieval Retrieval::restored(const Terms& terms, const Directory& directory, ByteView saved,
                              const std::string& shown_as) {
  StateReader in = open_state(terms.scheme, directory.shape(), saved, 2, shown_as);
  std::vector<Target> targets;
  for (u64 left = in.number(); left > 0; --left) {
    const Target& target = targets.emplace_back(read_target(in));
    in.require(target.max_bytes == targets.front().max_bytes);
  }
  in.require(!targets.empty());
  const Batching batching = batching_of(terms, targets.size(), targets.front().max_bytes);
  std::vector<Secret> secrets;
  while (secrets.size() < batching.queries) secrets.push_back(in.secret());

  Retrieval retrieval(terms.scheme, directory, targets);
  retrieval.gather(batching);
  retrieval.secrets_ = std::move(secrets);
  return retrieval;
}

Retrieval::Retrieval(const Scheme& scheme, const Shape& shape, ByteView saved,
                     const std::string& shown_as)
    : scheme_(&scheme), shape_(shape), each_(layout_of(shape).blocks_per_lookup()) {
  StateReader in = open_state(scheme, shape, saved, 1, shown_as);
  in.require(!layout_of(shape).proves_blocks());
  in.require(in.number() == 1);  // lookup, which is all that a secret message has room for
  Address address{read_target(in), {in.number(), in.number(), in.number()}};
  in.require(layout_of(shape).holds(shape, address.location));
  while (address.blocks.size() < each_) {
    in.require(address.blocks.emplace_back(in.number()) < shape.blocks);
  }
  add(std::move(address));
  while (secrets_.size() < queries()) secrets_.push_back(in.secret());
}

}  // namespace octopir
