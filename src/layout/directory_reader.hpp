// Finding records through a directory's arrays, wherever those are kept.
#pragma once

#include <functional>

#include "layout/format.hpp"

namespace octopir {

/// It trusts no value that it reads: an impossible one is bad input.
class DirectoryReader {
 public:
  /// Copies bytes from within an array.
  using Read = std::function<void(ArrayIndex array, u64 offset, ByteSpan out)>;

  /// `header` is valid. Messages call the directory `shown_as`.
  DirectoryReader(const Header& header, std::string shown_as, Read read);

  // As in Directory.
  Location locate(u64 index) const;
  bool has_keys() const { return header_.name_bytes > 0 || header_.keys > 0; }
  std::optional<u64> find(std::string_view key) const;
  Candidates candidates(std::string_view key) const;

  /// How many files have names: all records, or none.
  u64 names() const { return header_.name_bytes > 0 ? header_.shape.records : 0; }
  std::string name(u64 index, u64 most_bytes = kMaxNameBytes) const;

  /// Reads every entry. No later call can then fail for one record and not for another.
  void validate() const;

 private:
  u64 element(ArrayIndex array, u64 index) const;
  Range blocks_of_table(u64 table) const;
  [[noreturn]] void fail_damaged(std::string_view cause) const;

  Header header_;
  std::vector<Array> arrays_;
  std::string shown_as_;
  Read read_;
};

}  // namespace octopir
