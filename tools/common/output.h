// Writes files whole or not at all.
#pragma once

#include <irrewrite/support/result.h>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>

namespace irrewrite::tools {

using Writer = function_ref<void(llvm::raw_ostream &)>;

inline std::error_code writeTo(llvm::raw_fd_ostream &out, Writer write) {
  write(out);
  out.flush();
  std::error_code error = out.error();
  out.clear_error();
  return error;
}

/// Where the symbolic links at `path` lead, even if nothing is there yet. It is a link still if they go round.
inline std::string followLinks(StringRef path) {
  std::filesystem::path file = path.str();
  std::error_code error;
  for (unsigned hops = 0; hops < 40 && std::filesystem::is_symlink(file, error); ++hops)
    file = file.parent_path() / std::filesystem::read_symlink(file, error);
  return file.string();
}

/// Replaces `file` by renaming a finished temporary file over it.
inline std::error_code replaceFile(StringRef file, std::optional<llvm::sys::fs::perms> permissions, Writer write) {
  namespace fs = llvm::sys::fs;
  // Not `file` plus a suffix, which could be too long for a name.
  llvm::SmallString<128> temporary(llvm::sys::path::parent_path(file));
  llvm::SmallString<32> name;
  fs::createUniquePath(".irrewrite-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  llvm::sys::path::append(temporary, name);

  std::error_code error;
  llvm::raw_fd_ostream out(temporary, error, fs::CD_CreateNew);
  if (error)
    return error;
  llvm::sys::RemoveFileOnSignal(temporary);
  error = writeTo(out, write);
  out.close();
  if (!error)
    error = out.error();
  out.clear_error();
  if (!error && permissions)
    error = fs::setPermissions(temporary, *permissions);
  if (!error)
    error = fs::rename(temporary, file);
  if (error)
    std::ignore = fs::remove(temporary);
  llvm::sys::DontRemoveFileOnSignal(temporary);
  return error;
}

/// "-" is standard output. An existing file keeps its contents unless all of the new ones are written, and it keeps
/// its permissions and the symbolic links to it.
inline Objection writeFile(StringRef path, Writer write) {
  namespace fs = llvm::sys::fs;
  fs::file_status status;
  std::error_code error = path == "-" ? std::error_code() : fs::status(path, status);
  bool exists = !error;
  if (path == "-" || (exists && !fs::is_regular_file(status))) {
    llvm::raw_fd_ostream out(path, error);
    error = error ? error : writeTo(out, write);
  } else if (exists || error == std::errc::no_such_file_or_directory) {
    error = replaceFile(followLinks(path), exists ? std::optional(status.permissions()) : std::nullopt, write);
  }
  if (error)
    return "cannot write " + path.str() + ": " + error.message();
  return std::nullopt;
}

} // namespace irrewrite::tools
