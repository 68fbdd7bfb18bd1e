#include "kernels/read/probe.hpp"

#include "kernels/probe/resident.hpp"
#include "kernels/read/read.hpp"

namespace octopir::kernels {
namespace {

std::vector<Check> check_read() {
  const std::vector<std::uint8_t> bytes = seeded_bytes(1 << 22, 1);
  std::vector<Check> checks;
  for (const ReadVariant& variant : read_variants()) {
    Check& check = checks.emplace_back(Check{"read", std::string(variant.name)});
    if (!usable(variant.needs)) continue;
    for (const std::uint64_t size :
         {0, 1, 9, 255, 256, 257, 511, 512, 513, 768, 65535, 4'000'001}) {
      ++check.cases;
      const std::uint8_t* start = bytes.data() + bytes.size() - size;
      if (variant.fold(start, size) != stream_read_ref(start, size)) {
        check.failure = "seed 1, the last " + std::to_string(size) + " bytes";
        break;
      }
    }
  }
  return checks;
}

std::vector<Measurement> measure_read(const BenchSize& size) {
  const ResidentBytes bytes(size.bytes);
  const auto read = [&] { stream_read(bytes.data(), size.bytes); };
  const PairedSeconds seconds = time_in_turn(size.repeats, read, read);
  const double rate = static_cast<double>(size.bytes) / std::min(seconds.kernel, seconds.baseline);
  return {{"read", std::string(best_of(read_variants()).name),
           std::to_string(size.bytes >> 20) + " MiB", "B/s", rate, rate, "the read bandwidth"}};
}

}  // namespace

Probe read_probe() { return {"read", check_read, measure_read}; }

}  // namespace octopir::kernels
