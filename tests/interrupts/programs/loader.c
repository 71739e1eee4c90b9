#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *library = dlopen(argv[argc - 1], RTLD_LAZY);
    if (!library)
        return fputs(dlerror(), stderr), 1;
    return ((int (*)(void *))dlsym(library, "spin_in_library"))(NULL);
}
