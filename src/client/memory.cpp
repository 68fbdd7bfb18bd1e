#include "client/memory.hpp"

#include <algorithm>

namespace octopir {
namespace {

constexpr Subject kNoSubject{.message_version = 2};

}  // namespace

u64 Memory::version_of(const Statement& statement) const {
  const auto found = versions_.find({statement.signer, statement.name});
  return found == versions_.end() ? 0 : found->second;
}

void Memory::note_version(const Statement& statement) {
  u64& highest = versions_[{statement.signer, statement.name}];
  highest = std::max(highest, statement.version);
}

std::optional<std::string> Memory::name_at(const PublicKey& signer, const std::string& url) const {
  const auto found = pins_.find({signer, url});
  return found == pins_.end() ? std::nullopt : std::optional(found->second.second);
}

void Memory::pin_name(const Statement& statement, const std::string& url) {
  Pin& pin = pins_[{statement.signer, url}];
  if (pin.second != statement.name) pin = {pin.first + 1, statement.name};
}

Bytes Memory::bytes() const {
  std::vector<MessageField> fields{u64{versions_.size()}};
  for (const auto& [key, version] : versions_) {
    fields.insert(fields.end(), {ByteView(key.first), Sized{bytes_of(key.second)}, version});
  }
  fields.emplace_back(u64{pins_.size()});
  for (const auto& [key, pin] : pins_) {
    fields.insert(fields.end(), {ByteView(key.first), Sized{bytes_of(key.second)}, pin.first,
                                 Sized{bytes_of(pin.second)}});
  }
  return seal(Kind::memory, kNoSubject, fields);
}

void Memory::add(ByteView bytes, const std::string& origin) try {
  if (bytes.empty()) return;
  Opened opened(bytes, Kind::memory, origin);
  const auto text = [&] { return std::string(text_of(opened.sized())); };
  for (u64 left = opened.number(); left > 0; --left) {
    u64& highest = versions_[Key{opened.digest(), text()}];
    highest = std::max(highest, opened.number());
  }
  for (u64 left = opened.number(); left > 0; --left) {
    Pin& pin = pins_[Key{opened.digest(), text()}];
    pin = std::max(pin, Pin{opened.number(), text()});
  }
  opened.finish();
} catch (const Error&) {
  fail(Status::bad_input,
       "{} is damaged, or from a newer octopir; without it, this client forgets the versions and "
       "names that it has seen. Restore it, or remove it",
       origin);
}

}  // namespace octopir
