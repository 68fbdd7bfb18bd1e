#include "schemes/chor/chor.hpp"
#include "schemes/linear/linear.hpp"

namespace octopir::chor {
namespace {

using linear::Matrix;

class ChorClient : public Client {
 public:
  ChorClient(const Matrix& matrix, u64 servers) : matrix_(matrix), servers_(servers) {}

  /// Every share but the last is random, and the last makes their sum the row's unit vector.
  Request query(Wanted wanted, Hint /*hint*/) const override {
    const u64 row = matrix_.row_of(wanted.front());
    Bytes last(ceil_div(matrix_.rows, 8));
    for (u64 i = 0; i < last.size(); ++i) last[i] = mask_if_equal(i, row / 8) & 1 << row % 8;

    Request request;
    for (u64 server = 1; server < servers_; ++server) {
      Bytes share(last.size());
      fill_random(share);
      linear::xor_into(last, share);
      request.queries.push_back({std::move(share)});
    }
    request.queries.push_back({std::move(last)});
    return request;
  }

  Decoded decode(Wanted wanted, const Secret& /*secret*/, Replies replies) const override {
    return linear::decode_sum(matrix_, wanted, replies);
  }

 private:
  Matrix matrix_;
  u64 servers_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<ChorClient>(geometry_of<Matrix>(profile), profile.servers);
}

}  // namespace octopir::chor
