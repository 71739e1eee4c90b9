/* Fills three files: by calls in this file, by calls in another, and by a copy loop. */
#include "put.h"

#include <fcntl.h>
#include <unistd.h>

int main(void) {
    int near = creat("near", 0600);
    for (int i = 0; i < 200; i++)
        if (write(near, "head", 4) != 4 || write(near, "body\n", 5) != 5)
            return 1;
    int far = creat("far", 0600);
    for (int i = 0; i < 200; i++)
        if (put(far, "head", 4) || put(far, "body\n", 5))
            return 1;
    return copy(open("source", O_RDONLY), creat("copy", 0600));
}
