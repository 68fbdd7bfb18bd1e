// octopir-kernels: checks the kernels against their references, then times them.
#include <omp.h>

#include <charconv>
#include <exception>
#include <iostream>

#include "kernels/probe/gpu.hpp"
#include "kernels/runtime/isa.hpp"

namespace {

using namespace octopir::kernels;

// As octopir's.
enum Status { kDone = 0, kBadUsage = 2, kWrong = 3, kEnvironment = 4 };

struct Options {
  bool help = false;
  bool check_only = false;
  BenchSize size;
  std::vector<Probe> chosen;
};

std::string usage() {
  std::string text =
      "usage: octopir-kernels [--check] [--gpu] [--mebibytes N] [FAMILY]...\n\n"
      "  --check         only compare the kernels with their references\n"
      "  --gpu           every family of GPU kernels; fails if there is no GPU\n"
      "  --mebibytes N   what a scan reads (default: 1024)\n\n"
      "families:";
  for (const Probe& probe : probes()) (text += ' ') += probe.name;
  return text + '\n';
}

std::uint64_t mebibytes_in(std::string_view word) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), count);
  if (error != std::errc{} || end != word.end() || count < 1 || count > 1 << 20) {
    throw std::invalid_argument("--mebibytes takes a number from 1 to 1048576");
  }
  return count;
}

Options options_in(std::span<char*> words) {
  Options options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string word = words[i];
    const auto named = std::ranges::find(probes(), word, &Probe::name);
    if (named != probes().end()) {
      options.chosen.push_back(*named);
    } else if (word == "--gpu") {
      std::ranges::copy_if(probes(), std::back_inserter(options.chosen), needs_gpu);
    } else if (word == "--mebibytes") {
      options.size.bytes = mebibytes_in(++i < words.size() ? words[i] : "") << 20;
    } else if (word == "--check") {
      options.check_only = true;
    } else if (word == "--help" || word == "-h") {
      options.help = true;
    } else {
      throw std::invalid_argument("unknown argument '" + word + "'; see --help");
    }
  }
  return options;
}

bool passes(const Probe& probe) {
  bool passed = true;
  for (const Check& check : probe.check()) {
    std::cout << check.kernel << " (" << check.variant << "): ";
    if (!check.failure.empty()) {
      std::cout << "WRONG at " << check.failure << '\n';
      passed = false;
    } else if (check.cases == 0) {
      std::cout << "skipped, needs other instructions\n";
    } else {
      std::cout << check.cases << " cases match the reference\n";
    }
  }
  std::cout.flush();  // a job's log then shows how far it came
  return passed;
}

Status run(const Options& options) {
  const std::vector<Probe> chosen = options.chosen.empty() ? usable_probes() : options.chosen;
  const std::string_view cap = name_of(isa_cap());
  std::cout << processor_name() << ", " << omp_get_max_threads() << " threads, instructions up to "
            << cap << '\n';
  if (std::ranges::any_of(chosen, needs_gpu)) {
    std::cout << description_of(first_gpu()) << '\n';
  } else if (options.chosen.empty()) {
    std::cout << "GPU kernels: skipped, as " << cuda::Device::census().why_none << '\n';
  }
  if (std::ranges::count_if(chosen, passes) != std::ssize(chosen)) return kWrong;
  if (options.check_only) return kDone;

  std::vector<Measurement> measurements;
  for (const Probe& probe : chosen) {
    std::ranges::move(probe.measure(options.size), std::back_inserter(measurements));
  }
  std::cout << '\n' << table_of(measurements);
  return kDone;
}

Status report(const std::exception& error, Status status) {
  std::cerr << "octopir-kernels: error: " << error.what() << '\n';
  return status;
}

}  // namespace

int main(int argc, char** argv) try {
  const Options options = options_in({argv + 1, argv + argc});
  if (!options.help) return run(options);
  std::cout << usage();
  return kDone;
} catch (const std::invalid_argument& error) {
  return report(error, kBadUsage);
} catch (const std::exception& error) {
  return report(error, kEnvironment);
}
