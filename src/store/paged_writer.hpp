// Finishing a paged file, once its pages are written.
#pragma once

#include "store/writer.hpp"

namespace octopir {

/// Makes the signature of a database that is about to take its name.
using MakeSignature = std::function<Bytes(const Header&, const Digest&)>;

struct PagedDirectory {
  std::vector<u64> ranges;
  std::vector<Digest> leaves;
  Bytes columns;
};

/// Writes the leaves, their roots and the rest of the directory, and with `sign`, the signature.
/// The writer is then ready to commit.
void finish_paged(const DatabaseWriter& writer, const PagedDirectory& directory,
                  const MakeSignature& sign);

}  // namespace octopir
