// A deck: TOML settings, overrides from the command line, and a sweep that makes cases of them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/file.hpp"
#include "config/settings.hpp"

namespace octopir {

inline constexpr u64 kMaxDeckBytes = kMiB;
inline constexpr u64 kMaxCases = 1000;

/// The text of a deck file, within the size limit.
std::string read_deck_text(const fs::path& path);

/// It knows TOML and sweeps, but not which keys there are or what they mean.
class Deck {
 public:
  /// `path` names the deck in messages, and anchors a relative `database.path`.
  Deck(std::string text, fs::path path);

  /// Adds a key as the deck's text would. "sweep.<key>" takes a list.
  void set(const std::string& key, Setting setting);

  /// Applies "KEY=VALUE". The value is TOML, or else bare text. It replaces a sweep over the same
  /// key, and the keys that it excludes: `query.indices` replaces `query.random`, for example.
  void override_with(std::string_view assignment);

  /// Refuses more than kMaxCases, or cases whose copies of long lists would fill the memory.
  u64 cases() const;

  /// The settings of case `k`. The last key of the sweep varies fastest. Swept keys that
  /// exclude each other take turns.
  Settings settings_of(u64 k) const;

  /// The swept keys with their values in case `k`, as TOML.
  std::vector<std::pair<std::string, std::string>> swept_in(u64 k) const;

  /// The same, as "key = value, key = value".
  std::string label_of(u64 k) const;

  /// The values of `scheme.name` that the deck sweeps, or swept until an override chose one.
  const std::vector<std::string>& swept_schemes() const { return swept_schemes_; }

  /// The deck as it runs: its own text, or with overrides, TOML that includes them.
  std::string as_toml() const;

 private:
  struct Swept {
    std::string key;
    Value::List values;
    std::string origin;
  };

  /// One factor of the sweep: a key's values, and then those of any swept keys that it excludes.
  using Axis = std::vector<Swept>;

  /// What each axis sets in case `k`.
  std::vector<std::pair<std::string, Setting>> choices_in(u64 k) const;

  void remove(const std::string& key);

  std::string text_;
  fs::path path_;
  Settings fixed_;
  std::vector<Axis> sweep_;
  std::vector<std::string> swept_schemes_;
  bool overridden_ = false;
};

}  // namespace octopir
