// Runs jobs in child processes. LLVM's bitcode reader can crash on a damaged file, and that must cost one input only.
#pragma once

#include "../common/signals.h"

#include <irrewrite/support/result.h>

#include <llvm/Support/Errno.h>
#include <llvm/Support/raw_ostream.h>

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <csignal>
#include <cstring>
#include <list>

namespace irrewrite::detail::tools {

/// What a child left behind.
struct JobOutput {
  /// Someone asked it to end, or stopped reading its output. That is no fault of the input's, or of ours.
  bool wasInterrupted() const { return llvm::is_contained(std::array{SIGHUP, SIGINT, SIGTERM, SIGPIPE}, signal); }

  std::string messages; ///< Its standard error.
  std::string reply;
  std::string death; ///< How it ended, unless it returned normally.
  bool hasStarted = true;
  int signal = 0; ///< The one that ended it, if any.
};

class Workers {
public:
  using Work = function_ref<void(size_t job, llvm::raw_ostream &reply)>;
  using Done = function_ref<void(size_t job, JobOutput output)>;

  /// Runs `work` for each job, `width` at a time, and calls `done` in this process as each ends.
  static void run(size_t jobs, unsigned width, Work work, Done done) {
    // An ignored SIGCHLD is inherited, and would leave nothing for waitpid.
    std::signal(SIGCHLD, SIG_DFL);
    std::list<Child> children;
    // Whoever sees this process end must find no child still writing, and no temporary file.
    auto stopChildren = [&](int signal) {
      for (const Child &child : children) {
        kill(child.process, signal);
        kill(child.process, SIGCONT); // A suspended process would not act on the signal.
        waitpid(child.process, nullptr, 0);
      }
    };
    CleanupOnSignal cleanup(stopChildren);
    for (size_t next = 0; next < jobs || !children.empty();) {
      if (next < jobs && children.size() < width) {
        Objection unstarted = start(next, work, children);
        if (!unstarted)
          ++next;
        else if (!children.empty())
          width = children.size(); // The system allows no more at once.
        else
          done(next++, {"", "", *unstarted, /*hasStarted=*/false});
        continue;
      }
      readAvailable(children);
      for (Child &child : takeFinished(children))
        done(child.job, std::move(child.output));
    }
  }

private:
  struct Child {
    size_t job;
    pid_t process;
    int messages, reply; ///< Pipes, or -1 once they have ended.
    JobOutput output;
  };

  /// A signal handler reads `children`, so signals wait while it changes.
  static Objection start(size_t job, Work work, std::list<Child> &children) {
    SignalBlock block;
    std::array<int, 2> messages{-1, -1};
    std::array<int, 2> reply{-1, -1};
    pid_t process = pipe(messages.data()) == 0 && pipe(reply.data()) == 0 ? fork() : -1;
    if (process == 0) {
#ifdef __linux__
      prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
      CleanupOnSignal::cancel();
      block.lift();
      dup2(messages[1], STDERR_FILENO);
      llvm::raw_fd_ostream out(reply[1], /*shouldClose=*/false);
      work(job, out);
      out.flush();
      _exit(0);
    }
    std::string problem = llvm::sys::StrError();
    close(messages[1]);
    close(reply[1]);
    if (process > 0) {
      children.push_back({job, process, messages[0], reply[0], {}});
      return std::nullopt;
    }
    close(messages[0]);
    close(reply[0]);
    return "cannot start a process: " + problem;
  }

  static std::vector<Child> takeFinished(std::list<Child> &children) {
    SignalBlock block;
    std::vector<Child> finished;
    children.remove_if([&](Child &child) {
      if (child.messages >= 0 || child.reply >= 0)
        return false;
      reap(child);
      finished.push_back(std::move(child));
      return true;
    });
    return finished;
  }

  static void readAvailable(std::list<Child> &children) {
    std::vector<pollfd> pipes;
    for (const Child &child : children)
      for (int pipe : {child.messages, child.reply})
        pipes.push_back({pipe, POLLIN, 0});
    poll(pipes.data(), pipes.size(), -1);
    const pollfd *state = pipes.data();
    for (Child &child : children) {
      readIfReady(*state++, child.messages, child.output.messages);
      readIfReady(*state++, child.reply, child.output.reply);
    }
  }

  static void readIfReady(const pollfd &state, int &pipe, std::string &text) {
    if (state.revents == 0)
      return;
    std::array<char, 65536> buffer;
    ssize_t size = llvm::sys::RetryAfterSignal(-1, read, pipe, buffer.data(), buffer.size());
    if (size > 0)
      text.append(buffer.data(), static_cast<size_t>(size));
    else
      close(std::exchange(pipe, -1));
  }

  static void reap(Child &child) {
    int status = 0;
    llvm::sys::RetryAfterSignal(-1, waitpid, child.process, &status, 0);
    if (WIFSIGNALED(status)) {
      child.output.signal = WTERMSIG(status);
      child.output.death = strsignal(child.output.signal);
    } else if (WEXITSTATUS(status) != 0) {
      child.output.death = "exit status " + std::to_string(WEXITSTATUS(status));
    }
  }
};

} // namespace irrewrite::detail::tools
