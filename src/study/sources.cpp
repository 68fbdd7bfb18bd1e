#include "study/sources.hpp"

#include <cstdint>
#include <limits>

#include "base/log.hpp"

namespace octopir {
namespace {

std::optional<u64> record_bytes_in(const Settings& settings) {
  return settings.integer("database.record_bytes", 1, kMaxRecordBytes);
}

constexpr std::array kTableKeys{"database.key", "database.separator", "database.header",
                                "database.ignore_case"};

void refuse_table_keys(const Settings& settings, std::string_view instead) {
  for (const char* key : kTableKeys) {
    if (settings.has(key)) {
      settings.refuse(key, "{} applies to CSV or lines, not to {}; remove it", key, instead);
    }
  }
}

/// A column's name, or its number.
std::optional<std::string> key_in(const Settings& settings) {
  const auto given = settings.all().find("database.key");
  if (given != settings.all().end()) {
    if (const auto* number = std::get_if<std::int64_t>(&given->second.value.held)) {
      return std::to_string(*number);
    }
  }
  return settings.text("database.key");
}

/// A file that is named like a database is taken for one, so that damage is reported, not packed.
bool needs_packing(const PackOptions& input) {
  const bool named_so = input.input.extension() == ".h5" || input.input.extension() == ".hdf5";
  return input.format || fs::is_directory(input.input) || !(named_so || is_hdf5(input.input));
}

PackOptions input_in(const Settings& settings, const fs::path& path) {
  for (const char* key : {"database.records", "database.records_per_rank", "database.seed"}) {
    if (settings.has(key)) {
      settings.refuse(key, "{} describes a synthetic database; remove it or database.path", key);
    }
  }
  std::error_code error;
  if (!fs::exists(path, error)) {
    settings.refuse("database.path", "{}: {}; a relative path starts at the deck's directory",
                    path.string(), error ? error.message() : "No such file or directory");
  }
  PackOptions input{.input = path == "-" ? "./-" : path,
                    .format = settings.choice("database.format", pack_formats()),
                    .record_bytes = record_bytes_in(settings),
                    .key = key_in(settings),
                    .separator = settings.text("database.separator"),
                    .header = settings.flag("database.header").value_or(true),
                    .ignore_case = settings.flag("database.ignore_case").value_or(false)};
  if (!needs_packing(input)) refuse_table_keys(settings, "a database that is packed already");
  return input;
}

std::unique_ptr<Database> synthetic_in(const Settings& settings, u64 ranks) {
  refuse_table_keys(settings, "a synthetic database");
  const auto in_all = settings.integer("database.records", 1, kMaxRecords);
  const auto per_rank = settings.integer("database.records_per_rank", 1, kMaxRecords / ranks);
  const auto record_bytes = record_bytes_in(settings);
  const auto seed = settings.integer("database.seed", 0, std::numeric_limits<std::int64_t>::max());
  const char* count_key = in_all ? "database.records" : "database.records_per_rank";
  if (in_all && per_rank) {
    settings.refuse(count_key, "give database.records or database.records_per_rank, not both");
  }
  if (!record_bytes || (!in_all && !per_rank) || settings.has("database.format")) {
    settings.refuse(count_key,
                    "[database] needs a path, or else records and record_bytes and no format");
  }
  try {
    return synthetic_database(in_all.value_or(per_rank.value_or(0) * ranks), *record_bytes,
                              seed.value_or(0));
  } catch (const Error& error) {
    settings.refuse(count_key, "{}", error.what());
  }
}

}  // namespace

OpenDatabase Sources::open(const Settings& settings) {
  OpenDatabase source;
  PackOptions input;
  ranks_.agree([&] {
    source.path = settings.text("database.path");
    if (source.path) {
      input = input_in(settings, *source.path);
    } else {
      source.database = synthetic_in(settings, ranks_.size());
    }
  });
  if (!source.path) return source;

  source.database = open_file(input);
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

std::shared_ptr<const Database> Sources::open_file(const PackOptions& input) {
  for (const Opened& known : opened_) {
    if (known.input == input) return known.database;
  }
  Opened opened{.input = input};
  ranks_.on_leader([&] {
    if (!needs_packing(input)) return;
    opened.packed = std::make_unique<TemporaryFile>(neighbour_);
    for (const auto& found : pack(input, opened.packed->path())) {
      note(fmt::format("{}: {}: {}", input.input.string(), found[0], found[1]));
    }
  });
  const fs::path file = ranks_.broadcast_text(opened.packed ? opened.packed->path() : input.input);
  ranks_.agree([&] { opened.database = open_database(file); });
  return opened_.emplace_back(std::move(opened)).database;
}

}  // namespace octopir
