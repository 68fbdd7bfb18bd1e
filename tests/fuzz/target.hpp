// A fuzz target: some of the product, and what must hold of it on any bytes.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/file.hpp"

namespace octopir::fuzz {

/// An input, read from the front. Past its end there are zeros.
class Draw {
 public:
  explicit Draw(ByteView input) : left_(input) {}

  bool empty() const { return left_.empty(); }
  ByteView take(u64 most);
  ByteView rest() { return take(left_.size()); }
  u8 byte() { return empty() ? 0 : take(1)[0]; }
  bool flag() { return byte() % 2 != 0; }

  /// A byte that gives the length, then the text.
  std::string text() { return std::string(text_of(take(byte()))); }

  /// A byte that gives the length, then the number: so small ones are as likely as large ones.
  u64 number();

  template <class List>
  const auto& one_of(const List& list) {
    return list[byte() % std::size(list)];
  }

  /// Takes all the rest as changes to `bytes`, so that a short input can damage a long message.
  Bytes edited(Bytes bytes, bool may_resize);

 private:
  ByteView left_;
};

/// For seeds: an edit that fills no bytes, which any small mutation turns into a real one.
inline constexpr std::array<u8, 8> kIdleEdit{2, 2, 40, 0, 0, 1, 0, 0xFF};

struct Target {
  std::string name;

  /// Either returns, or refuses the input with an Error. Anything else is a finding.
  void (*run)(Draw& input);

  /// Inputs that it accepts, for a fuzzer to start from.
  std::vector<Bytes> (*seeds)();

  bool accepts(ByteView input) const;
};

const std::vector<Target>& targets();

/// Makes a finding of `claim`, unless it holds.
void require(bool holds, std::string_view claim);

/// The environment is never to blame, so that status is a finding and not a refusal.
template <class Step>
bool is_refused(Step step) {
  try {
    step();
    return false;
  } catch (const Error& error) {
    if (error.status() == Status::environment) throw;
    return true;
  }
}

/// Runs `step`, which may fail with the status `allowed` alone.
template <class Step>
void refusing_only_as(Status allowed, Step step) {
  try {
    step();
  } catch (const Error& error) {
    require(error.status() == allowed, fmt::format("the status suits '{}'", error.what()));
    throw;
  }
}

/// Runs `step`, which may not fail.
template <class Step>
void never_refusing(Step step) {
  refusing_only_as(Status::done, step);
}

Bytes joined(std::initializer_list<ByteView> parts);

// One for each file in targets/.
std::vector<Target> text_targets();
std::vector<Target> table_targets();
std::vector<Target> database_targets();
std::vector<Target> scheme_targets();
std::vector<Target> message_targets();
std::vector<Target> paged_targets();
std::vector<Target> http_targets();
std::vector<Target> results_targets();

}  // namespace octopir::fuzz
