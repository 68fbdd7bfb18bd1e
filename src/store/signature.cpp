#include "store/signature.hpp"

#include <stdexcept>

#include "store/container.hpp"
#include "store/copy.hpp"

namespace octopir {

void store_signature(const DatabaseFile& database, ByteView signature, const fs::path& output) {
  if (database.map().signature_at == 0) {
    fail(Status::bad_input,
         "{} has the layout '{}', which cannot be signed; pack it with --layout paged",
         database.origin(), layout_of(database.shape()).name());
  }
  database.claim(output);
  TemporaryFile temporary(output);
  const File copy = temporary.open();
  copy_between(database.file(), {0, database.file_bytes()}, copy, 0);
  write_signature_room(copy, database.map(), signature);
  database.require_current();
  temporary.commit();
}

Bytes read_signature_room(const File& file, const FileMap& map) {
  if (map.signature_at == 0) return {};
  Bytes room(kSignatureRoom);
  file.read_at(map.signature_at, room);
  u32 bytes = 0;
  std::memcpy(&bytes, room.data(), sizeof bytes);
  if (bytes > kMaxSignatureBytes) fail_damaged(file, "its signature has an impossible length");
  return copy_of(ByteView(room).subspan(sizeof bytes, bytes));
}

void write_signature_room(const File& file, const FileMap& map, ByteView signature) {
  if (signature.size() > kMaxSignatureBytes) throw std::logic_error("a signature is too long");
  Bytes room = copy_of(bytes_of(u64{signature.size()}).first(sizeof(u32)));
  append(room, signature);
  room.resize(kSignatureRoom);
  file.write_at(map.signature_at, room);
}

}  // namespace octopir
