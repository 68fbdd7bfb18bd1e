#include "client/targets.hpp"

#include "base/secret.hpp"
#include "base/text.hpp"
#include "layout/keyed.hpp"

namespace octopir {
namespace {

void check_count(const Settings& settings, const char* key, u64 count) {
  if (count == 0 || count > kMaxLookups) {
    settings.refuse(key, "{} must list from 1 to {} entries", key, with_commas(kMaxLookups));
  }
}

std::vector<Target> by_index(const Settings& settings, const std::vector<u64>& indices,
                             u64 records) {
  check_count(settings, "query.indices", indices.size());
  std::vector<Target> targets;
  for (const u64 index : indices) {
    if (index >= records) {
      settings.refuse("query.indices", "index {} is out of range; the database has {}, 0 to {}",
                      index, counted(records, "record"), records - 1);
    }
    targets.push_back({.index = index});
  }
  return targets;
}

std::vector<Target> by_key(const Settings& settings, const std::vector<std::string>& keys,
                           const Directory& directory) {
  check_count(settings, "query.keys", keys.size());
  if (!directory.has_keys()) {
    settings.refuse("query.keys", "this database has no keys; ask for a record by its index");
  }
  std::vector<Target> targets;
  targets.reserve(keys.size());
  for (const std::string& key : keys) targets.push_back({directory.find(key), key});
  return targets;
}

}  // namespace

std::string Target::name() const {
  return key ? fmt::format("key '{}'", printable(*key))
             : fmt::format("record {}", index.value_or(0));
}

std::vector<Target> targets_in(const Settings& settings, const Directory& directory) {
  const auto indices = settings.integers("query.indices");
  const auto keys = settings.texts("query.keys");
  const auto random = settings.integer("query.random", 1, kMaxLookups);
  if ((indices && keys) || (random && (indices || keys))) {
    settings.refuse(random ? "query.random" : "query.keys",
                    "give only one of query.indices, query.keys and query.random");
  }
  if (keys) return by_key(settings, *keys, directory);
  if (directory.shape().layout == Layout::keyed) {
    settings.refuse("query.indices", "this database has keys in place of indices; ask for a key");
  }
  if (indices) return by_index(settings, *indices, directory.shape().records);
  std::vector<Target> targets(random.value_or(1));
  for (Target& target : targets) target.index = random_below(directory.shape().records);
  return targets;
}

std::vector<Target> targets_in(const Settings& settings, const Database& database) {
  if (database.shape().layout != Layout::keyed || settings.has("query.indices") ||
      settings.has("query.keys")) {
    return targets_in(settings, static_cast<const Directory&>(database));
  }
  std::vector<Target> targets(settings.integer("query.random", 1, kMaxLookups).value_or(1));
  for (Target& target : targets) target.key = keyed::random_key(database);
  return targets;
}

}  // namespace octopir
