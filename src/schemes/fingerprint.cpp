#include "schemes/fingerprint.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace octopir {

std::string parameters_text(const Profile& profile) {
  std::string text = fmt::format("scheme {}\n", profile.name);
  for (const auto& parameter : profile.parameters) {
    std::visit([&](const auto& value) { text += fmt::format("{} {}\n", parameter.first, value); },
               parameter.second);
  }
  return text;
}

Digest fingerprint(const Digest& database, const Profile& profile) {
  return sha256(bytes_of(fmt::format("octopir-fingerprint 1\ndatabase {}\n{}", hex(database),
                                     parameters_text(profile))));
}

}  // namespace octopir
