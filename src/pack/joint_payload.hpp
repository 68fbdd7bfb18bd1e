// A database's payload, written by a whole crew.
#pragma once

#include "pack/crew.hpp"
#include "store/writer.hpp"

namespace octopir {

/// Gives `emit` these bytes of the payload, in order. Threads make different stretches at once.
using MakeStretch = std::function<void(Range stretch, const std::function<void(ByteView)>& emit)>;

/// Writes the payload and its checksums. Only the leader has a `writer`. Collective.
void write_jointly(const Crew& crew, const std::optional<DatabaseWriter>& writer,
                   const Header& header, const fs::path& output, const MakeStretch& make);

}  // namespace octopir
