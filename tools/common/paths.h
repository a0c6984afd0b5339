// What a path stands for: a file that may have other names, or an open descriptor.
#pragma once

#include <irrewrite/support/llvm.h>

#include <llvm/Support/FileSystem.h>

#include <fcntl.h>

#include <filesystem>

namespace irrewrite::detail::tools {

/// The absolute path without links, `.` or `..`, as far as it exists.
inline std::string resolved(const std::filesystem::path &path) {
  std::error_code error;
  std::filesystem::path real = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path.string() : real.string();
}

inline std::string folderOf(const std::filesystem::path &file) {
  return resolved(file.has_parent_path() ? file.parent_path() : ".");
}

/// Whether `file` is an entry of /dev/fd or of /proc/PID/fd. Linux shows those as links, but their text is only a
/// description, such as "pipe:[7]" or "/tmp/log (deleted)".
inline bool isDescriptorEntry(const std::filesystem::path &file) {
  if (StringRef(file.filename().native()).find_first_not_of("0123456789") != StringRef::npos)
    return false;
  std::string folder = folderOf(file);
  return folder == "/dev/fd" || (StringRef(folder).starts_with("/proc/") && StringRef(folder).ends_with("/fd"));
}

/// Where the symbolic links at `path` lead, even if nothing is there yet. It is a link still if they go round, or if
/// they lead to a descriptor.
inline std::filesystem::path followLinks(StringRef path) {
  std::filesystem::path file = path.str();
  std::error_code error;
  for (unsigned hops = 0; hops < 40 && std::filesystem::is_symlink(file, error) && !isDescriptorEntry(file); ++hops)
    file = file.parent_path() / std::filesystem::read_symlink(file, error);
  return file;
}

/// The descriptor of this process that `path` leads to, as /dev/stdout leads to 1. It need not be open.
inline std::optional<int> descriptorAt(StringRef path) {
  std::filesystem::path file = followLinks(path);
  int number = 0;
  if (StringRef(file.filename().native()).getAsInteger(10, number) || !isDescriptorEntry(file))
    return std::nullopt;
  std::string folder = folderOf(file);
  if (folder != "/dev/fd" && !StringRef(folder).starts_with(resolved("/proc/self") + "/"))
    return std::nullopt;
  return number;
}

/// `access` is O_RDONLY or O_WRONLY.
inline bool isOpenFor(int descriptor, int access) {
  int flags = fcntl(descriptor, F_GETFL);
  return flags >= 0 && ((flags & O_ACCMODE) == access || (flags & O_ACCMODE) == O_RDWR);
}

/// Tells whether two paths stand for one file. It is empty for a device or a named pipe, which has no contents to lose.
struct FileIdentity {
  std::string place;                            ///< One spelling for its paths, whether or not it exists yet.
  std::optional<llvm::sys::fs::UniqueID> inode; ///< Of a regular file. Its hard links and descriptors share it.

  static FileIdentity ofDescriptor(int descriptor) {
    FileIdentity identity{"/dev/fd/" + std::to_string(descriptor), std::nullopt};
    llvm::sys::fs::file_status status;
    if (!llvm::sys::fs::status(descriptor, status) && llvm::sys::fs::is_regular_file(status))
      identity.inode = status.getUniqueID();
    return identity;
  }

  static FileIdentity ofPath(StringRef path) {
    std::string place = resolved(followLinks(path));
    llvm::sys::fs::file_status status;
    if (!llvm::sys::fs::status(path, status))
      return llvm::sys::fs::is_regular_file(status) ? FileIdentity{place, status.getUniqueID()} : FileIdentity{};
    // `new/../file` leads nowhere now, but it will lead to `file` once the folder `new` is made.
    if (path.contains("..") && place != path)
      return ofPath(place);
    return {place, std::nullopt};
  }

  bool hasInodeOf(const FileIdentity &other) const { return inode && inode == other.inode; }
  bool hasPlaceOf(const FileIdentity &other) const { return !place.empty() && place == other.place; }
};

} // namespace irrewrite::detail::tools
