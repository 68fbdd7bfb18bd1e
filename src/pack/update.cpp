#include "pack/update.hpp"

#include <set>
#include <unordered_map>

#include "base/log.hpp"
#include "base/text.hpp"
#include "layout/proof.hpp"
#include "pack/changes.hpp"
#include "pack/pack_paged.hpp"
#include "pack/page_editor.hpp"

namespace octopir {
namespace {

u64 next_version(const DatabaseFile& old, const UpdateOptions& options) {
  if (!layout_of(old.shape()).proves_blocks()) {
    fail(Status::bad_input,
         "{} has the layout '{}', which cannot be updated; pack it with --layout paged",
         old.origin(), layout_of(old.shape()).name());
  }
  if (!old.header().has_keys() && (options.put || options.remove)) {
    fail(Status::bad_input,
         "{} has indices, and so no keys to put or delete; pack it again, with --version-number {}",
         old.origin(), old.header().version + 1);
  }
  const u64 version = options.version.value_or(old.header().version + 1);
  if (version <= old.header().version) {
    fail(Status::bad_input, "{} has version {} already; give --version-number a higher one",
         old.origin(), old.header().version);
  }
  return version;
}

/// The number of pages that changed, or nothing if they lack room.
std::optional<u64> edit_pages(const DatabaseFile& old, const paged::Description& next,
                              std::span<const paged::Change> changes, const fs::path& output,
                              const MakeSignature& sign) {
  DatabaseWriter writer(next.header, output, next.recipe);
  paged::PageEditor editor(old, writer);
  if (!editor.apply(changes)) return std::nullopt;
  editor.copy_the_rest();
  finish_paged(writer, {editor.ranges(), editor.leaves(), next.columns}, sign);
  writer.commit();
  return editor.pages_changed();
}

void repack(const DatabaseFile& old, const paged::Description& next,
            std::span<const paged::Change> changes, const fs::path& output,
            const MakeSignature& sign) {
  std::unordered_map<std::string_view, std::set<u64>> changed;  // the parts of each key
  for (const paged::Change& change : changes) changed[change.key].insert(change.part);
  const auto read = [&](const paged::VisitEntry& visit) {
    Progress progress("reading " + old.origin(), old.shape().payload_bytes());
    for (u64 number = 0; number < old.shape().blocks; ++number) {
      const Bytes block = old.block(number);
      paged::each_entry(ByteView(block).first(paged::page_bytes(old.shape())),
                        [&](const paged::Entry& entry) {
                          const auto parts = changed.find(entry.key);
                          if (parts == changed.end() || !parts->second.contains(entry.part))
                            visit(entry);
                        });
      progress.advance(block.size());
    }
    for (const paged::Change& change : changes) paged::each_entry(change.entry, visit);
  };
  paged::write_pages({}, read, next, output, sign);
}

}  // namespace

Findings update(const DatabaseFile& old, const UpdateOptions& options, const fs::path& output,
                const MakeSignature& sign) {
  const u64 version = next_version(old, options);
  layout_of(old.shape()).validate(old);
  old.claim(output);
  paged::Changes changes = paged::read_changes(old, options, output);
  paged::Description next{changes.header, Bytes(old.header().column_bytes), old.map().recipe};
  next.header.version = version;
  if (!next.columns.empty()) old.read(kColumns, 0, next.columns);

  const auto last_step = [&](const Header& header, const Digest& digest) {
    old.require_current();
    return sign ? sign(header, digest) : Bytes{};
  };
  if (const auto pages = edit_pages(old, next, changes.entries, output, last_step)) {
    changes.findings.push_back(
        {"pages", fmt::format("{} of {} changed; the geometry is kept", with_commas(*pages),
                              with_commas(old.shape().blocks))});
  } else {
    note(old.origin() + ": the pages have no room for these changes, so it is repacked");
    repack(old, next, changes.entries, output, last_step);
    changes.findings.push_back({"pages", "all new: repacked, with another geometry"});
  }
  return std::move(changes.findings);
}

}  // namespace octopir
