// Preloaded into the engine, it counts the calls that change files under DISK_ROOT, SQLite's and
// the index's included. At call DISK_STEP it creates the file DISK_MARK, and then kills the
// process or, with DISK_FAULT=full, refuses to store more for as long as that file exists.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(call) ((__typeof__(&call))dlsym(RTLD_NEXT, #call))

static atomic_long steps;

// Returns whether the disk is full.
static bool change(const char *path, bool counts) {
    const char *root = getenv("DISK_ROOT"), *mark = getenv("DISK_MARK");
    if (strncmp(path, root, strlen(root)) != 0) return false;
    bool strikes = counts && ++steps == atol(getenv("DISK_STEP")) && close(creat(mark, 0600)) == 0;
    if (strikes && strcmp(getenv("DISK_FAULT"), "kill") == 0) raise(SIGKILL);
    bool is_full = access(mark, F_OK) == 0;
    errno = ENOSPC;
    return is_full;
}

static bool change_open(int file, bool counts) {
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && change(path, counts);
}

ssize_t write(int file, const void *bytes, size_t count) {
    return change_open(file, true) ? -1 : REAL(write)(file, bytes, count);
}

// SQLite's. Of the many writes of a transaction one counts: the header of its last frame in the log.
ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t at) {
    bool commits = count == 24 && memcmp((const char *)bytes + 4, "\0\0\0\0", 4) != 0;
    return change_open(file, commits) ? -1 : REAL(pwrite64)(file, bytes, count, at);
}

int mkdir(const char *path, mode_t mode) {
    return access(path, F_OK) != 0 && change(path, true) ? -1 : REAL(mkdir)(path, mode);
}

// A kill loses nothing that was written, so there is no need to wait for the device.
int fsync(int file) { return change_open(file, true) ? -1 : 0; }

int fdatasync(int file) { return fsync(file); }

// These need no room.

int ftruncate64(int file, off64_t length) {
    change_open(file, true);
    return REAL(ftruncate64)(file, length);
}

int rename(const char *from, const char *to) {
    change(to, true);
    return REAL(rename)(from, to);
}

int unlink(const char *path) {
    change(path, true);
    return REAL(unlink)(path);
}
