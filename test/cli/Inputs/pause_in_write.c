// For LD_PRELOAD. In its first write to a regular file, a process prints its id and waits for standard input to end.
#include <stdio.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

ssize_t write(int descriptor, const void *bytes, size_t size) {
  static int hasPaused;
  struct stat status;
  if (!hasPaused && descriptor > STDERR_FILENO && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    hasPaused = 1;
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    getchar();
  }
  struct iovec all = {(void *)bytes, size};
  return writev(descriptor, &all, 1);
}
