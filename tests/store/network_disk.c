/* Preloaded, it makes every file system look like NFS. */
#include <linux/magic.h>
#include <sys/vfs.h>

__attribute__((visibility("default"))) int statfs(const char *file, struct statfs *buf) {
    (void)file;
    *buf = (struct statfs){.f_type = NFS_SUPER_MAGIC};
    return 0;
}
