#include "schemes/dpf/dpf.hpp"
#include "schemes/dpf/keys.hpp"
#include "schemes/linear/linear.hpp"

namespace octopir::dpf {
namespace {

using linear::Matrix;

class DpfClient : public Client {
 public:
  explicit DpfClient(const Matrix& matrix) : matrix_(matrix) {}

  Request query(Wanted wanted, Hint /*hint*/) const override {
    Request request;
    for (Bytes& key : make_keys(depth_for(matrix_.rows), matrix_.row_of(wanted.front()))) {
      request.queries.push_back({std::move(key)});
    }
    return request;
  }

  Decoded decode(Wanted wanted, const Secret& /*secret*/, Replies replies) const override {
    return linear::decode_sum(matrix_, wanted, replies);
  }

 private:
  Matrix matrix_;
};

}  // namespace

std::unique_ptr<const Client> make_client(const Profile& profile) {
  return std::make_unique<DpfClient>(geometry_of<Matrix>(profile));
}

}  // namespace octopir::dpf
