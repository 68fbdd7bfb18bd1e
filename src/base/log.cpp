#include "base/log.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <ctime>
#include <utility>

#include "base/file.hpp"
#include "base/text.hpp"

namespace octopir {
namespace {

bool muted = false;
bool stamped = false;

/// As in RFC 3339.
std::string time_stamp() {
  std::timespec now{};
  std::timespec_get(&now, TIME_UTC);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", gmtime_r(&now.tv_sec, &parts));
  return fmt::format("{}.{:03}Z", text.data(), now.tv_nsec / 1'000'000);
}

void write(const std::string& text) {
  if (!muted) std::fputs(text.c_str(), stderr);
}

constexpr const char* kEraseLine = "\r\x1b[K";

}  // namespace

void mute_log() { muted = true; }

void stamp_log() { stamped = true; }

void note(std::string_view message) {
  write((stamped ? time_stamp() + ' ' : "") + printable(message) + '\n');
}

// Scripts know a warning by its first words.
void warn(std::string_view message) {
  const std::string when = stamped ? fmt::format(" ({})", time_stamp()) : "";
  write(fmt::format("octopir: warning: {}{}\n", printable(message), when));
}

Status report(const Error& error) {
  std::fputs(fmt::format("octopir: error: {}\n", printable(error.what())).c_str(), stderr);
  return error.status();
}

void print(std::string_view text) { File::standard_output().write(bytes_of(text)); }

Progress::Progress(std::string activity, u64 total_bytes)
    : activity_(std::move(activity)), total_bytes_(total_bytes) {}

Progress::~Progress() {
  if (line_open_) std::fputs(kEraseLine, stderr);
}

void Progress::advance(u64 bytes) {
  done_bytes_ += bytes;
  if (muted || done_bytes_ - looked_at_bytes_ < 64 * kKiB) return;
  looked_at_bytes_ = done_bytes_;
  const double now = clock_.seconds();
  if (now < next_seconds_) return;

  std::string line = fmt::format("{}: {}", printable(activity_), human_bytes(done_bytes_));
  if (total_bytes_ > 0) line += " of " + human_bytes(total_bytes_);
  line_open_ = isatty(STDERR_FILENO) != 0;
  write(line_open_ ? kEraseLine + line : line + '\n');
  next_seconds_ = now + (line_open_ ? 0.2 : 5);
}

}  // namespace octopir
