#include "config/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <string>

namespace octopir {
namespace {

constexpr std::array<std::pair<std::string_view, u64>, 11> kUnits{{{"B", 1},
                                                                   {"KiB", kKiB},
                                                                   {"MiB", kMiB},
                                                                   {"GiB", kGiB},
                                                                   {"TiB", kKiB* kGiB},
                                                                   {"PiB", kMiB* kGiB},
                                                                   {"kB", 1'000},
                                                                   {"MB", 1'000'000},
                                                                   {"GB", 1'000'000'000},
                                                                   {"TB", 1'000'000'000'000},
                                                                   {"PB", 1'000'000'000'000'000}}};

template <class Number>
bool read_digits(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size();
}

/// A decimal number times `unit`, in integers: a double would make 8.2 MB one byte short.
std::optional<u64> scaled(std::string_view text, u64 unit) {
  constexpr u64 kLargest = std::numeric_limits<u64>::max();
  u8 exponent = 0;
  if (const std::size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
    const std::string_view power = text.substr(e + 1);
    if (!read_digits(power.substr(power.starts_with('+') ? 1 : 0), exponent)) return std::nullopt;
    text = text.substr(0, e);
  }
  std::string digits(text);
  int tens = exponent;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    tens -= static_cast<int>(digits.erase(point, 1).size() - point);
  }
  u64 mantissa = 0;
  if (!read_digits(digits, mantissa)) return std::nullopt;

  __uint128_t value = static_cast<__uint128_t>(mantissa) * unit;
  for (; tens > 0 && value <= kLargest; --tens) value *= 10;
  for (; tens < 0; ++tens) {
    if (unit == 1 && value % 10 != 0) return std::nullopt;
    value /= 10;
  }
  if (value > kLargest) return std::nullopt;
  return static_cast<u64>(value);
}

}  // namespace

std::optional<u64> parse_count(std::string_view text) { return scaled(text, 1); }

std::optional<u64> parse_size(std::string_view text) {
  const std::size_t end = text.find_first_not_of("0123456789.eE+");
  if (end == std::string_view::npos) return parse_count(text);
  const std::string_view unit = text.substr(text[end] == ' ' ? end + 1 : end);
  for (const auto& [name, bytes] : kUnits) {
    if (unit == name) return scaled(text.substr(0, end), bytes);
  }
  return std::nullopt;
}

}  // namespace octopir
