#include "protocol/envelope.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace octopir {
namespace {

constexpr std::string_view kMagic = "octopir";

struct MessageHeader {
  std::array<char, kMagic.size()> magic{};
  Kind kind{};
  u64 version = 0;
  u64 bytes = 0;  ///< of the whole message
  Subject subject;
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
  if (header.version != kMessageVersion) {
    refuse(
        fmt::format("message version {}, but this octopir reads {}; use one release on both sides",
                    header.version, kMessageVersion));
  }
  if (header.bytes < kEnvelopeBytes) refuse("its length is damaged; copy or make it again");
  return header;
}

ByteView bytes_in(const MessageField& field) {
  if (const auto* number = std::get_if<u64>(&field)) return bytes_of(*number);
  if (const auto* sized = std::get_if<Sized>(&field)) return sized->bytes;
  return std::get<ByteView>(field);
}

}  // namespace

std::string_view name_of(Kind kind) {
  switch (kind) {
    case Kind::terms:
      return "a server's terms (a PUBLIC file)";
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
  MessageHeader header{.kind = kind, .version = kMessageVersion, .bytes = kEnvelopeBytes};
  header.subject = subject;
  std::ranges::copy(kMagic, header.magic.begin());
  for (const MessageField& field : fields) {
    header.bytes += bytes_in(field).size() + (std::holds_alternative<Sized>(field) ? 8 : 0);
  }

  Bytes message;
  message.reserve(header.bytes);
  append(message, {reinterpret_cast<const u8*>(&header), sizeof header});
  for (const MessageField& field : fields) {
    if (std::holds_alternative<Sized>(field)) append(message, bytes_of(bytes_in(field).size()));
    append(message, bytes_in(field));
  }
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

Opened::Opened(ByteView message, Kind kind, std::string origin)
    : kind_(kind), origin_(std::move(origin)) {
  const MessageHeader header = header_in(message, kind, origin_);
  if (message.size() != header.bytes) refuse_length(kind, origin_, message.size(), header.bytes);
  const ByteView sealed = message.first(message.size() - sizeof(Digest));
  if (sha256(sealed) != seal_of(message)) {
    refuse("damaged: it does not match its SHA-256; copy or make it again");
  }
  subject_ = header.subject;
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

void Opened::finish() const {
  if (!unread_.empty()) refuse("malformed: there are bytes after its last field");
}

void Opened::refuse(std::string_view why) const { refuse_message(kind_, origin_, why); }

std::string abbreviated(const Digest& digest) { return hex(ByteView(digest).first(6)); }

}  // namespace octopir
