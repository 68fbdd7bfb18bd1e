// Keys are matched byte for byte, so one that no client would type is as good as lost.
#pragma once

#include "pack/remarks.hpp"

namespace octopir {

/// Why a client would hardly type this key as it is, or null. One that `is_normalised` before it is
/// compared may be in any of Unicode's forms.
const Doubt* doubt_about_key(std::string_view key, bool may_have_comments, bool is_normalised);

}  // namespace octopir
