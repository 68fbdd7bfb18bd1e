#include "model/calibration.hpp"

#include <omp.h>
#include <unistd.h>

#include <bit>

#include "base/cache.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "kernels/runtime/isa.hpp"
#include "schemes/registry.hpp"

namespace octopir::model {
namespace {

// Schemes count their work in nominal nanoseconds of one core, so these bound a ladder's time
// before anything has been measured.
constexpr double kServerWorkPerThread = 0.2e9;  ///< of the top rung's answer, or of a set-up
constexpr double kClientWork = 0.35e9;          ///< of all the rungs together

/// Some set-ups are slow on the smallest database too, so the first that is timed may take longer.
constexpr double kFirstSetupBudgets = 2;

/// A smaller database than this shows a scheme's overheads, and not its rate.
constexpr u64 kFewestRecords = 64;

constexpr u64 kScanBytes = 256 * kMiB;
constexpr int kScanRepeats = 2;

constexpr auto kModulusKey = "scheme.modulus_bits";
constexpr u64 kShortestModulusBits = 768;

double client_work(const Work& work) { return work.query + work.decode; }

/// A database that the caches hold little of.
u64 most_records() {
  u64 bytes = 256 * kMiB;
#ifdef _SC_LEVEL3_CACHE_SIZE
  bytes = std::max<u64>(bytes, 8 * std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 0L));
#endif
  return std::bit_floor(std::min(bytes, 2 * kGiB) / kCalibrationRecordBytes);
}

std::optional<Scheme> scheme_on(u64 records, const Settings& settings) {
  try {
    return make_scheme({records, kCalibrationRecordBytes}, settings);
  } catch (const Error& error) {
    if (error.status() != Status::bad_input) throw;
    return std::nullopt;
  }
}

/// The records of the largest database within the budgets, or 1 if there is none.
u64 top_records(const Settings& settings, double server_budget) {
  for (u64 records = most_records(); records > 1; records /= 2) {
    const std::optional<Scheme> scheme = scheme_on(records, settings);
    if (!scheme) continue;
    const Work& work = scheme->profile.work;
    if (work.scan + work.repeated + work.later <= server_budget &&
        client_work(work) <= kClientWork) {
      return records;
    }
  }
  return 1;
}

/// The settings with half the modulus, if the scheme has one that can be halved. The search for
/// a key's primes then takes a tenth of the time, and a product a quarter.
std::optional<Settings> with_shorter_modulus(Settings settings) {
  const Scheme scheme = make_scheme({1, kCalibrationRecordBytes}, settings);
  for (const auto& [name, value] : scheme.profile.parameters) {
    const u64* bits = std::get_if<u64>(&value);
    if ("scheme." + name != kModulusKey || bits == nullptr) continue;
    const u64 half = round_up(*bits / 2, 128);
    settings.set(kModulusKey, {{static_cast<std::int64_t>(half)}, "the calibration"});
    if (half >= kShortestModulusBits && scheme_on(1, settings)) return settings;
  }
  return std::nullopt;
}

bool has_option(const SchemeType& type, std::string_view key) {
  return std::ranges::any_of(type.options,
                             [&](const Option& option) { return "scheme." + option.name == key; });
}

Rates climb_ladder(Settings settings, u64 ranks, Payload& payload) {
  const double server_budget =
      kServerWorkPerThread * omp_get_max_threads() * static_cast<double>(ranks);
  u64 records = top_records(settings, server_budget);
  while (records < kFewestRecords && has_option(scheme_type(settings), kModulusKey)) {
    std::optional<Settings> shorter = with_shorter_modulus(settings);
    if (!shorter) break;
    settings = *std::move(shorter);
    records = top_records(settings, server_budget);
  }

  Rates rates{.ranks = static_cast<double>(ranks)};
  double spent = 0;
  double setup_budget = kFirstSetupBudgets * server_budget;
  for (u64 i = 0; i < rates.rungs.size() && records > 0; ++i, records /= 4) {
    const Blocks blocks{records, kCalibrationRecordBytes};
    const Scheme scheme = make_scheme(blocks, settings);
    const Work& work = scheme.profile.work;
    spent += client_work(work);
    if (i > 0 && (spent > kClientWork || 4 * records < kFewestRecords)) break;
    const bool with_setup = work.setup <= setup_budget;
    if (with_setup) setup_budget = server_budget;
    rates.rungs.at(i) = time_lookup(scheme, blocks, ranks, payload, with_setup);
  }
  return rates;
}

Digest cache_name(std::string_view subject, u64 ranks) {
  std::error_code ignored;
  const fs::path program = "/proc/self/exe";
  std::string text = fmt::format("{} {}\n{}\n{} {} {} {}\n", fs::file_size(program, ignored),
                                 fs::last_write_time(program, ignored).time_since_epoch().count(),
                                 kernels::processor_name(), kernels::name_of(kernels::isa_cap()),
                                 omp_get_max_threads(), omp_get_num_procs(), ranks);
  return sha256(bytes_of(text.append(subject)));
}

}  // namespace

Calibration::Calibration(u64 ranks, bool afresh)
    : ranks_(std::min<u64>(ranks, std::max(omp_get_num_procs() / omp_get_max_threads(), 1))),
      afresh_(afresh) {}

template <class Value>
Value Calibration::cached(std::string_view subject, const std::function<Value()>& measure) {
  Value value{};
  const ByteSpan image(reinterpret_cast<u8*>(&value), sizeof value);
  static_assert(std::is_trivially_copyable_v<Value>);
  const CacheEntry entry("rates", cache_name(subject, ranks_));
  if (!afresh_ && entry.read_into(image)) return value;
  if (!std::exchange(announced_, true)) {
    note(fmt::format("calibrating on {}, which takes about a second a scheme and is then cached",
                     counted(ranks_ * omp_get_max_threads(), "thread")));
  }
  value = measure();
  entry.write(image);
  return value;
}

Rates Calibration::rates_of(const Settings& settings) {
  std::string subject;
  for (const auto& [key, setting] : settings.all()) {
    subject += fmt::format("{} = {}\n", key, setting.value.as_toml());
  }
  return cached<Rates>(subject, [&] { return climb_ladder(settings, ranks_, payload_); });
}

std::vector<ScanRate> Calibration::scan_rates(Scan scan) {
  struct Rows {
    std::array<ScanRate, 32> rates;
    u64 count = 0;
  };
  const std::string_view family = family_of(scan);
  const Rows rows = cached<Rows>(family, [&] {
    const kernels::Probe& probe =
        *std::ranges::find(kernels::probes(), family, &kernels::Probe::name);
    Rows made;
    for (const kernels::Measurement& row : probe.measure({kScanBytes, kScanRepeats})) {
      if (const auto rate = scan_rate_in(row)) made.rates.at(made.count++) = *rate;
    }
    return made;
  });
  return {rows.rates.data(), rows.rates.data() + rows.count};
}

}  // namespace octopir::model
