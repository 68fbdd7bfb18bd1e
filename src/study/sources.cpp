#include "study/sources.hpp"

#include <cstdint>
#include <limits>

#include "base/log.hpp"
#include "base/text.hpp"
#include "layout/paged.hpp"
#include "pack/paged_input.hpp"

namespace octopir {
namespace {

std::optional<u64> record_bytes_in(const Settings& settings) {
  return settings.byte_count("database.record_bytes", 1, kMaxRecordBytes);
}

/// Each gives the size of a synthetic database.
constexpr std::array<std::string_view, 4> kSizeKeys{"database.records", "database.records_per_rank",
                                                    "database.bytes", "database.bytes_per_rank"};

constexpr std::array kTableKeys{"database.key",         "database.separator",  "database.header",
                                "database.ignore_case", "database.encoding",   "database.comment",
                                "database.quotes",      "database.header_row", "database.columns",
                                "database.dataset",     "database.layout",     "database.key_type",
                                "database.split"};

void refuse_table_keys(const Settings& settings, std::string_view instead,
                       std::string_view allowed = "") {
  for (const char* key : kTableKeys) {
    if (settings.has(key) && key != allowed) {
      settings.refuse(key, "{} applies to raw input, not to {}; remove it", key, instead);
    }
  }
}

/// A column's name or its number, or a list of those.
std::vector<std::string> key_columns_in(const Settings& settings) {
  const auto given = settings.all().find("database.key");
  if (given == settings.all().end()) return {};
  const auto* list = std::get_if<Value::List>(&given->second.value.held);
  std::vector<std::string> keys;
  for (const Value& key : list != nullptr ? *list : Value::List{given->second.value}) {
    const auto* name = std::get_if<std::string>(&key.held);
    if (name == nullptr && !std::holds_alternative<std::int64_t>(key.held)) {
      settings.refuse("database.key",
                      "database.key has {}; give a column's name or number, or a list of those",
                      key.as_toml());
    }
    keys.push_back(name != nullptr ? *name : key.as_toml());
  }
  return keys;
}

/// A file that is named like a database is taken for one, so that damage is reported, not packed.
bool needs_packing(const PackOptions& input) {
  const bool named_so = input.input.extension() == ".h5" || input.input.extension() == ".hdf5";
  return input.format || input.dataset || fs::is_directory(input.input) ||
         !(named_so || is_hdf5(input.input));
}

PackOptions input_in(const Settings& settings, const fs::path& path) {
  const auto refuse_if_set = [&](std::string_view key) {
    if (!settings.has(key)) return;
    settings.refuse(key, "{} describes a synthetic database; remove it or database.path", key);
  };
  std::ranges::for_each(kSizeKeys, refuse_if_set);
  refuse_if_set("database.seed");
  std::error_code error;
  if (!fs::exists(path, error)) {
    settings.refuse("database.path", "{}: {}; a relative path starts at the deck's directory",
                    path.string(), error ? error.message() : "No such file or directory");
  }
  PackOptions input{
      .input = path == "-" ? "./-" : path,
      .format = settings.choice("database.format", pack_formats()),
      .record_bytes = record_bytes_in(settings),
      .dataset = settings.text("database.dataset"),
      .encoding = settings.text("database.encoding"),
      .comment = settings.text("database.comment"),
      .keys = key_columns_in(settings),
      .ignore_case = settings.flag("database.ignore_case").value_or(false),
      .separator = settings.text("database.separator"),
      .quotes = settings.choice("database.quotes", {"rfc", "none", "backslash"}),
      .header = settings.flag("database.header").value_or(true),
      .header_row = settings.integer("database.header_row", 1, kMaxRecords),
      .columns = settings.texts("database.columns").value_or(std::vector<std::string>{}),
      .layout = settings.choice("database.layout", {"paged"}),
      .key_type = settings.choice("database.key_type", {"text", "hex"}),
      .split = settings.byte_count("database.split", paged::kMinPartBytes, kMaxRecordBytes)};
  if (!needs_packing(input)) refuse_table_keys(settings, "a database that is packed already");
  return input;
}

/// The one of kSizeKeys that is set.
std::optional<std::string_view> size_key_in(const Settings& settings) {
  std::optional<std::string_view> found;
  for (const std::string_view key : kSizeKeys) {
    if (!settings.has(key)) continue;
    if (found) settings.refuse(*found, "give {} or {}, not both", *found, key);
    found = key;
  }
  return found;
}

/// A size in bytes gives as many whole records as fit.
u64 records_in(const Settings& settings, std::string_view key, u64 record_bytes, u64 ranks) {
  const u64 copies = key.ends_with("_per_rank") ? ranks : 1;
  const u64 most = kMaxRecords / copies;
  if (key.starts_with("database.records")) return copies * settings.integer(key, 1, most).value();
  const u64 records = settings.byte_count(key, record_bytes).value() / record_bytes;
  if (records > most) {
    settings.refuse(key, "{} makes more than {}; lower it, or raise database.record_bytes", key,
                    counted(kMaxRecords, "record"));
  }
  return copies * records;
}

std::unique_ptr<Database> synthetic_in(const Settings& settings, u64 ranks) {
  refuse_table_keys(settings, "a synthetic database", "database.layout");
  const auto size_key = size_key_in(settings);
  const auto record_bytes = record_bytes_in(settings);
  const auto seed = settings.integer("database.seed", 0, std::numeric_limits<std::int64_t>::max());
  if (!record_bytes || !size_key || settings.has("database.format")) {
    settings.refuse(size_key.value_or("database.records"),
                    "[database] needs a path, or else records and record_bytes and no format");
  }
  const u64 records = records_in(settings, *size_key, *record_bytes, ranks);
  try {
    return synthetic_database(records, *record_bytes, seed.value_or(0));
  } catch (const Error& error) {
    settings.refuse(*size_key, "{}", error.what());
  }
}

}  // namespace

OpenDatabase Sources::open(const Settings& settings, u64 ranks) {
  OpenDatabase source;
  PackOptions input;
  ranks_.agree([&] {
    source.path = settings.text("database.path");
    if (source.path) {
      input = input_in(settings, *source.path);
    } else {
      source.database = synthetic_in(settings, ranks);
      input = {.input = hex(source.database->digest()),
               .layout = settings.choice("database.layout", {"paged"})};
    }
  });
  if (!source.path) {
    if (input.layout) source.database = open_file(input, source.database.get());
    return source;
  }

  source.database = open_file(input, nullptr);
  ranks_.agree([&] {
    const u64 actual = source.database->shape().record_bytes;
    if (input.record_bytes.value_or(actual) != actual) {
      settings.refuse("database.record_bytes",
                      "the records of {} have {} bytes; remove database.record_bytes",
                      input.input.string(), actual);
    }
  });
  return source;
}

std::shared_ptr<const Database> Sources::open_file(const PackOptions& input,
                                                   const Database* synthetic) {
  for (const Opened& known : opened_) {
    if (known.input == input) return known.database;
  }
  Opened opened{.input = input};
  ranks_.on_leader([&] {
    if (synthetic == nullptr && !needs_packing(input)) return;
    opened.packed = std::make_unique<TemporaryFile>(neighbour_);
    if (synthetic != nullptr) return paged::pack_paged(*synthetic, opened.packed->path());
    for (const auto& found : pack(input, opened.packed->path())) {
      note(fmt::format("{}: {}: {}", input.input.string(), found[0], found[1]));
    }
  });
  const fs::path file = ranks_.broadcast_text(opened.packed ? opened.packed->path() : input.input);
  ranks_.agree([&] { opened.database = open_database(file); });
  return opened_.emplace_back(std::move(opened)).database;
}

}  // namespace octopir
