#include "pack/csv_splitter.hpp"

#ifdef OCTOPIR_LIBCSV
#include <csv.h>
#endif

#include <exception>
#include <new>

namespace octopir::csv {
namespace {

class OwnSplitter final : public Splitter {
 public:
  OwnSplitter(Syntax syntax, Visit visit) : syntax_(syntax), visit_(std::move(visit)) {}

  bool feed(std::string_view text) override {
    for (const char c : text) {
      if (!take(c)) return false;
    }
    return true;
  }

 private:
  enum class At { start, plain, quoted, quote, padding };

  bool take(char c) {
    if (at_ == At::quoted) {
      at_ = c == '"' ? At::quote : keep(c, At::quoted);
    } else if (c == syntax_.separator) {
      end_field();
    } else if (c == '\r' || c == '\n') {
      end_row();
    } else if (at_ == At::plain) {
      keep(c, At::plain);
    } else if (c == ' ' && syntax_.padded) {
      if (at_ == At::quote) at_ = At::padding;
    } else if (at_ == At::start) {
      at_ = c == '"' ? At::quoted : keep(c, At::plain);
    } else if (at_ == At::quote && c == '"') {
      at_ = keep(c, At::quoted);
    } else {
      return false;
    }
    return true;
  }

  At keep(char c, At next) {
    row_.text.push_back(c);
    return next;
  }

  void end_field() {
    if (at_ == At::plain && syntax_.padded) row_.text.resize(row_.text.find_last_not_of(' ') + 1);
    row_.ends.push_back(row_.text.size());
    at_ = At::start;
  }

  void end_row() {
    if (at_ != At::start || row_.size() > 0) end_field();
    visit_(row_);
    row_.text.clear();
    row_.ends.clear();
  }

  Syntax syntax_;
  Visit visit_;
  Fields row_;
  At at_ = At::start;
};

#ifdef OCTOPIR_LIBCSV

class LibcsvSplitter final : public Splitter {
 public:
  LibcsvSplitter(Syntax syntax, Visit visit) : visit_(std::move(visit)) {
    csv_init(&parser_, kStrict);
    csv_set_delim(&parser_, syntax.separator);
    csv_set_blk_size(&parser_, 64 * kKiB);
    csv_set_space_func(
        &parser_, syntax.padded ? +[](u8 c) -> int { return c == ' ' ? 1 : 0; } : +[](u8) -> int {
          return 0;
        });
  }
  LibcsvSplitter(LibcsvSplitter&&) = delete;
  ~LibcsvSplitter() override { csv_free(&parser_); }

  // Only the strict mode notices text after a closing quote. It also stops at a quote in an
  // unquoted field, and is then led past that one character.
  bool feed(std::string_view text) override {
    while (true) {
      text.remove_prefix(parse(text, kStrict));
      if (text.empty()) return true;
      if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
      if (parser_.quoted != 0) return false;
      text.remove_prefix(parse(text.substr(0, 1), CSV_REPALL_NL));
    }
  }

 private:
  static constexpr u8 kStrict = CSV_STRICT | CSV_REPALL_NL;

  u64 parse(std::string_view text, u8 options) {
    csv_set_opts(&parser_, options);
    const u64 taken = csv_parse(&parser_, text.data(), text.size(), on_field, on_row, this);
    if (thrown_) std::rethrow_exception(thrown_);
    return taken;
  }

  /// Exceptions may not pass through C.
  template <class Step>
  static void guarded(void* context, Step step) {
    auto& self = *static_cast<LibcsvSplitter*>(context);
    try {
      if (!self.thrown_) step(self);
    } catch (...) {
      self.thrown_ = std::current_exception();
    }
  }

  static void on_field(void* text, size_t bytes, void* context) {
    guarded(context, [&](LibcsvSplitter& self) {
      self.row_.ends.push_back(self.row_.text.append(static_cast<char*>(text), bytes).size());
    });
  }

  static void on_row(int /*terminator*/, void* context) {
    guarded(context, [](LibcsvSplitter& self) {
      self.visit_(self.row_);
      self.row_.text.clear();
      self.row_.ends.clear();
    });
  }

  csv_parser parser_{};
  Visit visit_;
  Fields row_;
  std::exception_ptr thrown_;
};

using UsualSplitter = LibcsvSplitter;
#else
using UsualSplitter = OwnSplitter;
#endif

}  // namespace

std::unique_ptr<Splitter> splitter(Syntax syntax, Splitter::Visit visit) {
  return std::make_unique<UsualSplitter>(syntax, std::move(visit));
}

std::unique_ptr<Splitter> own_splitter(Syntax syntax, Splitter::Visit visit) {
  return std::make_unique<OwnSplitter>(syntax, std::move(visit));
}

bool has_libcsv() { return !std::is_same_v<UsualSplitter, OwnSplitter>; }

}  // namespace octopir::csv
