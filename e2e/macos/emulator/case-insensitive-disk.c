// `case-insensitive-disk FOLDER MOUNT_POINT` shows a folder as a Mac's disk would: names keep their case, and are
// found in any.
#define _GNU_SOURCE
#define FUSE_USE_VERSION 31
#include <dirent.h>
#include <errno.h>
#include <fuse3/fuse.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *root;

// The stored spelling of as much of the path as exists.
static char *find(char *found, const char *path) {
  struct stat entry;
  char parts[PATH_MAX], *rest = strcpy(parts, path), *name;
  char *end = stpcpy(found, root);
  strcpy(end, path);
  if (lstat(found, &entry) == 0) return found;
  for (*end = 0; (name = strtok_r(rest, "/", &rest)); end += strlen(end)) {
    DIR *folder = opendir(found);
    struct dirent *other = NULL;
    while (folder && (other = readdir(folder)) && strcasecmp(other->d_name, name)) {}
    sprintf(end, "/%s", other ? other->d_name : name);
    if (folder) closedir(folder);
  }
  return found;
}

#define REAL(path) find((char[PATH_MAX]){0}, path)
#define RESULT(call) ({ int result = (call); result < 0 ? -errno : result; })
typedef struct fuse_file_info File;

static void *start(struct fuse_conn_info *connection, struct fuse_config *config) {
  config->use_ino = config->auto_cache = 1;
  config->entry_timeout = config->attr_timeout = config->negative_timeout = 0;
  return NULL;
}

static int list(const char *path, void *out, fuse_fill_dir_t add, off_t from, File *file, enum fuse_readdir_flags flags) {
  DIR *folder = opendir(REAL(path));
  if (!folder) return -errno;
  for (struct dirent *entry; (entry = readdir(folder));)
    if (strncmp(entry->d_name, ".fuse_hidden", 12))
      add(out, entry->d_name, &(struct stat){.st_ino = entry->d_ino, .st_mode = DTTOIF(entry->d_type)}, 0, 0);
  return closedir(folder);
}

// The new name is taken as it is spelt, so a rename can change only the case.
static int move(const char *from, const char *to, unsigned flags) {
  char *target = REAL(to), *spelt = strdupa(target);
  strcpy(strrchr(spelt, '/'), strrchr(to, '/'));
  return RESULT(renameat2(AT_FDCWD, REAL(from), AT_FDCWD, target, flags) ?: rename(target, spelt));
}

static int create(const char *path, mode_t mode, File *file) {
  int descriptor = open(REAL(path), file->flags, mode);
  file->fh = descriptor;
  return descriptor < 0 ? -errno : 0;
}

static int read_link(const char *path, char *target, size_t size) {
  ssize_t length = readlink(REAL(path), target, size - 1);
  return length < 0 ? -errno : (target[length] = 0);
}

static int open_file(const char *path, File *file) { return create(path, 0, file); }
static int describe(const char *path, struct stat *out, File *file) { return RESULT(lstat(REAL(path), out)); }
static int make_node(const char *path, mode_t mode, dev_t device) { return RESULT(mknod(REAL(path), mode, device)); }
static int make_folder(const char *path, mode_t mode) { return RESULT(mkdir(REAL(path), mode)); }
static int remove_entry(const char *path) { return RESULT(remove(REAL(path))); }
static int make_symlink(const char *target, const char *path) { return RESULT(symlink(target, REAL(path))); }
static int make_link(const char *from, const char *to) { return RESULT(link(REAL(from), REAL(to))); }
static int set_mode(const char *path, mode_t mode, File *file) { return RESULT(chmod(REAL(path), mode)); }
static int set_owner(const char *path, uid_t user, gid_t group, File *file) { return RESULT(lchown(REAL(path), user, group)); }
static int set_size(const char *path, off_t size, File *file) { return RESULT(truncate(REAL(path), size)); }
static int set_times(const char *path, const struct timespec times[2], File *file) { return RESULT(utimensat(AT_FDCWD, REAL(path), times, AT_SYMLINK_NOFOLLOW)); }
static int read_file(const char *path, char *out, size_t size, off_t at, File *file) { return RESULT(pread(file->fh, out, size, at)); }
static int write_file(const char *path, const char *bytes, size_t size, off_t at, File *file) { return RESULT(pwrite(file->fh, bytes, size, at)); }
static int close_file(const char *path, File *file) { return RESULT(close(file->fh)); }
static int measure(const char *path, struct statvfs *out) { return RESULT(statvfs(root, out)); }

int main(int count, char **args) {
  static const struct fuse_operations operations = {
    .init = start, .getattr = describe, .readlink = read_link, .readdir = list, .mknod = make_node,
    .mkdir = make_folder, .unlink = remove_entry, .rmdir = remove_entry, .symlink = make_symlink, .rename = move,
    .link = make_link, .chmod = set_mode, .chown = set_owner, .truncate = set_size, .utimens = set_times,
    .create = create, .open = open_file, .read = read_file, .write = write_file, .release = close_file,
    .statfs = measure,
  };
  root = args[1];
  umask(0);
  return fuse_main(count - 1, args + 1, &operations, NULL);
}
