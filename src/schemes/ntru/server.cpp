#include "schemes/ntru/server.hpp"

#include "schemes/ntru/server/summation.hpp"

namespace octopir::ntru {
namespace {

class NtruServer final : public Server {
 public:
  explicit NtruServer(const Plan& plan) : plan_(plan) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override {
    std::vector<Leaves> queries = read_batch(plan_, batch);
    return plan_.tuned() ? begin_tuned(plan_, queries, rows)
                         : begin_paper(plan_, std::move(queries));
  }

  std::string kernel(u64 /*batch*/) const override {
    return fmt::format("ntt_{}", kernels::residue_kernels().name);
  }

 private:
  Plan plan_;
};

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<NtruServer>(geometry_of<Plan>(profile));
}

}  // namespace octopir::ntru
