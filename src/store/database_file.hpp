// A database that is read from its file.
#pragma once

#include "layout/directory_reader.hpp"
#include "store/stamp.hpp"

namespace octopir {

/// Opening checks the shape and the checksums against the digest. Whatever is read later is checked
/// against those checksums, so no damage passes for data.
class DatabaseFile final : public Database {
 public:
  explicit DatabaseFile(const fs::path& path);
  DatabaseFile(DatabaseFile&&) = delete;

  const Shape& shape() const override { return map_.header.shape; }
  Digest digest() const override { return digest_; }
  void load(u64 offset, ByteSpan out) const override;
  void reload(u64 offset, ByteSpan out) const override;
  Location locate(u64 index) const override { return directory_.locate(index); }
  bool has_keys() const override { return directory_.has_keys(); }
  std::optional<u64> find(std::string_view key) const override { return directory_.find(key); }
  Candidates candidates(std::string_view key) const override { return directory_.candidates(key); }

  const Header& header() const { return map_.header; }
  u64 file_bytes() const { return stamp_.bytes; }

  /// What a client needs beside the shape: offsets, lengths and names, or hash seeds.
  u64 directory_bytes() const { return octopir::directory_bytes(header()); }

  /// What the digest covers of each array.
  const std::vector<Digest>& hashes() const { return hashes_; }

  /// Copies bytes from within an array, and checks them.
  void read(ArrayIndex index, u64 offset, ByteSpan out) const;

  /// Reads every array, with all threads, and fails at the first damage.
  void check() const;

 private:
  void read_span(const Array& array, u64 span, ByteSpan out) const;

  File file_;
  Stamp stamp_;
  FileMap map_;
  std::vector<Digest> hashes_;
  Digest digest_{};
  DirectoryReader directory_;
};

}  // namespace octopir
