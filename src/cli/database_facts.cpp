#include "cli/database_facts.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/signing.hpp"
#include "layout/columns.hpp"
#include "protocol/wire.hpp"
#include "results/attributes.hpp"
#include "results/child.hpp"
#include "schemes/registry.hpp"

namespace octopir::cli {
namespace {

/// What one lookup moves with a scheme's default options, over all servers.
struct Traffic {
  std::string scheme;
  u64 sent_bytes = 0;
  u64 received_bytes = 0;
  u64 hint_bytes = 0;
};

/// For each scheme that takes this shape, and is secure by default.
std::vector<Traffic> traffic_of(const Shape& shape) {
  std::vector<Traffic> all;
  for (const SchemeType& type : scheme_types()) {
    Settings settings;
    settings.set("scheme.name", {{type.name}, "info"});
    try {
      const Profile profile = make_scheme({shape.blocks, shape.block_bytes}, settings).profile;
      const u64 messages = profile.servers * queries_for(profile, shape, 1);
      all.push_back({type.name, messages * (profile.key_bytes + profile.query_bytes),
                     messages * profile.reply_bytes, profile.hint_bytes});
    } catch (const Error& error) {
      if (error.status() != Status::bad_input) throw;
    }
  }
  return all;
}

/// The table has room for the quickest schemes with two servers and with one.
bool is_in_table(const std::string& scheme) {
  return scheme == "chor" || scheme == "dpf" || scheme == "simplepir" || scheme == "inspire";
}

}  // namespace

nlohmann::ordered_json directory_json(const Header& header, const Digest& digest) {
  const Shape& shape = header.shape;
  const Layout& layout = layout_of(shape);
  nlohmann::ordered_json json{
      {"layout", layout.name()},
      {"has_keys", header.has_keys()},
      {"records", shape.records},
      {"record_bytes", shape.record_bytes},
      {"blocks", shape.blocks},
      {"block_bytes", shape.block_bytes},
      {"payload_bytes", shape.payload_bytes()},
      {"directory_bytes", directory_bytes(header)},
      {"blocks_per_lookup", layout.blocks_per_lookup()},
      {"lookup_bytes", layout.blocks_per_lookup() * shape.block_bytes},
      {"digest", hex(digest)},
  };
  if (header.version > 0) {
    json["version"] = header.version;
    json["part_bytes"] = shape.part_bytes;
    if (header.has_keys()) json["key_type"] = shape.key_rule.hex ? "hex" : "text";
  }
  if (header.has_keys() && header.name_bytes == 0) {
    json["keys"] = header.keys;
    json["ignore_case"] = shape.key_rule.ignore_case;
  }
  return json;
}

FactRows directory_rows(const Header& header, const Digest& digest) {
  const Shape& shape = header.shape;
  const Layout& layout = layout_of(shape);
  FactRows rows{
      {"layout", fmt::format("{}, looked up by {}", layout.name(), layout.looked_up_by(header))},
      {"records", layout.describe_records(header)},
      {"blocks",
       fmt::format("{} of {}, {} in all", with_commas(shape.blocks),
                   counted(shape.block_bytes, "byte"), human_bytes(shape.payload_bytes()))},
      {"directory", directory_bytes(header) == 0 ? "none" : human_bytes(directory_bytes(header))},
      {"digest", hex(digest)},
  };
  if (header.version > 0) rows.push_back({"version", std::to_string(header.version)});
  rows.push_back(
      {"lookup", fmt::format("retrieves {}, {}{}", counted(layout.blocks_per_lookup(), "block"),
                             counted(layout.blocks_per_lookup() * shape.block_bytes, "byte"),
                             shape.part_bytes > 0 ? ", for each part" : "")});
  return rows;
}

std::string facts_as_json(const DatabaseFile& database, bool checked) {
  nlohmann::ordered_json json{{"format", kDatabaseFormat},
                              {"format_version", layout_of(database.shape()).format_version()}};
  json.update(directory_json(database.header(), database.digest()));
  if (database.header().column_bytes > 0) json["columns"] = column_names_in(database);
  json["file_bytes"] = database.file_bytes();
  add_signature(json, database.signature(), database.origin());
  json["checked"] = checked;
  for (const Traffic& traffic : traffic_of(database.shape())) {
    json["traffic"][traffic.scheme] = {{"sent_bytes", traffic.sent_bytes},
                                       {"received_bytes", traffic.received_bytes},
                                       {"hint_bytes", traffic.hint_bytes}};
  }
  return dump(json, 2) + '\n';
}

std::string facts_as_table(const DatabaseFile& database, const fs::path& path, bool checked,
                           FactRows rows) {
  rows.push_back({"database", fmt::format("{}, {}", printable(path.string()),
                                          human_bytes(database.file_bytes()))});
  std::ranges::move(directory_rows(database.header(), database.digest()), std::back_inserter(rows));
  for (const Traffic& traffic : traffic_of(database.shape())) {
    if (!is_in_table(traffic.scheme)) continue;
    std::string text =
        fmt::format("with {}, sends {} and receives {}", traffic.scheme,
                    human_bytes(traffic.sent_bytes), human_bytes(traffic.received_bytes));
    if (traffic.hint_bytes > 0) text += ", after a hint of " + human_bytes(traffic.hint_bytes);
    rows.push_back({"", text});
  }
  add_signature(rows, database.signature(), database.origin());
  if (checked) rows.push_back({"check", "every checksum matches"});
  return columns(rows);
}

// In a child, because HDF5 can crash or hang on damage.
u64 signed_version_of(const fs::path& path) {
  if (!is_hdf5(path)) return 0;
  const auto read = [&]() -> Bytes {
    try {
      const DatabaseFile database(path);
      return database.signature().empty() ? Bytes{} : copy_of(bytes_of(database.header().version));
    } catch (const Error&) {
      return {};
    }
  };
  const auto bytes = in_child({.processor_seconds = 2, .more_memory_bytes = kGiB}, read);
  u64 version = 0;
  if (bytes && bytes->size() == sizeof version)
    std::memcpy(&version, bytes->data(), sizeof version);
  return version;
}

void warn_if_older(const DatabaseFile& made, u64 replaced_version) {
  if (made.header().version >= replaced_version) return;
  warn(
      fmt::format("{} had the signed version {}, and now has {}, which clients that saw the former "
                  "will refuse; give --version-number {}",
                  made.origin(), replaced_version, made.header().version, replaced_version + 1));
}

}  // namespace octopir::cli
