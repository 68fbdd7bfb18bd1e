#include "serve/signals.hpp"

#include <atomic>
#include <csignal>

namespace octopir {
namespace {

std::atomic<bool> stop_flag = false;
std::atomic<bool> reload_flag = false;

template <std::atomic<bool>& Flag>
void raise_on(int signal, int flags = 0) {
  struct sigaction action {};
  action.sa_handler = [](int) { Flag = true; };
  action.sa_flags = SA_RESTART | flags;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void hear_requests() {
  raise_on<stop_flag>(SIGUSR1);
  raise_on<reload_flag>(SIGHUP);
  raise_on<reload_flag>(SIGUSR2);
}

void hear_interruptions() {
  raise_on<stop_flag>(SIGTERM);
  raise_on<stop_flag>(SIGINT, static_cast<int>(SA_RESETHAND));
}

bool stop_requested() { return stop_flag; }

bool reload_requested() { return reload_flag; }

void clear_reload_request() { reload_flag = false; }

}  // namespace octopir
