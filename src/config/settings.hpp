// The values of a deck by dotted key, each with the place that it came from.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace octopir {

/// A TOML value. `Other` keeps, for a message, one that no key takes: a fraction or a date.
struct Value {
  struct Other {
    std::string text;
  };
  using List = std::vector<Value>;
  std::variant<bool, std::int64_t, std::string, List, Other> held;

  std::string as_toml() const;
};

struct Setting {
  Value value;
  std::string origin;  ///< "small.toml:12" or "--set"
};

/// Each reader gives nothing for a key that is not set. It refuses a value of the wrong type or
/// outside its range as bad input, naming the place, the key and what is allowed.
class Settings {
 public:
  using Map = std::map<std::string, Setting, std::less<>>;

  /// `source` stands in messages about a key that is not set.
  explicit Settings(std::string source = "settings") : source_(std::move(source)) {}

  void set(const std::string& key, Setting setting) { all_[key] = std::move(setting); }
  void erase(const std::string& key) { all_.erase(key); }
  bool has(std::string_view key) const { return all_.contains(key); }
  const Map& all() const { return all_; }

  std::optional<bool> flag(std::string_view key) const;
  std::optional<u64> integer(std::string_view key, u64 min, u64 max) const;
  std::optional<std::string> text(std::string_view key) const;
  std::optional<std::string> choice(std::string_view key,
                                    const std::vector<std::string>& allowed) const;

  /// A count of bytes: an integer, or text such as "512 MiB" or "2GB".
  std::optional<u64> byte_count(std::string_view key, u64 min, u64 max = ~u64{0}) const;

  std::optional<std::vector<u64>> integers(std::string_view key) const;
  std::optional<std::vector<std::string>> texts(std::string_view key) const;

  /// Fails as bad input with "<where `key` was set>: <message>".
  template <class... Args>
  [[noreturn]] void refuse(std::string_view key, fmt::format_string<Args...> format,
                           Args&&... args) const {
    fail(Status::bad_input, "{}: {}", origin_of(key),
         fmt::format(format, std::forward<Args>(args)...));
  }

  const std::string& origin_of(std::string_view key) const;

 private:
  /// The value as a T, or null if the key is not set. `expected` describes T to the user.
  template <class T>
  const T* typed(std::string_view key, std::string_view expected) const;

  template <class T>
  std::optional<std::vector<T>> list(std::string_view key, std::string_view expected) const;

  [[noreturn]] void refuse_value(std::string_view key, std::string_view expected) const;

  std::string source_;
  Map all_;
};

}  // namespace octopir
