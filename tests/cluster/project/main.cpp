// Does what main.c does, with destructors and exceptions.
#include "put.h"

#include <fcntl.h>
#include <unistd.h>

namespace {

struct File {
    explicit File(const char *name) : fd(creat(name, 0600)) {}
    ~File() {
        close(fd);
    }
    template <size_t size> void print(const char (&text)[size]) const {
        if (write(fd, text, size - 1) != size - 1)
            throw fd;
    }
    const int fd;
};

} // namespace

int main() try {
    const File near("near");
    for (int i = 0; i < 200; i++) {
        near.print("head");
        near.print("body\n");
    }
    const File far("far");
    for (int i = 0; i < 200; i++)
        if (put(far.fd, "head", 4) || put(far.fd, "body\n", 5))
            return 1;
    return copy(open("source", O_RDONLY), File("copy").fd);
} catch (int) {
    return 1;
}
