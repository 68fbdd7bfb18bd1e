// The one form in which the paged layout hashes, stores and compares a key.
#pragma once

#include <string>

#include "layout/shape.hpp"

namespace octopir::paged {

/// Replaces `form`: by hexadecimal digits in small letters, or else by the text in Unicode's NFC,
/// with its case folded if the rule says so. Of bytes that are not UTF-8, only ASCII is folded.
/// Returns false if the rule asks for hexadecimal, and the key is not that.
bool put_key_form(KeyRule rule, std::string_view key, std::string& form);

/// The form of an index: its little-endian bytes, without the zeros at their end.
std::string index_form(u64 index);
u64 index_in(std::string_view form);

}  // namespace octopir::paged
