// A scheme as the text that messages carry, and the scheme that such a text describes.
#pragma once

#include <functional>

#include "layout/shape.hpp"
#include "protocol/envelope.hpp"
#include "schemes/fingerprint.hpp"
#include "schemes/scheme.hpp"

namespace octopir {

inline constexpr u64 kMaxParameterBytes = 4 * kKiB;

/// A database speaks one version of the messages: 2 if its blocks prove themselves, and
/// otherwise 1.
u64 message_version_for(const Shape& shape);

Subject subject_for(const Digest& database, const Shape& shape, const Profile& profile);

/// Builds the scheme that a message describes, from this program's own code. It takes the scheme's
/// options from `parameters`. In version 2 the scheme also gets the other lines, as
/// `geometry.<name>`, and takes those that it would otherwise tune. All else follows from these,
/// and must give the message's fingerprint.
///
/// `wishes` are the user's. A weak scheme is refused unless they set `scheme.insecure`, and so is
/// one that differs from any other key of [scheme] that they set.
Scheme rebuild_scheme(const Opened& message, const Shape& shape, std::string_view parameters,
                      const Settings& wishes);

/// `wishes`, but taking a weak scheme too: for a server, whose secrets are not at stake.
Settings accepting_weak(Settings wishes);

/// Takes a warning for the user.
using Warn = std::function<void(std::string_view)>;

void warn_if_weak(const Profile& profile, const Warn& warn);

}  // namespace octopir
