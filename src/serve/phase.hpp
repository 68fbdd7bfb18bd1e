// Where a server is in its life. It only ever moves down this list.
#pragma once

namespace octopir {

enum class ServerPhase {
  loading,  ///< its first version; later ones load while it is ready
  ready,
  stopping,  ///< on a signal: it answers the lookups under way, and takes no more
  stuck,     ///< the ranks did not finish a pass, and the job is about to end
};

}  // namespace octopir
