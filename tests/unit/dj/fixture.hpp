// A Damgård–Jurik scheme on seeded data.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

#include "schemes/dj/dj.hpp"
#include "tests/support/local.hpp"
#include "tests/support/support.hpp"

namespace octopir::testing {

using test::seeded_bytes;
using Options = std::map<std::string, std::variant<std::int64_t, std::string>>;

/// With a modulus of 256 bits, unless the options give another.
inline Scheme make_dj(const SchemeType& type, Blocks blocks, Options options = {}) {
  options.emplace("modulus_bits", 256);
  Settings settings;
  for (const auto& option : options) {
    std::visit(
        [&](const auto& value) {
          settings.set("scheme." + option.first, {{value}, "test"});
        },
        option.second);
  }
  return type.make(blocks, settings);
}

inline u64 figure(const Figures& figures, const std::string& name) {
  return std::get<u64>(std::map(figures.begin(), figures.end()).at(name));
}

inline Bytes decode(const Scheme& scheme, u64 index, const Request& request, const Reply& reply) {
  const std::optional<Reply> replies[] = {reply};
  return scheme.client->decode({&index, 1}, request.secret, replies).blocks.at(0);
}

/// The status and message with which `action` fails, as "2: ...".
template <class Action>
std::string failure_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return fmt::format("{}: {}", static_cast<int>(error.status()), error.what());
  }
  return "no failure";
}

}  // namespace octopir::testing
