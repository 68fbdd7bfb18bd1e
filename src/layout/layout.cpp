#include "layout/layout.hpp"

#include "base/secret.hpp"
#include "base/text.hpp"
#include "layout/fixed.hpp"
#include "layout/keyed.hpp"
#include "layout/packed.hpp"

namespace octopir {

std::string Target::name() const {
  if (confidential) return key ? "the key" : "the record";
  return key ? fmt::format("key '{}'", printable(*key))
             : fmt::format("record {}", index.value_or(0));
}

std::vector<Target> Layout::draw(const Shape& shape, u64 count, const ReadBlock& /*read*/) const {
  std::vector<Target> targets(count);
  for (Target& target : targets) target.index = random_below(shape.records);
  return targets;
}

std::span<const Layout* const> layouts() {
  static const std::array all{&fixed::layout(), &packed::layout(), &keyed::layout()};
  return all;
}

std::optional<std::string> objection_to(const Target& target, const Header& header) {
  const Shape& shape = header.shape;
  if (target.key) {
    if (header.has_keys()) return std::nullopt;
    return "this database has no keys; ask for a record by its index";
  }
  if (!layout_of(shape).has_indices()) {
    return "this database has keys in place of indices; ask for a key";
  }
  const u64 index = target.index.value_or(0);
  if (index < shape.records) return std::nullopt;
  return fmt::format("{} is out of range; the database has {}, 0 to {}",
                     target.confidential ? "the index" : fmt::format("index {}", index),
                     counted(shape.records, "record"), shape.records - 1);
}

}  // namespace octopir
