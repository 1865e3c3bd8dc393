// Stands in for `sandbox-exec -p PROFILE COMMAND...`. It becomes the command, whose system calls, and those of
// its descendants, wait for the verdict of judge.ts. NODE and JUDGE are given to the compiler.
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL(name) {SYS_##name, #name}
static const struct { int number; const char *name; } calls[] = {
#ifdef SYS_open
  CALL(open), CALL(stat), CALL(lstat), CALL(access), CALL(readlink), CALL(mkdir), CALL(rmdir), CALL(unlink),
  CALL(rename), CALL(link), CALL(symlink), CALL(chmod),
#endif
  CALL(openat), CALL(openat2), CALL(newfstatat), CALL(statx), CALL(faccessat), CALL(faccessat2), CALL(readlinkat),
  CALL(mkdirat), CALL(mknodat), CALL(unlinkat), CALL(renameat), CALL(renameat2), CALL(linkat), CALL(symlinkat),
  CALL(fchmodat), CALL(truncate), CALL(utimensat), CALL(chdir), CALL(execve), CALL(connect), CALL(bind), CALL(kill),
  CALL(setpriority), CALL(io_uring_setup),
};
enum { COUNT = sizeof calls / sizeof *calls };

static int trap_calls(void) {
  struct sock_filter program[COUNT + 3] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
  for (int i = 0; i < COUNT; i++)
    program[i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, COUNT - i, 0);
  program[COUNT + 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  program[COUNT + 2] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                 SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV,
                 &(struct sock_fprog){COUNT + 3, program});
}

// Until the last process of the sandbox has ended.
static void relay(int listener, FILE *questions, FILE *verdicts) {
  struct pollfd waiting = {listener, POLLIN, 0};
  while (poll(&waiting, 1, -1) > 0 && !(waiting.revents & POLLHUP)) {
    struct seccomp_notif call = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call)) continue;
    int which = 0, error;
    while (calls[which].number != call.data.nr) which++;
    fprintf(questions, "%s %u", calls[which].name, call.pid);
    for (int i = 0; i < 5; i++) fprintf(questions, " %lld", (long long)call.data.args[i]);
    fprintf(questions, "\n");
    fflush(questions);
    if (fscanf(verdicts, "%d", &error) != 1) return;
    struct seccomp_notif_resp verdict = {call.id, 0, -error, error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &verdict);
  }
}

static void serve(int listener, pid_t sandbox, char *profile) {
  int questions[2], verdicts[2];
  char mark[16];
  sprintf(mark, "%d", sandbox);
  if (pipe2(questions, O_CLOEXEC) || pipe2(verdicts, O_CLOEXEC)) err(1, "pipe");
  if (fork() == 0) {
    dup2(questions[0], 0);
    dup2(verdicts[1], 1);
    execle(NODE, NODE, JUDGE, profile, mark, NULL, (char *[]){NULL});
    err(1, NODE);
  }
  close(questions[0]);
  close(verdicts[1]);
  relay(listener, fdopen(questions[1], "w"), fdopen(verdicts[0], "r"));
}

int main(int count, char **args) {
  if (count < 4) errx(64, "Usage: sandbox-exec -p PROFILE COMMAND...");
  pid_t sandbox = getpid();
  int there[2], back[2], listener;
  if (pipe2(there, O_CLOEXEC) || pipe2(back, O_CLOEXEC)) err(1, "pipe");
  if (fork() == 0) {
    if (fork() || setsid() < 0 || read(there[0], &listener, sizeof listener) < 0) _exit(0);
    listener = syscall(SYS_pidfd_getfd, syscall(SYS_pidfd_open, sandbox, 0), listener, 0);
    dup2(listener, 0);
    close(1);
    close_range(3, ~0, 0);
    open("/dev/null", O_WRONLY);
    serve(0, sandbox, args[2]);
    _exit(0);
  }
  wait(NULL);
  close(back[1]);
  // A limit that nothing uses and every descendant inherits, by which the judge knows them.
  setrlimit(RLIMIT_LOCKS, &(struct rlimit){sandbox, sandbox});
  if ((listener = trap_calls()) < 0 || write(there[1], &listener, sizeof listener) < 0) err(71, "sandbox_apply");
  if (read(back[0], &count, 1) < 0) err(71, "sandbox_apply");
  close(listener);
  execvp(args[3], args + 3);
  err(71, "execvp() of '%s' failed", args[3]);
}
