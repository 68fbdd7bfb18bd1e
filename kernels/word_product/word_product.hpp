// Products of 16-bit words and matrices modulo 2^47 + 5: all the arithmetic of Aguilar-Melchor and
// Gaborit's scheme.
//
// A flat array of bytes is cut into items, and an item into slices of 48 little-endian words, the
// last one filled up with zeros. With n matrices B_0 ... B_(n-1) of 48 rows, each group of n
// consecutive items gives one row of output for each slice of an item:
//
//   out[g * slices + s] += sum over i < n of (slice s of item g * n + i) * B_i
//
// In every array that is passed, a residue takes 6 bytes, little-endian, at any alignment.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/runtime/isa.hpp"

namespace octopir::kernels::word_product {

using u8 = std::uint8_t;
using u64 = std::uint64_t;

inline constexpr u64 kPrime = (u64{1} << 47) + 5;
inline constexpr u64 kResidueBytes = 6;
inline constexpr u64 kSliceWords = 48;
inline constexpr u64 kSliceBytes = 2 * kSliceWords;

/// Row-major matrices of kSliceWords rows, one after another. Every entry is below kPrime.
struct Matrices {
  const u8* residues = nullptr;
  u64 count = 0;    ///< at least 1
  u64 columns = 0;  ///< a multiple of 48
};

/// The part of the flat array that is at hand. All other bytes count as zeros, so the products of
/// windows that meet anywhere, even inside a word, add up to the product of their union.
struct Window {
  std::span<const u8> bytes;
  u64 offset = 0;  ///< of bytes[0], from the start of the group that `out` starts with
  u64 item_bytes = 0;

  u64 slices() const { return (item_bytes + kSliceBytes - 1) / kSliceBytes; }
};

/// What multiply_add computes.
void multiply_add_reference(const Matrices& matrices, const Window& window, u8* out);

struct Tile;

/// A tuned way to multiply. It works on strips of the matrices' columns, and keeps one matrix's
/// part of a strip, a panel, in a form of its own.
struct Variant {
  const char* name;
  Feature needs;
  u64 strip_columns;
  u64 panel_bytes;
  u64 tile_matrices;  ///< the most in one Tile: their panels stay in the level 2 cache

  void (*make_panel)(const u8* residues, u64 row_bytes, u8* panel);
  void (*multiply_add)(const Tile& tile);

  /// into[i] = (into[i] + from[i]) mod kPrime, on the calling thread, for a multiple of 48
  /// residues.
  void (*add)(const u8* from, u8* into, u64 count);
};

std::span<const Variant> variants();

/// Matrices in a variant's form: for each strip, the panels of all the matrices.
struct Panels {
  const Variant* variant = nullptr;
  const u8* data = nullptr;
  u64 count = 0;
  u64 columns = 0;
};

u64 storage_bytes(const Variant& variant, const Matrices& matrices);

/// The panels live in `storage`, which has storage_bytes at any alignment.
Panels make_panels(const Variant& variant, const Matrices& matrices, u8* storage);

/// Adds the window's products to `out`, on all OpenMP threads. `out` holds residues below kPrime,
/// for every group up to the last that the window touches. No branch or address depends on the
/// values of words or residues.
void multiply_add(const Panels& panels, const Window& window, u8* out);

}  // namespace octopir::kernels::word_product
