#include "engine/transformed.hpp"

#include <omp.h>

#include "schemes/server.hpp"
#include "schemes/transform.hpp"
#include "store/recent_spans.hpp"

namespace octopir {
namespace {

class TransformedDatabase final : public Database {
 public:
  TransformedDatabase(std::unique_ptr<const Server> server, const Database& stored)
      : server_(std::move(server)), form_(as<const HasTransform>(*server_)), stored_(stored) {}

  const Header& header() const override { return stored_.header(); }
  std::vector<Digest> hashes() const override { return stored_.hashes(); }
  std::string origin() const override { return stored_.origin(); }
  Digest digest() const override { return stored_.digest(); }
  void read(ArrayIndex array, u64 offset, ByteSpan out) const override {
    stored_.read(array, offset, out);
  }

  void load(u64 offset, ByteSpan out) const override {
    const Range from = form_.source_of({offset, offset + out.size()});
    Bytes source;
    for (u64 s = from.begin / kChecksumSpan; s * kChecksumSpan < from.end; ++s) {
      const Range part = Range{s, s + 1}.times(kChecksumSpan).overlap(from);
      const auto span = recent_.get({kPayload, s}, [&] {
        Bytes bytes(kChecksumSpan);
        stored_.load(s * kChecksumSpan, bytes);
        return bytes;
      });
      append(source, ByteView(*span).subspan(part.begin % kChecksumSpan, part.size()));
    }
    form_.transform(offset, source, out);
  }

  void reload(u64 offset, ByteSpan out) const override {
    const Range from = form_.source_of({offset, offset + out.size()});
    Bytes source(from.size());
    stored_.reload(from.begin, source);
    form_.transform(offset, source, out);
  }

 private:
  std::unique_ptr<const Server> server_;
  const HasTransform& form_;
  const Database& stored_;

  /// A span is checked whole, and a thread makes several held ones from it in turn.
  mutable RecentSpans recent_{2 * kChecksumSpan * static_cast<u64>(omp_get_max_threads())};
};

}  // namespace

std::shared_ptr<const Database> held_database(const Profile& profile, const Database& database) {
  std::unique_ptr<const Server> server = make_server(profile);
  if (dynamic_cast<const HasTransform*>(server.get()) == nullptr) {
    return {&database, [](const Database* /*not owned*/) {}};
  }
  return std::make_shared<TransformedDatabase>(std::move(server), database);
}

}  // namespace octopir
