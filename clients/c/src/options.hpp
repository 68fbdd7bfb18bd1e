// Options, as the strings "NAME=VALUE".
#pragma once

#include <map>

#include "client/wishes.hpp"

namespace octopir::c {

/// Each option is taken out by whoever understands it.
class Options {
 public:
  explicit Options(const char* const* list);

  /// Refuses one that is given twice.
  std::optional<std::string> take(const std::string& name);

  std::vector<std::string> take_each(const std::string& name);

  /// As a value of a deck, in settings of its own.
  Settings take_typed(const std::string& name);

  /// From all that are left, which must be the session's.
  Wishes wishes() &&;

 private:
  void move_into(Settings& settings, const std::string& name);

  std::map<std::string, std::vector<std::string>> left_;
};

}  // namespace octopir::c
