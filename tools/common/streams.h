// Standard input, output and error, which a caller may have closed or pointed at a full disk.
#pragma once

#include <llvm/ADT/Twine.h>
#include <llvm/Support/raw_ostream.h>

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

namespace irrewrite::detail::tools {

enum ExitCode { Done = 0, Refused = 1, BadInput = 2 };

inline void say(const llvm::Twine &message) { llvm::errs() << ("irrewrite: " + message + "\n").str(); }

/// Left to themselves, LLVM's streams end the process with a fatal error if a write has failed.
inline void exitIfWritingFailed() {
  llvm::outs().flush();
  // A reader that has gone wants no more, and no complaint either.
  if (llvm::outs().has_error() && llvm::outs().error() != std::errc::broken_pipe)
    say("error: cannot write standard output: " + llvm::outs().error().message());
  // A caller who closes standard error does not want the messages.
  if (llvm::errs().error() == std::errc::bad_file_descriptor)
    llvm::errs().clear_error();
  if (llvm::outs().has_error() || llvm::errs().has_error())
    _exit(BadInput);
}

/// Call this first in `main`. A failed write to llvm::outs or llvm::errs then makes the exit code `BadInput`.
inline void guardStandardStreams() {
  // The next file or pipe to be opened would take the number of a closed stream. A descriptor that is open in the
  // wrong direction holds the number, and fails as a closed one does.
  for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  // A limit on file size should be an error from write, like a full disk, and not a signal.
  std::signal(SIGXFSZ, SIG_IGN);
  // LLVM calls `exit` itself after --help and --version. The streams are made first, so that they outlive the handler.
  llvm::outs();
  llvm::errs();
  std::atexit(exitIfWritingFailed);
}

} // namespace irrewrite::detail::tools
