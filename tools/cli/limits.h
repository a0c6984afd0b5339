// How much memory and stack a worker may use.
#pragma once

#include <llvm/Support/Compiler.h>
#include <llvm/Support/FileSystem.h>

#include <sys/resource.h>

namespace irrewrite::detail::tools {

/// A damaged length in bitcode can make the reader ask for all the memory there is. While this lives, that fails fast.
class MemoryCap {
public:
  explicit MemoryCap(const std::string &file) {
    getrlimit(RLIMIT_DATA, &before);
    uint64_t size = 0;
    // A sanitizer maps terabytes of its own, and a pipe has no size to go by.
    if (LLVM_ADDRESS_SANITIZER_BUILD || llvm::sys::fs::file_size(file, size) || size == 0)
      return;
    rlimit capped{std::min<rlim_t>(before.rlim_cur, (rlim_t{2} << 30) + 500 * size), before.rlim_max};
    setrlimit(RLIMIT_DATA, &capped);
  }
  MemoryCap(const MemoryCap &) = delete;
  MemoryCap &operator=(const MemoryCap &) = delete;
  ~MemoryCap() { setrlimit(RLIMIT_DATA, &before); }

private:
  rlimit before{};
};

/// LLVM's parser, verifier and printer recurse into nested types and constants. A process's stack grows on demand.
inline void allowDeepStack() {
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::max(stack.rlim_cur, std::min<rlim_t>(stack.rlim_max, rlim_t{96} << 20));
  setrlimit(RLIMIT_STACK, &stack);
}

} // namespace irrewrite::detail::tools
