#include "protocol/envelope.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace octopir {
namespace {

constexpr std::string_view kMagic = "octopir";

struct MessageHeader {
  std::array<char, kMagic.size()> magic{};
  Kind kind{};
  u64 version = 0;
  u64 bytes = 0;  ///< of the whole message
  Digest database{};
  Digest fingerprint{};
};
static_assert(sizeof(MessageHeader) == kHeaderBytes);

MessageHeader header_in(ByteView start, Kind kind, const std::string& origin) {
  const auto refuse = [&](std::string_view why) { refuse_message(kind, origin, why); };
  if (!text_of(start).starts_with(kMagic)) {
    refuse(fmt::format("{} octopir message; expected {}",
                       start.empty() ? "empty, not an" : "not an", name_of(kind)));
  }
  if (start.size() < kHeaderBytes) refuse("truncated in its header; copy or make it again");
  MessageHeader header;
  std::memcpy(&header, start.data(), sizeof header);
  if (header.kind != kind) {
    refuse(fmt::format("this is {}; expected {}", name_of(header.kind), name_of(kind)));
  }
  if (header.version == 0 || header.version > kNewestMessageVersion) {
    refuse(fmt::format("message version {}, but this octopir reads 1 to {}; use a newer one",
                       header.version, kNewestMessageVersion));
  }
  if (header.bytes < kEnvelopeBytes) refuse("its length is damaged; copy or make it again");
  return header;
}

/// Hands `put` the fields' bytes, piece by piece.
template <class Put>
void spell(const std::vector<MessageField>& fields, Put put) {
  const auto put_sized = [&](ByteView bytes) {
    put(bytes_of(u64{bytes.size()}));
    put(bytes);
  };
  for (const MessageField& field : fields) {
    if (const auto* number = std::get_if<u64>(&field)) put(bytes_of(*number));
    if (const auto* bytes = std::get_if<ByteView>(&field)) put(*bytes);
    if (const auto* sized = std::get_if<Sized>(&field)) put_sized(sized->bytes);
    if (const auto* tagged = std::get_if<Tagged>(&field)) {
      put(bytes_of(tagged->tag));
      put_sized(tagged->bytes);
    }
  }
}

}  // namespace

std::string_view name_of(Kind kind) {
  switch (kind) {
    case Kind::terms:
      return "a server's terms (a PUBLIC file)";
    case Kind::offer:
      return "an offer";
    case Kind::signature:
      return "a signature";
    case Kind::directory:
      return "a directory";
    case Kind::hint:
      return "a hint";
    case Kind::query:
      return "a query";
    case Kind::reply:
      return "a reply";
    case Kind::secret:
      return "a secret";
    case Kind::memory:
      return "a client's memory";
  }
  return "another kind of file";
}

void refuse_message(Kind kind, const std::string& origin, std::string_view why) {
  fail(kind == Kind::reply ? Status::bad_reply : Status::bad_input, "{}: {}", origin, why);
}

void refuse_length(Kind kind, const std::string& origin, u64 actual, u64 stated) {
  refuse_message(
      kind, origin,
      fmt::format("{}: {} of {}; copy or make it again", actual < stated ? "truncated" : "too long",
                  with_commas(actual), counted(stated, "byte")));
}

Bytes seal(Kind kind, const Subject& subject, const std::vector<MessageField>& fields) {
  MessageHeader header{.kind = kind,
                       .version = subject.message_version,
                       .bytes = kEnvelopeBytes,
                       .database = subject.database,
                       .fingerprint = subject.fingerprint};
  std::ranges::copy(kMagic, header.magic.begin());
  spell(fields, [&](ByteView piece) { header.bytes += piece.size(); });

  Bytes message;
  message.reserve(header.bytes);
  append(message, {reinterpret_cast<const u8*>(&header), sizeof header});
  spell(fields, [&](ByteView piece) { append(message, piece); });
  append(message, sha256(message));
  return message;
}

Digest seal_of(ByteView message) {
  Digest digest{};
  if (message.size() < digest.size()) return digest;
  std::ranges::copy(message.last(digest.size()), digest.begin());
  return digest;
}

u64 stated_length(ByteView start, Kind kind, const std::string& origin) {
  return header_in(start, kind, origin).bytes;
}

Subject subject_of(ByteView start, Kind kind, const std::string& origin) {
  const MessageHeader header = header_in(start, kind, origin);
  return {header.database, header.fingerprint, header.version};
}

Opened::Opened(ByteView message, Kind kind, std::string origin)
    : kind_(kind), origin_(std::move(origin)) {
  const MessageHeader header = header_in(message, kind, origin_);
  if (message.size() != header.bytes) refuse_length(kind, origin_, message.size(), header.bytes);
  const ByteView sealed = message.first(message.size() - sizeof(Digest));
  if (sha256(sealed) != seal_of(message)) {
    refuse("damaged: it does not match its SHA-256; copy or make it again");
  }
  subject_ = subject_of(message, kind, origin_);
  unread_ = sealed.subspan(kHeaderBytes);
}

void Opened::require(const Subject& expected) const {
  if (subject_.database != expected.database) {
    refuse(
        fmt::format("made for another database (digest {}, not {}); start again from the current "
                    "PUBLIC file or URL",
                    abbreviated(subject_.database), abbreviated(expected.database)));
  }
  if (subject_.fingerprint != expected.fingerprint) {
    refuse(
        fmt::format("made for another scheme or other parameters (fingerprint {}, not {}); use "
                    "the same ones, and one release of octopir, on both sides",
                    abbreviated(subject_.fingerprint), abbreviated(expected.fingerprint)));
  }
  if (subject_.message_version != expected.message_version) {
    refuse(fmt::format("message version {}, but this database takes version {}; make it again",
                       subject_.message_version, expected.message_version));
  }
}

ByteView Opened::bytes(u64 size) {
  if (size > unread_.size()) refuse("malformed: a field runs past the end");
  const ByteView field = unread_.first(size);
  unread_ = unread_.subspan(size);
  return field;
}

u64 Opened::number() {
  u64 value = 0;
  std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
  return value;
}

Digest Opened::digest() { return seal_of(bytes(sizeof(Digest))); }

std::map<u64, ByteView> Opened::finish() {
  std::map<u64, ByteView> fields;
  while (!unread_.empty()) {
    if (subject_.message_version == 1) refuse("malformed: there are bytes after its last field");
    const u64 tag = number();
    if (fields.lower_bound(tag) != fields.end()) refuse("malformed: its tags do not rise");
    fields[tag] = sized();
  }
  return fields;
}

void Opened::refuse(std::string_view why) const { refuse_message(kind_, origin_, why); }

std::string abbreviated(const Digest& digest) { return hex(ByteView(digest).first(6)); }

std::optional<Digest> digest_in(std::string_view digits) {
  Digest digest{};
  if (digits.size() != 2 * digest.size()) return std::nullopt;
  for (const char* pair = digits.data(); u8 & byte : digest) {
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return std::nullopt;
    pair += 2;
  }
  return digest;
}

}  // namespace octopir
