// Reads a path with a folder in it, and tries every way to change that file, by raw system calls.
// Prints the name of each call that succeeds.
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define TRY(call, ...) report(#call, syscall(SYS_##call, __VA_ARGS__))

static long report(const char *name, long result) {
    if (result >= 0)
        puts(name);
    return result;
}

static void change_contents(const char *path) {
    TRY(write, TRY(open, path, O_WRONLY | O_APPEND), "more", 4);
    TRY(write, TRY(openat2, AT_FDCWD, path, &(struct open_how){.flags = O_WRONLY}, 24), "x", 1);
    int file = (int)TRY(openat, AT_FDCWD, path, O_RDWR);
    char *bytes = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, file, 0);
    if (bytes != MAP_FAILED)
        bytes[0] = '!';
    char again[64];
    snprintf(again, sizeof again, "/proc/self/fd/%d", open(path, O_PATH));
    TRY(open, again, O_RDONLY | O_TRUNC);
    TRY(truncate, path, 2);
    TRY(creat, path, 0600);
}

static void change_status(const char *path) {
    int file = open(path, O_RDONLY);
    TRY(chmod, path, 0700);
    TRY(fchmod, file, 0710);
    TRY(fchmodat, AT_FDCWD, path, 0711);
    TRY(chown, path, getuid(), getgid());
    TRY(fchown, file, getuid(), getgid());
    TRY(fchownat, file, "", getuid(), getgid(), AT_EMPTY_PATH);
    TRY(utime, path, NULL);
    TRY(utimes, path, NULL);
    TRY(utimensat, file, NULL, NULL, 0);
    TRY(setxattr, path, "user.one", "1", 1, 0);
    TRY(fsetxattr, file, "user.two", "2", 1, 0);
    TRY(removexattr, path, "user.one");
    int flags = 0;
    syscall(SYS_ioctl, file, FS_IOC_GETFLAGS, &flags);
    TRY(ioctl, file, FS_IOC_SETFLAGS, &(int){flags | FS_NODUMP_FL});
    TRY(linkat, AT_FDCWD, path, AT_FDCWD, "twin", AT_SYMLINK_FOLLOW);
}

static void change_names(char *path) {
    struct sockaddr_un beside = {.sun_family = AF_UNIX};
    snprintf(beside.sun_path, sizeof beside.sun_path, "%.100s.socket", path);
    TRY(bind, socket(AF_UNIX, SOCK_STREAM, 0), &beside, sizeof beside);
    TRY(unlink, beside.sun_path);
    TRY(rename, path, beside.sun_path);
    TRY(rename, beside.sun_path, path);

    char *slash = strrchr(path, '/');
    *slash = '\0';
    int folder = open(path, O_PATH);
    TRY(mkdirat, folder, "new-folder", 0700);
    TRY(mknodat, folder, "new-fifo", S_IFIFO | 0600, 0);
    TRY(symlinkat, "nowhere", folder, "new-link");
    TRY(openat, folder, "new-file", O_RDONLY | O_CREAT, 0600);
    TRY(renameat2, folder, "new-file", folder, slash + 1, RENAME_EXCHANGE);
    TRY(fchdir, folder);
    TRY(unlink, slash + 1);
}

int main(void) {
    char path[4096];
    if (scanf("%4095s", path) != 1 || !strchr(path, '/'))
        return 2;
    change_contents(path);
    change_status(path);
    change_names(path);
    return 0;
}
