#include "schemes/goldberg/goldberg.hpp"
#include "schemes/goldberg/liars.hpp"
#include "schemes/linear/linear.hpp"

namespace octopir::goldberg {
namespace {

using linear::Matrix;

class GoldbergClient : public Client {
 public:
  GoldbergClient(const Matrix& matrix, u64 servers, u64 privacy)
      : matrix_(matrix), servers_(servers), privacy_(privacy) {}

  /// Each row has a random polynomial of degree t, whose constant term is 1 for the wanted row and
  /// 0 for the others.
  Request query(Wanted wanted, Hint /*hint*/) const override {
    const u64 row = matrix_.row_of(wanted.front());
    Secret polynomials((privacy_ + 1) * matrix_.rows);
    const ByteSpan coefficients = polynomials.reveal();
    for (u64 i = 0; i < matrix_.rows; ++i) coefficients[i] = mask_if_equal(i, row) & 1;
    fill_random(coefficients.subspan(matrix_.rows));

    Request request;
    for (Bytes& values : share(coefficients, matrix_.rows, servers_)) {
      request.queries.push_back({std::move(values)});
    }
    return request;
  }

  /// The replies are shares of the wanted row. All of it is checked, whichever block is wanted.
  Decoded decode(Wanted wanted, const Secret& /*secret*/, Replies replies) const override {
    Shares shares{.width = matrix_.row_bytes()};
    for (u64 server = 0; server < replies.size(); ++server) {
      if (!replies[server]) continue;
      shares.servers.push_back(server);
      append(shares.values, replies[server]->bytes);
    }
    const Servers honest = honest_servers(shares, privacy_);
    Servers suspects = all_but(shares.servers, honest);
    if (!suspects.empty()) shares = shares.only(honest);

    Decoded decoded = matrix_.open(reconstruct(shares, privacy_), wanted.front());
    decoded.suspects = std::move(suspects);
    return decoded;
  }

 private:
  Matrix matrix_;
  u64 servers_;
  u64 privacy_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<GoldbergClient>(geometry_of<Matrix>(profile), profile.servers,
                                          profile.replies_needed - 1);
}

}  // namespace octopir::goldberg
