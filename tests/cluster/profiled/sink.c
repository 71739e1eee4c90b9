/* The profile names `put` alone, which `reply` reaches through a pointer. */
#include <fcntl.h>
#include <unistd.h>

static int put(int fd, const char *bytes) {
    return write(fd, bytes, 4) != 4;
}

int (*sink)(int, const char *) = put;

__attribute__((noinline)) static int reply(int fd) {
    return sink(fd, "head") || sink(fd, "body") || sink(fd, "end\n");
}

int main(void) {
    int hot = creat("hot", 0600);
    for (int i = 0; i < 500; i++)
        if (reply(hot))
            return 1;
}
