// Runs jobs in child processes. LLVM's bitcode reader can crash on a damaged file, and that must cost one input only.
#pragma once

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

namespace irrewrite::tools {

/// What a child left behind.
struct JobOutput {
  std::string messages; ///< Its standard error.
  std::string reply;
  std::string death; ///< How it ended, unless it returned normally.
  bool hasStarted = true;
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
    for (size_t next = 0; next < jobs || !children.empty();) {
      if (next < jobs && children.size() < width) {
        Result<Child> child = start(next, work);
        if (!child && !children.empty())
          width = children.size(); // The system allows no more at once.
        else if (!child)
          done(next++, {"", "", child.error(), /*hasStarted=*/false});
        else
          next = children.emplace_back(std::move(*child)).job + 1;
        continue;
      }
      readAvailable(children);
      children.remove_if([&](Child &child) {
        if (child.messages >= 0 || child.reply >= 0)
          return false;
        reap(child);
        done(child.job, std::move(child.output));
        return true;
      });
    }
  }

private:
  struct Child {
    size_t job;
    pid_t process;
    int messages, reply; ///< Pipes, or -1 once they have ended.
    JobOutput output;
  };

  static Result<Child> start(size_t job, Work work) {
    std::array<int, 2> messages{-1, -1};
    std::array<int, 2> reply{-1, -1};
    pid_t process = pipe(messages.data()) == 0 && pipe(reply.data()) == 0 ? fork() : -1;
    if (process == 0) {
#ifdef __linux__
      prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
      dup2(messages[1], STDERR_FILENO);
      llvm::raw_fd_ostream out(reply[1], /*shouldClose=*/false);
      work(job, out);
      out.flush();
      _exit(0);
    }
    std::string problem = llvm::sys::StrError();
    close(messages[1]);
    close(reply[1]);
    if (process > 0)
      return Child{job, process, messages[0], reply[0], {}};
    close(messages[0]);
    close(reply[0]);
    return Failure{"cannot start a process: " + problem};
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
    if (WIFSIGNALED(status))
      child.output.death = strsignal(WTERMSIG(status));
    else if (WEXITSTATUS(status) != 0)
      child.output.death = "exit status " + std::to_string(WEXITSTATUS(status));
  }
};

} // namespace irrewrite::tools
