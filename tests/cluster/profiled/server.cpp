// As server.c, in functions whose names two compilers may spell in two ways.
#include <fcntl.h>
#include <unistd.h>

namespace web {
namespace {

template <typename Size> struct Connection {
    void put(const char *bytes, Size size) const {
        if (write(fd, bytes, size) != static_cast<long>(size))
            throw fd;
    }
    template <typename Text> int reply(Text body) const {
        put("head", 4);
        put(body, 4);
        put("end\n", 4);
        return 0;
    }
    int fd;
};

void greet(int fd, int count) {
    while (count-- && write(fd, "hello\n", 6) == 6)
        continue;
}

} // namespace
} // namespace web

int (*volatile handler)(int) = [](int fd) {
    return web::Connection<unsigned long>{fd}.reply("body");
};

int main(int count, char **) {
    const int hot = creat("hot", 0600);
    web::greet(creat("cold", 0600), count + 4);
    for (int i = 0; i < 500; i++)
        handler(hot);
}
