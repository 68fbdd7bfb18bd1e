#include "schemes/trivial/trivial.hpp"

namespace octopir::trivial {
namespace {

class TrivialClient : public Client {
 public:
  explicit TrivialClient(Blocks blocks) : blocks_(blocks) {}

  Request query(Wanted /*wanted*/, Hint /*hint*/) const override { return {.queries = {Query{}}}; }

  Decoded decode(Wanted wanted, const Secret& /*secret*/, Replies replies) const override {
    const ByteView everything = replies.front().value().bytes;
    return {.blocks = {copy_of(everything.subspan(wanted.front() * blocks_.bytes, blocks_.bytes))}};
  }

 private:
  Blocks blocks_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<TrivialClient>(geometry_of<Blocks>(profile));
}

}  // namespace octopir::trivial
