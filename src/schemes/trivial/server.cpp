#include "schemes/trivial/server.hpp"

namespace octopir::trivial {
namespace {

class Copying : public Evaluation {
 public:
  Copying(u64 batch, u64 shard_bytes) : copies_(batch) {
    for (Bytes& copy : copies_) copy.reserve(shard_bytes);
  }

  void scan(const Tile& tile) override {
    for (Bytes& copy : copies_) append(copy, tile.bytes);
  }

  Parts finish_scan() override { return std::move(copies_); }

 private:
  Parts copies_;
};

class TrivialServer : public Server {
 public:
  explicit TrivialServer(Blocks blocks) : blocks_(blocks) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override {
    return std::make_unique<Copying>(batch.size(), rows.size() * blocks_.bytes);
  }

  std::string kernel(u64 /*batch*/) const override { return "copy"; }

 private:
  Blocks blocks_;
};

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<TrivialServer>(geometry_of<Blocks>(profile));
}

}  // namespace octopir::trivial
