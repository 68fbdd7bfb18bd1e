// The fixed layout: record i is block i, and there is no directory.
#pragma once

#include "layout/layout.hpp"

namespace octopir::fixed {

const Layout& layout();

}  // namespace octopir::fixed
