#include "pack/containers.hpp"

#include <array>

namespace octopir {

const Container* container_of(std::string_view head) {
  using namespace std::string_view_literals;
  using enum Container::Kind;
  constexpr auto kUnzstd = "use `zstd -dc FILE | octopir pack - -o DB.h5`";
  constexpr auto kUntar =
      "unpack it and pack the directory, or use `tar -xOf FILE MEMBER | octopir pack - -o DB.h5`";
  // Each is long or strange enough that no text starts so.
  static constexpr auto kContainers = std::to_array<Container>({
      {gzip, "\x1F\x8B\x08", "gzip data", "use `gzip -dc FILE | octopir pack - -o DB.h5`"},
      {other_compression, "\xFD\x37zXZ", "xz data", "use `xz -dc FILE | octopir pack - -o DB.h5`"},
      {other_compression, "\x28\xB5\x2F\xFD", "zstd data", kUnzstd},
      {other_compression, "P*M\x18", "zstd data", kUnzstd},  // as pzstd starts it
      {other_compression, "1AY&SY", "bzip2 data", "use `bzip2 -dc FILE | octopir pack - -o DB.h5`",
       4},
      {other_compression, "\x17rE8P\x90", "bzip2 data", "it is empty", 4},
      {npy, "\x93NUMPY", "a NumPy array", "give --format npy to pack its rows"},
      {foreign, "\x89HDF\r\n\x1A\n", "an HDF5 file", "give --dataset PATH to pack that one's rows"},
      {foreign, "PK\x03\x04", "a zip archive or a spreadsheet",
       "use `unzip -p FILE MEMBER | octopir pack - -o DB.h5`, or for a spreadsheet save it as CSV "
       "or use `in2csv FILE | octopir pack - --format csv -o DB.h5`"},
      {foreign, "\xD0\xCF\x11\xE0\xA1\xB1", "a spreadsheet or another Office file",
       "save it as CSV, or use `in2csv FILE | octopir pack - --format csv -o DB.h5`"},
      {foreign, "SQLite format 3\0"sv, "an SQLite database",
       "use `sqlite3 -csv -header FILE 'select * from TABLE' | octopir pack - --format csv -o "
       "DB.h5`"},
      {foreign, "PAR1\x15", "a Parquet file",
       "use `duckdb -csv -c \"from read_parquet('FILE')\" | octopir pack - --format csv -o DB.h5`"},
      {foreign, "ARROW1\0\0"sv, "an Arrow file",
       "use `python3 -c \"import pandas; print(pandas.read_feather('FILE').to_csv(index=False))\" "
       "| "
       "octopir pack - --format csv -o DB.h5`"},
      {foreign, "Obj\x01", "an Avro file",
       "use `fastavro FILE | octopir pack - --format jsonl -o DB.h5`"},
      {foreign, "ustar\0"sv, "a tar archive", kUntar, 257},
      {foreign, "ustar  \0"sv, "a tar archive", kUntar, 257},
      {foreign, "7z\xBC\xAF\x27\x1C", "a 7z archive",
       "use `7z x -so FILE | octopir pack - -o DB.h5`"},
      {foreign, "Rar!\x1A\x07", "a RAR archive",
       "use `bsdtar -xOf FILE | octopir pack - -o DB.h5`"},
      {foreign, "\x04\x22\x4D\x18", "lz4 data", "use `lz4 -dc FILE | octopir pack - -o DB.h5`"},
  });
  for (const Container& container : kContainers) {
    const u64 at = std::min<u64>(container.signature_at, head.size());
    if (head.substr(at).starts_with(container.signature)) return &container;
  }
  return nullptr;
}

void refuse_container(Input& input) {
  if (const Container* container = container_of(input.head())) {
    fail(Status::bad_input, "{} holds {}, not text; {}", input.name(), container->name,
         container->remedy);
  }
}

}  // namespace octopir
