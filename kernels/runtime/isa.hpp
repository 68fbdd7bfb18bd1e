// Which instructions the kernels may use: what the processor has, capped by OCTOPIR_ISA.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace octopir::kernels {

/// What a kernel needs. Each is also the suffix of the files that are compiled for it.
enum class Feature {
  none,
  avx2,     ///< with FMA, BMI and BMI2
  aesni,    ///< with avx2
  avx512f,  ///< with BW, DQ and VL
  ifma,     ///< with avx512f
  gfni,     ///< with avx512f and VBMI
  vaes,     ///< with avx512f
  vnni,     ///< with avx512f
};

/// The caps that OCTOPIR_ISA can name, from the lowest.
enum class Isa { portable, avx2, avx512f, avx512 };
inline constexpr std::array kIsas{Isa::portable, Isa::avx2, Isa::avx512f, Isa::avx512};

std::string_view name_of(Isa isa);
std::optional<Isa> isa_named(std::string_view name);

/// The cap in force. It starts as OCTOPIR_ISA; throws std::invalid_argument if that names none.
Isa isa_cap();

/// Replaces the cap, for kernels that are chosen from now on.
void set_isa_cap(Isa cap);

/// Whether the processor has `feature` and the cap allows it.
bool usable(Feature feature);

/// The first usable entry of a table of variants, each with a `Feature needs`. A table runs from
/// the fastest variant to one that needs nothing.
template <class Variant>
const Variant& best_of(std::span<const Variant> variants) {
  for (const Variant& variant : variants) {
    if (usable(variant.needs)) return variant;
  }
  return variants.back();
}

/// The processor's model, with its family and model numbers where the system gives them.
std::string processor_name();

}  // namespace octopir::kernels
