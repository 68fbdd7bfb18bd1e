// A failure in the middle of a pass, which does not stop the ranks' messages.
#pragma once

#include <exception>

namespace octopir {

/// A rank that has failed, or has heard of a failure, does no more work, and sends excuses in place
/// of its bytes. So the ranks stay in step with no vote after each stage: they agree at the end.
class Trouble {
 public:
  bool any() const { return heard_ || own_; }

  /// Does `work`, unless there is trouble already, and keeps what it throws.
  template <class Work>
  void attempt(Work&& work) {
    try {
      if (!any()) work();
    } catch (...) {
      own_ = std::current_exception();
    }
  }

  void hear() { heard_ = true; }

  /// This rank's own failure, if it had one: for Ranks::agree.
  void rethrow() const {
    if (own_) std::rethrow_exception(own_);
  }

 private:
  std::exception_ptr own_;
  bool heard_ = false;
};

}  // namespace octopir
