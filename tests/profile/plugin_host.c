/* Opens, calls and closes each library in turn, and prints where its function was. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        int (*enter)(void) = library ? (int (*)(void))dlsym(library, "enter") : NULL;
        if (!enter || enter() || enter() || dlclose(library))
            return 1;
        printf("%p\n", (void *)enter);
    }
    return 0;
}
