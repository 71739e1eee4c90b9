// Builds and functions in which nothing may change. The first run shows that the loop would.
// DEFINE: %{build} = %clang -Rpass-missed=ferry -S -emit-llvm -o - %s
// DEFINE: %{unchanged} = FileCheck %s --implicit-check-not=@ferry_ --check-prefix
// RUN: %{build} | FileCheck %s
// RUN: %{build} -O0 2>&1 | %{unchanged} PLAIN
// RUN: %{build} -fsanitize=address 2>&1 | %{unchanged} SANITIZER
// RUN: %{build} -fsanitize=thread 2>&1 | %{unchanged} SANITIZER
// RUN: %{build} -fsanitize=memory 2>&1 | %{unchanged} SANITIZER
// RUN: %{build} -fno-builtin 2>&1 | %{unchanged} BUILTIN
// RUN: %{build} -fno-builtin-fwrite -DSTREAM 2>&1 | %{unchanged} BUILTIN
// RUN: %{build} -DJUMP 2>&1 | %{unchanged} JUMP
// RUN: %{build} -DOWN 2>&1 | %{unchanged} OWN
// CHECK: @ferry_plan_begin(
// PLAIN: not clustered: the function is not optimised
// SANITIZER: not clustered: a sanitizer checks each call
// BUILTIN: not clustered: with -fno-builtin
// JUMP: not clustered: the function calls setjmp
// OWN: call {{.*}}@write(
#include "io.h"

#include <setjmp.h>

jmp_buf escape;

#ifdef OWN
ssize_t write_to_log(const void *bytes, size_t size);

__attribute__((noinline)) ssize_t write(int fd, const void *bytes, size_t size) {
    return write_to_log(bytes, size);
}
#endif

void pings(int fd, int count) {
#ifdef JUMP
    if (setjmp(escape))
        return;
#endif
    for (int i = 0; i < count; i++)
#ifdef STREAM
        fwrite("ping", 4, 1, stdout);
#else
        write(fd, "ping", 4);
#endif
}
