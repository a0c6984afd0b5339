// Writes to descriptors as they are, and to files whole or not at all.
#pragma once

#include "paths.h"
#include "signals.h"

#include <irrewrite/support/result.h>

#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <unistd.h>

namespace irrewrite::detail::tools {

/// Where an output goes. Make it before a worker starts, since a worker has other descriptors than the user gave us.
struct Destination {
  /// "-" is standard output.
  explicit Destination(std::string path) : name(std::move(path)) {
    descriptor = name == "-" ? STDOUT_FILENO : descriptorAt(name);
    if (!descriptor)
      identity = FileIdentity::ofPath(name);
    // After `-o log >> log`, the shell goes on writing to the file that it opened. A new file in its place would miss
    // all of that.
    for (int stream : {STDOUT_FILENO, STDERR_FILENO})
      if (!descriptor && identity.hasInodeOf(FileIdentity::ofDescriptor(stream)))
        descriptor = stream;
    if (descriptor) {
      identity = FileIdentity::ofDescriptor(*descriptor);
      isClosed = !isOpenFor(*descriptor, O_WRONLY);
    }
  }

  std::string name;
  std::optional<int> descriptor;
  bool isClosed = false;
  FileIdentity identity;
};

using Writer = function_ref<void(llvm::raw_ostream &)>;

inline std::error_code writeToDescriptor(int descriptor, Writer write) {
  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/false);
  write(out);
  out.flush();
  std::error_code error = out.error();
  out.clear_error();
  return error;
}

inline std::error_code writeAndClose(int descriptor, Writer write) {
  std::error_code error = writeToDescriptor(descriptor, write);
  std::error_code closing = llvm::sys::Process::SafelyCloseFileDescriptor(descriptor);
  return error ? error : closing;
}

/// Renames a finished temporary file to `file`. It takes the owner and the permissions of `old`, if there is one.
inline std::error_code replaceFile(const std::filesystem::path &file, const llvm::sys::fs::file_status *old,
                                   Writer write) {
  namespace fs = llvm::sys::fs;
  // Not `file` plus a suffix, which could be too long for a name.
  llvm::SmallString<32> name;
  fs::createUniquePath(".irrewrite-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  std::string temporary = (file.parent_path() / name.c_str()).string();
  auto remove = [&](int /*signal*/) { unlink(temporary.c_str()); };
  CleanupOnSignal cleanup(remove);

  int descriptor = -1;
  unsigned mode = old ? fs::owner_read | fs::owner_write : fs::all_read | fs::all_write;
  if (std::error_code error = fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew, fs::OF_None, mode))
    return error;
  // Only root may give a file away. For anyone else, the new file stays their own.
  if (old)
    std::ignore = fs::changeFileOwnership(descriptor, old->getUser(), old->getGroup());
  std::error_code error = writeAndClose(descriptor, write);
  if (!error && old)
    error = fs::setPermissions(temporary, old->permissions());
  if (!error)
    error = fs::rename(temporary, file.string());
  if (error)
    remove(0);
  return error;
}

inline std::error_code writeToPath(StringRef path, Writer write) {
  namespace fs = llvm::sys::fs;
  std::filesystem::path file = followLinks(path);
  fs::file_status status;
  if (std::error_code error = fs::status(path, status))
    return error == std::errc::no_such_file_or_directory ? replaceFile(file, nullptr, write) : error;
  if (fs::is_regular_file(status) && !isDescriptorEntry(file)) {
    // Renaming asks only for the folder's permission, so it would replace a read-only file.
    if (std::error_code error = fs::access(path, fs::AccessMode::Write))
      return error;
    return replaceFile(file, &status, write);
  }
  // A device, a named pipe, or a descriptor of another process.
  int descriptor = -1;
  if (std::error_code error = fs::openFileForWrite(path, descriptor, fs::CD_OpenExisting, fs::OF_Append))
    return error;
  return writeAndClose(descriptor, write);
}

/// An existing file keeps its contents unless all of the new ones are written, and it keeps its permissions and the
/// symbolic links to it.
inline Objection writeFile(const Destination &to, Writer write) {
  std::error_code error;
  if (to.isClosed)
    error = std::make_error_code(std::errc::bad_file_descriptor);
  else if (to.descriptor)
    error = writeToDescriptor(*to.descriptor, write);
  else
    error = writeToPath(to.name, write);
  if (error)
    return "cannot write " + (to.name == "-" ? "standard output" : to.name) + ": " + error.message();
  return std::nullopt;
}

} // namespace irrewrite::detail::tools
