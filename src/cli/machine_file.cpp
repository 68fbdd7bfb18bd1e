#include "cli/machine_file.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "kernels/runtime/isa.hpp"
#include "results/version.hpp"

namespace octopir::cli {
namespace {

constexpr const char* kMachineFormat = "octopir-machine";
constexpr u64 kMachineVersion = 1;
constexpr u64 kMaxMachineBytes = kMiB;
constexpr double kMostCores = 65536;
constexpr double kMostBytes = 1e18;

/// A pass of less than this is mostly of what the caches hold.
constexpr u64 kUncachedBytes = 128 * kMiB;

Json row_json(const kernels::Measurement& m) {
  return {{"kernel", m.kernel},     {"variant", m.variant},     {"shape", m.shape},
          {"unit", m.unit},         {"rate", m.rate},           {"bound", m.bound},
          {"bound_is", m.bound_is}, {"share", m.rate / m.bound}};
}

/// An object of the file, which refuses a field that is missing or wrong.
struct MachineFields {
  const nlohmann::json& object;
  const fs::path& path;
  std::string place;  ///< such as "node."

  [[noreturn]] void refuse(std::string_view key, std::string_view wanted) const {
    fail(Status::bad_input,
         "{}: {}{} must be {}; mend it, or make the file with octopir bench --json", path.string(),
         place, key, wanted);
  }

  bool has(const char* key) const { return object.contains(key) && !object[key].is_null(); }

  std::string text(const char* key) const {
    if (!has(key) || !object[key].is_string()) refuse(key, "a string");
    return object[key].get<std::string>();
  }

  double number(const char* key, double least, double most) const {
    const double value = has(key) && object[key].is_number() ? object[key].get<double>() : -1;
    if (value < least || value > most) refuse(key, fmt::format("from {:g} to {:g}", least, most));
    return value;
  }

  u64 count(const char* key, double least, double most) const {
    const double value = number(key, least, most);
    if (value != std::floor(value)) refuse(key, "a whole number");
    return static_cast<u64>(value);
  }
};

nlohmann::json parse_machine(const fs::path& path) {
  Bytes bytes(kMaxMachineBytes + 1);
  bytes.resize(File::for_reading(path).read(bytes));
  nlohmann::json json = nlohmann::json::parse(bytes, nullptr, /*allow_exceptions=*/false);
  if (bytes.size() > kMaxMachineBytes || !json.contains("kernels") || !json["kernels"].is_array()) {
    fail(Status::bad_input,
         "{} does not describe a machine; make it on a compute node with octopir bench --json",
         path.string());
  }
  return json;
}

void read_node(const MachineFields& node, model::Machine& machine) {
  machine.cores = node.count("cores", 1, kMostCores);
  machine.memory_bytes = node.count("memory_bytes", 1, kMostBytes);
  machine.read_bytes_per_second = node.number("read_bytes_per_second", 1, kMostBytes);
  machine.gpus = node.has("gpus") ? node.count("gpus", 0, kMostCores) : 0;
  if (machine.gpus > 0) machine.gpu_memory_bytes = node.count("gpu_memory_bytes", 1, kMostBytes);
}

}  // namespace

Json machine_json(const model::Machine& machine, std::span<const kernels::Measurement> rows,
                  const kernels::BenchSize& size) {
  Json all = Json::array();
  for (const kernels::Measurement& row : rows) all.push_back(row_json(row));
  return {{"format", kMachineFormat},
          {"format_version", kMachineVersion},
          {"version", kVersion},
          {"commit", kCommit},
          {"processor", machine.processor},
          {"gpu", machine.gpus > 0 ? Json(machine.gpu) : Json()},
          {"threads", machine.scan_threads},
          {"isa_cap", name_of(kernels::isa_cap())},
          {"bytes", size.bytes},
          {"repeats", size.repeats},
          {"node",
           {{"cores", machine.cores},
            {"memory_bytes", machine.memory_bytes},
            {"read_bytes_per_second", machine.read_bytes_per_second},
            {"gpus", machine.gpus},
            {"gpu_memory_bytes", machine.gpu_memory_bytes}}},
          {"kernels", all}};
}

model::Machine read_machine(const fs::path& path) {
  const nlohmann::json json = parse_machine(path);
  const MachineFields top{json, path};
  if (top.has("format_version") && json["format_version"] != kMachineVersion) {
    top.refuse("format_version", "1 for this octopir");
  }
  model::Machine machine{.processor = top.text("processor"),
                         .memory_bytes = model::this_machine().memory_bytes,
                         .gpu = top.has("gpu") ? top.text("gpu") : "",
                         .scan_threads = top.count("threads", 1, kMostCores),
                         .is_here = false};
  if (top.has("node")) {
    read_node({json["node"], path, "node."}, machine);
  } else {
    warn(fmt::format("{} has no \"node\", so a node is taken to have this machine's {} of memory",
                     path.string(), human_bytes(machine.memory_bytes)));
  }
  machine.cores = std::max(machine.cores, machine.scan_threads);
  if (top.has("bytes") && top.count("bytes", 1, kMostBytes) < kUncachedBytes) {
    warn(
        fmt::format("{} is from passes that fit in a cache, so its rates may be too high; run "
                    "octopir bench without --mebibytes",
                    path.string()));
  }

  for (u64 i = 0; i < json["kernels"].size(); ++i) {
    const MachineFields row{json["kernels"][i], path, fmt::format("kernels[{}].", i)};
    const auto rate = model::scan_rate_in({.kernel = row.text("kernel"),
                                           .variant = row.has("variant") ? row.text("variant") : "",
                                           .shape = row.text("shape"),
                                           .rate = row.number("rate", 1e-3, kMostBytes)});
    if (rate) machine.scans.push_back(*rate);
  }
  return machine;
}

}  // namespace octopir::cli
