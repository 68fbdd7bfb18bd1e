#include "kernels/runtime/isa.hpp"

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace octopir::kernels {
namespace {

#ifdef __x86_64__
/// Clang's __builtin_cpu_supports does not know VAES. CPUID traps in a virtual machine: ask once.
bool has_vaes() {
  static const bool found = [] {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_VAES) != 0;
  }();
  return found;
}
#endif

bool present(Feature feature) {
#ifdef __x86_64__
  switch (feature) {
    case Feature::none:
      return true;
    case Feature::avx2:
      return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
             __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    case Feature::aesni:
      return present(Feature::avx2) && __builtin_cpu_supports("aes");
    case Feature::avx512f:
      return present(Feature::avx2) && __builtin_cpu_supports("avx512f") &&
             __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
             __builtin_cpu_supports("avx512vl");
    case Feature::ifma:
      return present(Feature::avx512f) && __builtin_cpu_supports("avx512ifma");
    case Feature::gfni:
      return present(Feature::avx512f) && __builtin_cpu_supports("avx512vbmi") &&
             __builtin_cpu_supports("gfni");
    case Feature::vaes:
      return present(Feature::avx512f) && __builtin_cpu_supports("aes") && has_vaes();
    case Feature::vnni:
      return present(Feature::avx512f) && __builtin_cpu_supports("avx512vnni");
  }
#endif
  return feature == Feature::none;
}

Isa lowest_cap_allowing(Feature feature) {
  switch (feature) {
    case Feature::none:
      return Isa::portable;
    case Feature::avx2:
    case Feature::aesni:
      return Isa::avx2;
    case Feature::avx512f:
      return Isa::avx512f;
    default:
      return Isa::avx512;
  }
}

Isa cap_from_environment() {
  const char* text = std::getenv("OCTOPIR_ISA");
  if (text == nullptr || *text == '\0') return Isa::avx512;
  if (const auto isa = isa_named(text)) return *isa;
  throw std::invalid_argument("OCTOPIR_ISA is '" + std::string(text) +
                              "'; set it to portable, avx2, avx512f or avx512, or unset it");
}

std::atomic<Isa>& cap_in_force() {
  static std::atomic<Isa> cap{cap_from_environment()};
  return cap;
}

/// The value of the first "field : value" line of /proc/cpuinfo, or nothing.
std::string cpuinfo(std::string_view field) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (colon != std::string::npos && line.substr(0, line.find('\t')) == field) {
      return line.substr(colon + 2);
    }
  }
  return {};
}

}  // namespace

std::string_view name_of(Isa isa) {
  constexpr std::array<std::string_view, kIsas.size()> names{"portable", "avx2", "avx512f",
                                                             "avx512"};
  return names.at(static_cast<std::size_t>(isa));
}

std::optional<Isa> isa_named(std::string_view name) {
  for (const Isa isa : kIsas) {
    if (name_of(isa) == name) return isa;
  }
  return std::nullopt;
}

Isa isa_cap() { return cap_in_force(); }

void set_isa_cap(Isa cap) { cap_in_force() = cap; }

bool usable(Feature feature) {
  return lowest_cap_allowing(feature) <= isa_cap() && present(feature);
}

std::string processor_name() {
  const std::string name = cpuinfo("model name");
  if (name.empty()) return "unknown processor";
  const std::string family = cpuinfo("cpu family");
  return family.empty() ? name : name + " (family " + family + ", model " + cpuinfo("model") + ")";
}

}  // namespace octopir::kernels
