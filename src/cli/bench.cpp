#include <omp.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/machine_file.hpp"
#include "kernels/probe/gpu.hpp"
#include "kernels/read/probe.hpp"
#include "kernels/runtime/isa.hpp"
#include "results/version.hpp"

namespace octopir::cli {
namespace {

struct BenchArguments {
  std::vector<std::string> families;  ///< all of them, if empty
  u64 mebibytes = 1024;
  bool gpu = false;
  bool json = false;
};

void declare(const Parser& parser, BenchArguments& a) {
  const Argument families =
      parser.texts("family", a.families, "NAME", "Only these families of kernels");
  parser.flag("--gpu", a.gpu, "Only the GPU's kernels; fails if there is no GPU")
      .excludes(families);
  parser.number("--mebibytes", a.mebibytes, {1, kMiB}, "What a scan reads (default: 1024)");
  parser.flag("--json", a.json, "Print JSON, which plan --machine reads");
}

using kernels::Measurement;
using kernels::Probe;

std::vector<Probe> probes_named(const std::vector<std::string>& families) {
  if (families.empty()) return kernels::usable_probes();
  const auto all = kernels::probes();
  std::vector<std::string> names;
  for (const Probe& probe : all) names.emplace_back(probe.name);
  std::vector<Probe> chosen;
  for (const std::string& family : families) {
    const auto found = std::ranges::find(all, family, &Probe::name);
    if (found == all.end()) {
      fail(Status::bad_input, "unknown kernel family '{}'; choose {}", family, listed(names, "or"));
    }
    chosen.push_back(*found);
  }
  return chosen;
}

std::vector<Probe> gpu_probes() {
  std::vector<Probe> chosen;
  std::ranges::copy_if(kernels::probes(), std::back_inserter(chosen), kernels::needs_gpu);
  return chosen;
}

/// The speed of a wrong kernel is of no interest.
void check(const Probe& probe) {
  for (const kernels::Check& result : probe.check()) {
    if (result.failure.empty()) continue;
    fail(Status::bad_reply, "kernel {} ({}) differs from its reference at {}; {} to avoid it",
         result.kernel, result.variant, result.failure,
         needs_gpu(probe) ? "set run.device=cpu" : "lower OCTOPIR_ISA");
  }
}

/// However few threads the kernels ran on, a plan needs the bandwidth of all the cores together.
double node_bandwidth(u64 cores, const kernels::BenchSize& size) {
  omp_set_num_threads(static_cast<int>(cores));
  return kernels::read_probe().measure(size).front().rate;
}

model::Machine benched_machine(bool on_gpu, const kernels::BenchSize& size) {
  model::Machine machine = model::this_machine();
  machine.scan_threads = static_cast<u64>(omp_get_max_threads());
  machine.read_bytes_per_second = node_bandwidth(machine.cores, size);
  if (on_gpu) {
    machine.gpu = kernels::description_of(kernels::first_gpu());
    machine.gpus = static_cast<u64>(kernels::cuda::Device::census().devices);
    machine.gpu_memory_bytes = kernels::first_gpu().properties().memory_bytes;
  }
  return machine;
}

Status bench(const BenchArguments& arguments) {
  const kernels::BenchSize size{.bytes = arguments.mebibytes * kMiB};
  const std::string_view cap = name_of(kernels::isa_cap());
  const std::vector<Probe> chosen = arguments.gpu ? gpu_probes() : probes_named(arguments.families);
  const bool on_gpu = std::ranges::any_of(chosen, kernels::needs_gpu);
  const std::string gpu = on_gpu ? kernels::description_of(kernels::first_gpu()) : "";
  std::vector<Measurement> measurements;
  for (const Probe& probe : chosen) {
    note(fmt::format("checking and timing {}", probe.name));
    check(probe);
    std::ranges::move(probe.measure(size), std::back_inserter(measurements));
  }

  if (!arguments.json) {
    print(
        fmt::format("octopir {} ({}) on {}{}\n{}, instructions up to {}, passes of {}, "
                    "best of {}\n\n{}",
                    kVersion, kCommit, kernels::processor_name(), on_gpu ? " and " + gpu : "",
                    counted(omp_get_max_threads(), "thread"), cap, human_bytes(size.bytes),
                    size.repeats, kernels::table_of(measurements)));
    return Status::done;
  }
  print(dump(machine_json(benched_machine(on_gpu, size), measurements, size), 2) + '\n');
  return Status::done;
}

}  // namespace

Command bench_command() {
  return {"bench", "Time each kernel beside its bound on this machine",
          "OMP_NUM_THREADS=1 octopir bench", with_arguments(declare, bench)};
}

}  // namespace octopir::cli
