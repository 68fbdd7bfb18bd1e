#include <omp.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "kernels/probe/gpu.hpp"
#include "kernels/runtime/isa.hpp"
#include "results/attributes.hpp"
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
  parser.flag("--json", a.json, "Print JSON");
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

Json measurement_json(const Measurement& m) {
  return {{"kernel", m.kernel},     {"variant", m.variant},     {"shape", m.shape},
          {"unit", m.unit},         {"rate", m.rate},           {"bound", m.bound},
          {"bound_is", m.bound_is}, {"share", m.rate / m.bound}};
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
  Json rows = Json::array();
  for (const Measurement& measurement : measurements) rows.push_back(measurement_json(measurement));
  print(dump({{"version", kVersion},
              {"commit", kCommit},
              {"processor", kernels::processor_name()},
              {"gpu", on_gpu ? Json(gpu) : Json()},
              {"threads", omp_get_max_threads()},
              {"isa_cap", cap},
              {"bytes", size.bytes},
              {"repeats", size.repeats},
              {"kernels", rows}},
             2) +
        '\n');
  return Status::done;
}

}  // namespace

Command bench_command() {
  return {"bench", "Time each kernel beside its bound on this machine",
          "OMP_NUM_THREADS=1 octopir bench", with_arguments(declare, bench)};
}

}  // namespace octopir::cli
