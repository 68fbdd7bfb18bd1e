#include "layout/layout.hpp"

#include "base/secret.hpp"
#include "base/text.hpp"
#include "layout/fixed.hpp"
#include "layout/key_form.hpp"
#include "layout/keyed.hpp"
#include "layout/packed.hpp"
#include "layout/paged.hpp"

namespace octopir {

std::string Target::name() const {
  if (line > 0) return fmt::format("the {} on line {}", key ? "key" : "index", line);
  if (confidential) return key ? "the key" : "the record";
  return key ? fmt::format("key '{}'", printable(*key))
             : fmt::format("record {}", index.value_or(0));
}

RecordTooLong::RecordTooLong(const Target& target, u64 record_bytes, u64 allowed_bytes)
    : Error(Status::bad_input,
            fmt::format("{} has {}, and this lookup takes at most {}; asking again with a larger "
                        "--max-bytes would tell the servers that the record exists and is longer "
                        "than that, so choose one size for all lookups beforehand",
                        target.name(), counted(record_bytes, "byte"), with_commas(allowed_bytes))),
      bytes(record_bytes) {}

std::vector<Target> Layout::draw(const Shape& shape, u64 count, const ReadBlock& /*read*/) const {
  std::vector<Target> targets(count);
  for (Target& target : targets) target.index = random_below(shape.records);
  return targets;
}

std::span<const Layout* const> layouts() {
  static const std::array all{&fixed::layout(), &packed::layout(), &keyed::layout(),
                              &paged::layout()};
  return all;
}

u64 blocks_for(const Shape& shape, std::optional<u64> max_bytes) {
  if (shape.part_bytes == 0) return layout_of(shape).blocks_per_lookup();
  const u64 bytes = std::min(max_bytes.value_or(0), shape.record_bytes);
  return std::max<u64>(1, ceil_div(bytes, shape.part_bytes));
}

std::optional<std::string> objection_to(const Target& target, const Header& header) {
  const Shape& shape = header.shape;
  if (target.key) {
    if (!header.has_keys() && target.line > 0) {
      return fmt::format(
          "this database has no keys, and line {} is not an index; give a number from 0 on each "
          "line",
          target.line);
    }
    if (!header.has_keys()) return "this database has no keys; ask for a record by its index";
    if (std::string form; paged::put_key_form(shape.key_rule, *target.key, form))
      return std::nullopt;
    return fmt::format(
        "{} is not hexadecimal, as this database's keys are; give only digits, the letters a to f, "
        "':' and '-'",
        target.name());
  }
  if (!layout_of(shape).has_indices(header)) {
    return "this database has keys in place of indices; ask for a key";
  }
  const u64 index = target.index.value_or(0);
  if (index < shape.records) return std::nullopt;
  return fmt::format("{} is out of range; the database has {}, 0 to {}",
                     target.line > 0       ? target.name()
                     : target.confidential ? "the index"
                                           : fmt::format("index {}", index),
                     counted(shape.records, "record"), shape.records - 1);
}

}  // namespace octopir
