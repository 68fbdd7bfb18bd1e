// Users' data as the fixed layout takes it: records of one size.
#pragma once

#include <functional>

#include "pack/input.hpp"
#include "pack/options.hpp"

namespace octopir {

struct FixedRecords {
  Shape shape;
  std::function<void(u64, ByteSpan)> read;  ///< from an offset; threads may call it at once
  Findings findings{};
};

// Each may spill beside `output`.

/// The input's bytes as they are, cut into the options' record_bytes.
FixedRecords open_binary(const PackOptions& options, const fs::path& output);

/// The rows of a NumPy array, or of an HDF5 dataset, each as the file stores it.
FixedRecords open_npy(const PackOptions& options, const fs::path& output);
FixedRecords open_dataset(const PackOptions& options, const fs::path& output);

/// Whichever of those the format is.
FixedRecords open_fixed(const PackOptions& options, InputFormat format, const fs::path& output);

// What those share.

/// Makes all of the input ready for read_at(), and returns its size.
u64 read_through(Input& input, const fs::path& output);

/// Any size beyond a record's limit comes out as just beyond it.
u64 capped_product(u64 bytes, u64 factor);

/// The shape of the database of an array's rows, with a finding that describes them.
FixedRecords rows_of_array(std::span<const u64> extents, u64 element_bytes,
                           const PackOptions& options, const std::string& name);

}  // namespace octopir
