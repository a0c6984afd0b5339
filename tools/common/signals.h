// Cleans up when a signal is about to end the process.
//
// LLVM's RemoveFileOnSignal does not serve. Its handler lets signals in again before it has removed anything, and a
// worker often gets two: one with its process group, and one from its parent. It also catches a SIGHUP that nohup has
// set to be ignored.
#pragma once

#include <irrewrite/support/llvm.h>

#include <array>
#include <atomic>
#include <csignal>

namespace irrewrite::detail::tools {

inline constexpr std::array fatalSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGXFSZ, SIGABRT, SIGSEGV};

/// While this lives, signals wait.
class SignalBlock {
public:
  SignalBlock() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
  }
  SignalBlock(const SignalBlock &) = delete;
  SignalBlock &operator=(const SignalBlock &) = delete;
  ~SignalBlock() { lift(); }

  void lift() const { pthread_sigmask(SIG_SETMASK, &before, nullptr); }

private:
  sigset_t before{};
};

/// While this lives, a fatal signal first calls `cleanup`, and then has the effect that it would have had.
/// A process may have one at a time.
class CleanupOnSignal {
public:
  using Cleanup = function_ref<void(int signal)>;

  /// `cleanup` runs in a signal handler.
  explicit CleanupOnSignal(Cleanup cleanup) : cleanup(cleanup) {
    SignalBlock block;
    current = this;
    struct sigaction action = {};
    action.sa_handler = handle;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < fatalSignals.size(); ++i) {
      sigaction(fatalSignals[i], nullptr, &before[i]);
      if (before[i].sa_handler != SIG_IGN)
        sigaction(fatalSignals[i], &action, nullptr);
    }
  }
  CleanupOnSignal(const CleanupOnSignal &) = delete;
  CleanupOnSignal &operator=(const CleanupOnSignal &) = delete;
  ~CleanupOnSignal() { cancel(); }

  /// A forked child calls this to be rid of its parent's cleanup.
  static void cancel() {
    for (size_t i = 0; i < fatalSignals.size(); ++i)
      sigaction(fatalSignals[i], &before[i], nullptr);
    current = nullptr;
  }

private:
  static void handle(int signal) {
    if (const CleanupOnSignal *active = current)
      active->cleanup(signal);
    cancel();
    raise(signal);
  }

  Cleanup cleanup;
  static inline std::atomic<const CleanupOnSignal *> current{nullptr};
  static inline std::array<struct sigaction, fatalSignals.size()> before{};
};

} // namespace irrewrite::detail::tools
