// What the program says: results on standard output, and all else on standard error.
#pragma once

#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/stopwatch.hpp"

namespace octopir {

/// Silences this process. Every rank but the first does so, and a job says each thing once.
void mute_log();

/// From now on, notes start with the time, in UTC, and warnings end with it.
void stamp_log();

/// Each prints one line, with control characters escaped.
void note(std::string_view message);
void warn(std::string_view message);

/// Prints an error, even from a muted process, and returns its status.
Status report(const Error& error);

/// Writes to standard output. A failure to do so is an error.
void print(std::string_view text);

/// Reports how many bytes of a long job are done: in place on a terminal, and otherwise as a line
/// every few seconds. A job that ends within a second prints nothing.
class Progress {
 public:
  /// `total_bytes` is 0 when it is not known.
  Progress(std::string activity, u64 total_bytes);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(u64 bytes);

 private:
  std::string activity_;
  u64 total_bytes_;
  u64 done_bytes_ = 0;
  u64 looked_at_bytes_ = 0;
  Stopwatch clock_;
  double next_seconds_ = 1;
  bool line_open_ = false;
};

}  // namespace octopir
