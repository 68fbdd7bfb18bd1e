#include "results/attributes.hpp"

#include "base/text.hpp"
#include "study/footprint.hpp"

namespace octopir {
namespace {

Json json_of(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value.held)) return *flag;
  if (const auto* number = std::get_if<std::int64_t>(&value.held)) return *number;
  if (const auto* text = std::get_if<std::string>(&value.held)) return *text;
  const auto* items = std::get_if<Value::List>(&value.held);
  if (items == nullptr) return value.as_toml();
  Json array = Json::array();
  for (const Value& item : *items) array.push_back(json_of(item));
  return array;
}

}  // namespace

Json json_of(const Figures& figures) {
  Json object = Json::object();
  for (const auto& figure : figures) {
    std::visit([&](const auto& value) { object[figure.first] = value; }, figure.second);
  }
  return object;
}

Json json_of(const Settings& settings) {
  Json object = Json::object();
  for (const auto& [key, setting] : settings.all()) {
    if (key != "query.indices" && key != "query.keys") object[key] = json_of(setting.value);
  }
  return object;
}

std::string dump(const Json& json, int indent) {
  return printable_json(json.dump(indent, ' ', false, Json::error_handler_t::replace));
}

std::string security_label(const Security& security) {
  return security.weakness.empty() ? security.level : "insecure: " + security.weakness;
}

Json attributes_of(const Case& job, const World& world) {
  const Profile& profile = job.scheme.profile;
  const Shape& shape = job.database().shape();
  return {{"scheme", profile.name},
          {"parameters", json_of(profile.parameters)},
          {"security", security_label(profile.security)},
          {"records", shape.records},
          {"record_bytes", shape.record_bytes},
          {"database_bytes", shape.payload_bytes()},
          {"shard_bytes", job.shard_bytes()},
          {"ranks", job.placement.ranks},
          {"nodes", world.hosts.size()},
          {"threads", job.resources().threads},
          {"gpus", 0U},
          {"servers", profile.servers},
          {"ranks_per_server", job.placement.ranks_per_server()},
          {"took_turns", job.placement.takes_turns()},
          {"batch", job.batch},
          {"device", job.resources().device == DeviceChoice::cuda ? "cuda" : "cpu"},
          {"blocks_per_query", profile.blocks_per_query},
          {"key_bytes", profile.servers * profile.key_bytes},
          {"hint_bytes", profile.hint_bytes}};
}

Json prediction_of(const Case& job, const World& world) {
  const Profile& profile = job.scheme.profile;
  Json prediction = attributes_of(job, world);
  prediction["query_bytes"] = job.stated_batch().query_bytes();
  prediction["reply_bytes"] = job.stated_batch().reply_bytes();
  prediction["peak_bytes"] = peak_bytes_of(job);
  prediction["costs"] = json_of(profile.costs);
  return prediction;
}

}  // namespace octopir
