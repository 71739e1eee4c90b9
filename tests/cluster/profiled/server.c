/* Only the profile can tell that `reply` is hot and that the loop in `greet` is not. */
#include <fcntl.h>
#include <unistd.h>

static int reply(int fd) {
    return write(fd, "head", 4) != 4 || write(fd, "body", 4) != 4 || write(fd, "end\n", 4) != 4;
}

static void greet(int fd, int count) {
    while (count-- && write(fd, "hello\n", 6) == 6)
        continue;
}

int (*volatile handler)(int) = reply;

int main(int count, char **words) {
    int hot = creat("hot", 0600);
    greet(creat("cold", 0600), count + 4);
    for (int i = 0; i < 500; i++)
        if (handler(hot))
            return 1;
    return !words;
}
