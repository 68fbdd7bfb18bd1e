// The room that a paged file has for its publisher's signature, which the digest does not cover.
#pragma once

#include "store/database_file.hpp"

namespace octopir {

/// Writes a copy of the database with this signature in place of any other. `output` appears whole
/// or not at all, and may be the database itself.
void store_signature(const DatabaseFile& database, ByteView signature, const fs::path& output);

/// The room's content: a length of four bytes, the signature, and zeros.
Bytes read_signature_room(const File& file, const FileMap& map);
void write_signature_room(const File& file, const FileMap& map, ByteView signature);

}  // namespace octopir
