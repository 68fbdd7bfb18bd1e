// What the program, unlike a library, may decide for its whole process: signals, the standard
// descriptors and the exit status.
#pragma once

namespace octopir::cli {

/// Comes first in main(). From then on a signal leaves no temporary file, a write past `ulimit -f`
/// fails like any other, and a library that ends the process does so with Status::environment.
void prepare_process();

}  // namespace octopir::cli
