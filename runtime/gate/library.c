#include "gate/library.h"

#include "base/sys.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

char preload_path[PATH_MAX];
const char *decoder_path;

static bool is_readable(const char *path) {
    return !path || !SYS(faccessat, AT_FDCWD, path, R_OK);
}

/* The file could go between this look and the loader's. So the package sets its sticky bit a while
 * before it removes it. */
bool library_is_in_reach(void) {
    struct stat status = {0};
    SYS(newfstatat, AT_FDCWD, preload_path, &status, 0);
    return is_readable(preload_path) && is_readable(decoder_path) && !(status.st_mode & S_ISVTX);
}
