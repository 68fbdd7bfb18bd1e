#include "cli/published_facts.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "cli/database_facts.hpp"
#include "cli/signing.hpp"
#include "layout/packed.hpp"
#include "results/attributes.hpp"

namespace octopir::cli {
namespace {

std::string describe(const Figures& parameters) {
  std::vector<std::string> words;
  for (const auto& parameter : parameters) {
    std::visit(
        [&](const auto& value) { words.push_back(fmt::format("{} {}", parameter.first, value)); },
        parameter.second);
  }
  return fmt::format("{}", fmt::join(words, ", "));
}

}  // namespace

void PublishedFacts::list_files(const Directory& directory) {
  for (std::string& name : packed::names_in(directory)) {
    const Address address = packed::layout().address_of(directory, {.index = files.size()});
    files.push_back({std::move(name), address.location.bytes});
  }
}

std::string PublishedFacts::as_json() const {
  const Profile& profile = terms.scheme.profile;
  Json json{{"message_version", terms.wire.version()},
            {"scheme", profile.name},
            {"parameters", json_of(profile.parameters)},
            {"security", security_label(profile.security)},
            {"servers", profile.servers},
            {"replies_needed", profile.replies_needed},
            {"hint_bytes", profile.hint_bytes},
            {"query_message_bytes", terms.wire.query_message_bytes()},
            {"reply_message_bytes", terms.wire.reply_message_bytes()},
            {"fingerprint", hex(terms.wire.subject().fingerprint)}};
  json.update(directory_json(terms.head.header, terms.head.digest));
  add_signature(json, terms.signature, terms.origin);
  json["checked"] = checked;
  for (u64 index = 0; const Entry& file : files) {
    json["files"].push_back({{"index", index++}, {"name", file.name}, {"bytes", file.bytes}});
  }
  return dump(json, 2) + '\n';
}

std::string PublishedFacts::as_table() const {
  const Profile& profile = terms.scheme.profile;
  FactRows rows{
      {"source", printable(terms.origin)},
      {"scheme", fmt::format("{}, with {}", profile.name, counted(profile.servers, "server"))},
      {"parameters", describe(profile.parameters)},
      {"security", security_label(profile.security)}};
  std::ranges::move(directory_rows(terms.head.header, terms.head.digest), std::back_inserter(rows));
  rows.push_back({"", fmt::format("sends {} to each server, and receives {}",
                                  human_bytes(terms.wire.query_message_bytes()),
                                  human_bytes(terms.wire.reply_message_bytes()))});
  rows.push_back({"hint", profile.hint_bytes > 0 ? human_bytes(profile.hint_bytes) : "none"});
  add_signature(rows, terms.signature, terms.origin);
  if (checked) rows.push_back({"check", "the directory and the hint match the terms"});
  if (files.empty()) return columns(rows);

  FactRows listing{{"index", "bytes", "name"}};
  for (u64 index = 0; const Entry& file : files) {
    listing.push_back({std::to_string(index++), std::to_string(file.bytes), printable(file.name)});
  }
  return columns(rows) + '\n' + columns(listing);
}

}  // namespace octopir::cli
