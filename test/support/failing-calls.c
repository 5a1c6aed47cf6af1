// Preloaded into a process, fails the system calls that an unfit file system fails. FAILING names which.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

static int fails(const char *call, int error) {
  const char *failing = getenv("FAILING");
  if (!failing || strcmp(failing, call) != 0) return 0;
  errno = error;
  return 1;
}

// As on NFS with no lock daemon.
int failing_fcntl(int file, int command, void *argument) __asm__("fcntl64");
int failing_fcntl(int file, int command, void *argument) {
  if ((command == F_SETLK || command == F_GETLK) && fails("locks", ENOLCK)) return -1;
  return ((int (*)(int, int, ...))dlsym(RTLD_NEXT, "fcntl64"))(file, command, argument);
}

// As on FUSE with direct I/O.
void *mmap64(void *address, size_t length, int protection, int flags, int file, off64_t offset) {
  if (file >= 0 && (flags & MAP_SHARED) && fails("shared memory", ENODEV)) return MAP_FAILED;
  return ((__typeof__(&mmap64))dlsym(RTLD_NEXT, "mmap64"))(address, length, protection, flags, file, offset);
}

int bind(int socket, __CONST_SOCKADDR_ARG address, socklen_t length) {
  if (address.__sockaddr__->sa_family == AF_UNIX && fails("sockets", EPERM)) return -1;
  return ((__typeof__(&bind))dlsym(RTLD_NEXT, "bind"))(socket, address, length);
}
