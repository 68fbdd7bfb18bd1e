#include "protocol/message_file.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace octopir {

Bytes read_message(File& file, Kind kind, u64 most_bytes) {
  Bytes message(kHeaderBytes);
  message.resize(file.read(message));
  const u64 stated = stated_length(message, kind, file.name());
  if (stated > most_bytes) {
    refuse_message(
        kind, file.name(),
        fmt::format("{} of {}, where at most {} are expected; it is damaged, or was made "
                    "for another database",
                    name_of(kind), counted(stated, "byte"), with_commas(most_bytes)));
  }
  // A pipe has no size to check the header against, so memory is taken as the bytes come.
  message.reserve(std::min(stated, file.size()));
  while (message.size() < stated) {
    const u64 have = message.size();
    message.resize(std::min(stated, have + kMiB));
    const u64 got = have + file.read(std::span(message).subspan(have));
    if (got < message.size()) refuse_length(kind, file.name(), got, stated);
  }
  return message;
}

Bytes read_only_message(const fs::path& path, Kind kind, u64 most_bytes) {
  File file = File::for_reading(path);
  Bytes message = read_message(file, kind, most_bytes);
  if (std::array<u8, 1> more{}; file.read(more) > 0) {
    refuse_length(kind, file.name(), std::max<u64>(file.size(), message.size() + 1),
                  message.size());
  }
  return message;
}

bool is_public_file(const fs::path& path) {
  std::error_code ignored;
  std::array<u8, 8> magic{};
  if (fs::is_regular_file(path, ignored)) File::for_reading(path).read(magic);
  return text_of(magic) == "octopirT";
}

}  // namespace octopir
