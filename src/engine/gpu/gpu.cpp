#include "engine/gpu/gpu.hpp"

#include "base/log.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "engine/gpu/nearest.hpp"
#include "kernels/bytes/gpu.hpp"
#include "schemes/device_server.hpp"

namespace octopir {
namespace {

/// Slurm shows a task only the GPUs that it may use, so these are counted from 0.
Device& open_device(const Ranks& job, u64 rank_on_node, std::span<const int> numa_nodes,
                    const Scheme& scheme) {
  const kernels::cuda::Census census = Device::census();
  if (census.devices == 0) {
    fail(Status::environment, "{} no GPU: {}",
         job.size() == 1 ? "there is" : fmt::format("rank {} has", job.rank()), census.why_none);
  }
  const auto server = make_device_server(scheme.profile);
  if (!server) {
    fail(Status::bad_input, "{} has no GPU code for these options", scheme.profile.name);
  }
  std::vector<int> gpu_nodes(census.devices);
  for (int g = 0; g < census.devices; ++g) gpu_nodes[g] = Device::describe(g).numa_node;
  Device& device =
      Device::open(static_cast<int>(nearest_gpus(numa_nodes, gpu_nodes)[rank_on_node]));
  device.require(kernels::cuda::check_bytes);
  server->check(device);
  device.trim();
  return device;
}

bool is_news(const std::string& message) {
  static Bulletin bulletin;
  return bulletin.is_news(message);
}

void announce(const Ranks& job, const std::vector<Digest>& devices, const Device& mine) {
  const u64 count = std::set(devices.begin(), devices.end()).size();
  const std::string message =
      fmt::format("using {} ({}){}", counted(count, "GPU"), mine.properties().name,
                  count < job.size() ? fmt::format(", shared between {} ranks", job.size()) : "");
  if (is_news(message)) note(message);
}

}  // namespace

std::optional<Gpu> claim_gpu(const Ranks& job, const Scheme& scheme, const Resources& resources) {
  if (resources.device == DeviceChoice::cpu) return std::nullopt;
  if (resources.device == DeviceChoice::automatic) {
    // Starting the driver takes time, so a scheme with no use for it does not ask.
    const auto census =
        make_device_server(scheme.profile) ? Device::census() : kernels::cuda::Census{};
    if (std::ranges::count(job.collect<u8>(census.devices > 0 || census.unusable), 1) == 0)
      return std::nullopt;
  }

  const Ranks node = job.on_this_node();
  const std::vector<int> numa_nodes = node.collect(own_numa_node());
  Gpu gpu{.capped = resources.gpu_memory_bytes.has_value(), .batch = resources.batch};
  u64 free_bytes = 0;
  try {
    job.agree([&] { gpu.device = &open_device(job, node.rank(), numa_nodes, scheme); });
    job.agree([&] { free_bytes = gpu.device->free_bytes(); });  // before any rank loads a shard
  } catch (const SharedError& error) {
    if (resources.device == DeviceChoice::cuda) {
      throw SharedError(error.status(),
                        fmt::format(R"(run.device is "cuda", but {}; or use "cpu")", error.what()));
    }
    if (is_news(error.what())) warn(fmt::format("using the processors, as {}", error.what()));
    return std::nullopt;
  }

  const std::vector<Digest> devices = job.collect(sha256(bytes_of(gpu.device->properties().uuid)));
  gpu.sharers = std::ranges::count(devices, devices[job.rank()]);
  gpu.memory_bytes = resources.gpu_memory_bytes.value_or(free_bytes / gpu.sharers);
  announce(job, devices, *gpu.device);
  return gpu;
}

}  // namespace octopir
