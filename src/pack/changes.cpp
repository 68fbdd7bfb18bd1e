#include "pack/changes.hpp"

#include <map>
#include <set>

#include "base/log.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "layout/columns.hpp"
#include "layout/key_form.hpp"
#include "pack/options.hpp"
#include "pack/paged_entries.hpp"
#include "pack/paged_input.hpp"
#include "pack/remarks.hpp"
#include "pack/stored_rows.hpp"
#include "pack/text_input.hpp"
#include "pack/values.hpp"

namespace octopir::paged {
namespace {

/// What becomes of one key's record.
struct Fate {
  std::optional<std::string> before;
  std::optional<std::string> after;
  bool is_put = false;
};

using Fates = std::map<std::string, Fate, std::less<>>;  ///< by the key's form

/// A day may bring no changes.
bool has_content(const std::optional<fs::path>& file) {
  std::error_code not_regular;
  return file && (*file == "-" || !fs::is_empty(*file, not_regular));
}

void read_deletes(const UpdateOptions& options, KeyRule rule, Fates& fates) {
  TextInput input({.input = options.remove.value(), .encoding = options.encoding}, false);
  std::string form;
  while (const std::optional<Line> line = input.next()) {
    if (line->text.empty()) continue;
    if (!put_key_form(rule, line->text, form) || (rule.hex && is_hash_and_count(line->text))) {
      fail(Status::bad_input, "line {} of {} is not a hexadecimal key ({}); give one key a line",
           line->number, input.name(), excerpt(line->text));
    }
    fates.try_emplace(form);
  }
}

PackOptions put_options(const Recipe& recipe, const UpdateOptions& given, KeyRule rule,
                        const std::vector<std::string>& columns) {
  PackOptions options = recipe.options;
  options.input = given.put.value();
  options.layout = "paged";
  options.ignore_case = rule.ignore_case;
  if (rule.hex) options.key_type = "hex";
  if (given.encoding) options.encoding = given.encoding;
  if (given.separator && options.format != "csv") {
    fail(Status::bad_input,
         "only rows of CSV are stored without their separator; leave --separator out");
  }
  if (given.separator) options.separator = given.separator;
  if (given.header_row || given.no_header) {
    options.header_row = given.header_row;
    options.header = !given.no_header;
    if (given.no_header) options.columns = columns;
  }
  // A lone row is a header only if it has the database's names.
  const bool checks_names = options.columns.empty() && !columns.empty();
  options.may_be_empty = options.format != "csv" || !has_header(options) || checks_names;
  return options;
}

Findings read_puts(const DatabaseFile& old, const Recipe& recipe, const UpdateOptions& given,
                   const fs::path& output, Fates& fates) {
  const std::vector<std::string> columns = column_names_in(old);
  const PackOptions options = put_options(recipe, given, old.shape().key_rule, columns);
  if (options.input != "-" && fs::exists(options.input) &&
      fs::is_directory(options.input) != (options.format == "files")) {
    fail(Status::bad_input, "{} was packed from the format '{}'; give --put {}", old.origin(),
         options.format.value_or(""), options.format == "files" ? "a directory" : "such a file");
  }
  InputRead read = read_input(options, choose_format(options), output, [&](const Entry& entry) {
    Fate& fate = fates[std::string(entry.key)];
    if (!std::exchange(fate.is_put, true)) fate.after.emplace();
    join_rows(*fate.after, entry.content, entry.key);
  });
  const bool is_blank = read.records == 0 && read.columns.empty();
  if (!is_blank && !columns.empty() && read.columns != columns) {
    fail(Status::bad_input,
         "{} has {}, and {} has {}; give it the same header, or give --no-header",
         options.input.string(),
         read.columns.empty() ? "no header" : "the columns " + listed_excerpts(read.columns),
         old.origin(), listed_excerpts(columns));
  }
  return std::move(read.findings);
}

std::optional<std::string> record_of(const Database& database, const std::string& key) {
  const auto look_up = [&](std::optional<u64> max_bytes) {
    const Address address = layout().address_of(database, {.key = key, .max_bytes = max_bytes});
    std::vector<Bytes> blocks;
    for (const u64 number : address.blocks) blocks.push_back(database.block(number));
    const std::optional<Bytes> record = layout().extract(database.shape(), address, blocks);
    return record ? std::optional(std::string(text_of(*record))) : std::nullopt;
  };
  try {
    return look_up(std::nullopt);
  } catch (const RecordTooLong& record) {
    return look_up(record.bytes);
  }
}

/// In the order of the file.
void read_old_records(const Database& old, Fates& fates) {
  std::vector<std::pair<u64, Fates::value_type*>> order;
  Sha256 sha;
  for (auto& fate : fates) order.emplace_back(hash_of(sha, fate.first, 0).first, &fate);
  std::ranges::sort(order);
  parallel_parts({0, order.size()}, [&](Range mine) {
    for (u64 i = mine.begin; i < mine.end; ++i) {
      order[i].second->second.before = record_of(old, order[i].second->first);
    }
  });
}

std::string describe_fates(const Fates& fates) {
  std::array<std::array<u64, 2>, 2> count{};
  for (const auto& [key, fate] : fates) ++count[fate.before ? 1 : 0][fate.after ? 1 : 0];
  std::string text = fmt::format("{} added, {} replaced, {} deleted", with_commas(count[0][1]),
                                 with_commas(count[1][1]), with_commas(count[1][0]));
  if (count[0][0] > 0) text += fmt::format("; {} to delete not found", with_commas(count[0][0]));
  return text;
}

void warn_of_absent_keys(const Fates& fates, const std::string& name) {
  const auto is_absent = [](const auto& fate) { return !fate.second.before && !fate.second.after; };
  const auto first = std::ranges::find_if(fates, is_absent);
  if (first == fates.end()) return;
  warn(fmt::format(
      "{} lacks {} to delete, such as {}; check that the list has keys alone, one a line", name,
      counted(std::ranges::count_if(fates, is_absent), "key"), excerpt(first->first)));
}

/// A row that goes must not stay behind under another of its keys. Returns how many keys that is.
u64 follow_other_keys(const Database& old, const StoredRows& stored, Fates& fates) {
  Fates others;
  std::set<std::string_view> gone;
  u64 bystanders = 0;
  for (const auto& [key, fate] : fates) {
    for (const std::string_view row : stored.rows_in(fate.before)) {
      const std::vector<std::string> keys = stored.keys_of(row);
      for (const std::string& other : keys) {
        if (!fates.contains(other)) others.try_emplace(other);
      }
      const bool is_named = keys.empty() || fates.contains(keys[0]);
      if (gone.insert(row).second && fate.is_put && !is_named) ++bystanders;
    }
  }
  if (bystanders > 0) {
    warn(
        fmt::format("removed {} whose first key is not put, as another of its keys is; a put "
                    "replaces all rows of each of its keys, so put those rows too to keep them",
                    counted(bystanders, "row")));
  }
  read_old_records(old, others);
  for (auto& [key, fate] : others) {
    for (const std::string_view row : stored.rows_in(fate.before)) {
      if (!gone.contains(row)) (fate.after ? *fate.after : fate.after.emplace()) += row;
    }
  }
  std::erase_if(others,
                [](const auto& other) { return other.second.before == other.second.after; });
  const u64 count = others.size();
  fates.merge(others);
  return count;
}

/// Only the parts that differ.
void add_changes(const Shape& shape, const std::string& key, const Fate& fate, Sha256& sha,
                 std::vector<Change>& changes) {
  const auto stored_parts = [&](const std::optional<std::string>& record) {
    std::vector<Bytes> parts;
    const auto add = [&](const Entry& part) {
      append_entry(parts.emplace_back(), shape.key_rule, part);
    };
    if (record) each_part({key, *record}, shape.part_bytes, add);
    return parts;
  };
  std::vector<Bytes> before = stored_parts(fate.before);
  std::vector<Bytes> after = stored_parts(fate.after);
  before.resize(std::max(before.size(), after.size()));
  after.resize(before.size());
  for (u64 part = 0; part < after.size(); ++part) {
    if (before[part] == after[part]) continue;
    changes.push_back({hash_of(sha, key, part).first, key, part, std::move(after[part])});
  }
}

}  // namespace

Changes read_changes(const DatabaseFile& old, const UpdateOptions& options,
                     const fs::path& output) {
  const Recipe recipe = recipe_in(old.map().recipe, old.origin());
  const StoredRows stored(recipe, old.shape().key_rule);
  Changes changes{.entries = {}, .header = old.header(), .findings = {}};
  Fates fates;
  if (has_content(options.remove)) read_deletes(options, old.shape().key_rule, fates);
  if (has_content(options.put)) changes.findings = read_puts(old, recipe, options, output, fates);
  read_old_records(old, fates);
  warn_of_absent_keys(fates, old.origin());
  changes.findings.push_back({"keys", describe_fates(fates)});
  if (const u64 others =
          recipe.options.keys.size() > 1 ? follow_other_keys(old, stored, fates) : 0) {
    changes.findings.push_back(
        {"", fmt::format("the rows that went are gone from {} too", counted(others, "other key"))});
  }

  Shape& shape = changes.header.shape;
  Sha256 sha;
  for (const auto& [key, fate] : fates) {
    shape.records += stored.rows_in(fate.after).size();
    shape.records -= std::min<u64>(shape.records, stored.rows_in(fate.before).size());
    changes.header.keys += (fate.after ? 1 : 0) - (fate.before ? 1 : 0);
    if (fate.after) shape.record_bytes = std::max<u64>(shape.record_bytes, fate.after->size());
    add_changes(shape, key, fate, sha, changes.entries);
  }
  // Where lines ended in CR, one with an LF in it has counted as two.
  shape.records = std::max(shape.records, changes.header.keys);
  std::ranges::stable_sort(changes.entries, {}, &Change::hash);
  return changes;
}

}  // namespace octopir::paged
