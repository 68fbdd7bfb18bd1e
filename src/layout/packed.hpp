// The packed layout: records of any size share blocks, and the directory lists where each one is.
// Records that were files also have names, in order.
#pragma once

#include "layout/layout.hpp"

namespace octopir::packed {

const Layout& layout();

/// The files' names, by index; none for other records. They may hold any bytes.
std::vector<std::string> names_in(const Directory& directory);

}  // namespace octopir::packed
