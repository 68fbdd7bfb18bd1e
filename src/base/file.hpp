// Files: checked reads and writes, and outputs that appear whole or not at all.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "base/bytes.hpp"

namespace octopir {

namespace fs = std::filesystem;

/// An open file. Failures name it. Threads may share one for read_at and write_at.
class File {
 public:
  static File for_reading(const fs::path& path);

  /// Opens an existing file to read and write. Messages call it `shown_as`.
  static File for_update(const fs::path& path, const fs::path& shown_as);

  /// Opens what is_stream(), as a shell's `>` would: a pipe waits for its reader.
  static File for_streaming(const fs::path& path);

  static File standard_input();
  static File standard_output();

  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_; }
  u64 size() const;

  /// Reads on from the last read until `out` is full or the file ends. Returns the count.
  u64 read(ByteSpan out);

  /// Fills `out`. A file that ends sooner is bad input.
  void read_at(u64 offset, ByteSpan out) const;

  void write(ByteView bytes);
  void write_at(u64 offset, ByteView bytes) const;

 private:
  friend class TemporaryFile;
  File(int descriptor, std::string name, const char* otherwise = "cannot open");
  int descriptor_;
  std::string name_;
};

/// The descriptors that the process was started with, which alone an output may name. They are
/// listed at the first call, which must come before MPI opens any.
const std::set<int>& inherited_descriptors();

/// Whether `path` can be written to but not replaced: a pipe, a socket, a device, or a link to an
/// open descriptor, as /dev/stdout is.
bool is_stream(const fs::path& path);

/// `path` with its links followed, even to a file that does not exist yet, but not into a
/// descriptor.
fs::path link_target(const fs::path& path);

/// A new, empty file beside `target`, under a hidden name. It is removed unless it is committed.
/// If the process is killed first, the next one to make such a file in that directory removes it.
class TemporaryFile {
 public:
  explicit TemporaryFile(const fs::path& target);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const fs::path& path() const { return path_; }
  File open() const { return File::for_update(path_, shown_as_); }

  /// Flushes the file to disk and gives it the target's name, replacing any file of that name.
  void commit();

 private:
  fs::path shown_as_;
  fs::path target_;
  fs::path path_;
};

/// While one exists, a commit that replaces `target` keeps the old file as "#name.1#", or under the
/// next free number, and warns with `why`.
class Backup {
 public:
  Backup(const fs::path& target, const std::string& why);
  Backup(const Backup&) = delete;
  Backup& operator=(const Backup&) = delete;
  ~Backup();

 private:
  fs::path target_;
};

/// For a process that is about to end at once. Safe in a signal handler.
void remove_temporary_files();

/// Replaces `path` with `bytes` in one step. A stream is written to instead.
void write_file(const fs::path& path, ByteView bytes);

/// Refuses now a path that write_file could not write later, or that a shell would not.
void check_writable(const fs::path& path);

/// Refuses an output that is `input` itself, under any name, or lies inside it.
void refuse_overwriting(const fs::path& input, const fs::path& output);

}  // namespace octopir
