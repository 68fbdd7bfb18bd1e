// Sound databases and schemes for the targets to start from. Each is made when it is first needed.
#pragma once

#include "config/settings.hpp"
#include "store/database_file.hpp"

namespace octopir::fuzz {

Bytes contents_of(const fs::path& path);

/// A path in this process's scratch directory, which also holds its cache.
fs::path scratch_path(const std::string& name);

/// A new file there, which is not flushed to disk.
fs::path scratch_file(const std::string& name, ByteView bytes);

/// The paths of a fixed database, one of lines, one of files and a keyed one. The last two have
/// the key kSampleKey.
const std::vector<fs::path>& sample_databases();
inline constexpr const char* kSampleKey = "paris";

/// Paged ones that have it too: a table with column names, and files that are split.
const std::vector<fs::path>& paged_samples();

Settings scheme_named(const std::string& name);

/// The first and the last case of each scheme's conformance deck.
const std::vector<Settings>& sample_schemes();

/// The bytes of a directory's head that come before its hashes.
inline constexpr u64 kHeadNumberBytes = 88;

/// What a digest covers of each array of a directory's body, as far as that goes.
std::vector<Digest> hashes_of(const Header& header, ByteView body);

/// A head that starts with `numbers`, and has the hashes and the digest that they and `body` call
/// for, as a forger would give it. So a fuzzer gets past those.
Bytes forged_head(ByteView numbers, ByteView body);

}  // namespace octopir::fuzz
