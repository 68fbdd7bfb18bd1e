// Cutting CSV into rows of fields: RFC 4180, with any separator and any line ending. As in
// spreadsheets, a quote within an unquoted field is an ordinary character.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/bytes.hpp"

namespace octopir::csv {

struct Syntax {
  char separator = ',';
  bool padded = false;  ///< spaces around a field, outside any quotes, are no part of it
};

/// One row, in buffers that the next one uses again.
struct Fields {
  std::string text;
  std::vector<u64> ends;

  u64 size() const { return ends.size(); }

  std::string_view operator[](u64 i) const {
    const u64 begin = i == 0 ? 0 : ends[i - 1];
    return {text.data() + begin, ends[i] - begin};
  }
};

class Splitter {
 public:
  /// Called at each CR or LF outside quotes, so some rows have no fields.
  using Visit = std::function<void(const Fields&)>;

  virtual ~Splitter() = default;

  /// Takes the next part of the text. False, for good, if more text follows a closing quote.
  [[nodiscard]] virtual bool feed(std::string_view text) = 0;
};

/// libcsv's splitter, or own_splitter() in a build without that library.
std::unique_ptr<Splitter> splitter(Syntax syntax, Splitter::Visit visit);

/// For machines that lack libcsv. The tests hold the two to the same rows, as digests depend on it.
std::unique_ptr<Splitter> own_splitter(Syntax syntax, Splitter::Visit visit);

bool has_libcsv();

}  // namespace octopir::csv
