set -e
cat >hello.c <<'END'
#include <math.h>
#include <stdio.h>
int main(int argc, char **argv) { printf("%s %.3f\n", argv[1], sqrt(argc)); }
END
gcc -O2 -pipe hello.c -o hello -lm
sha256sum hello
./hello root
echo 'int broken(' | gcc -x c -c - || echo "gcc: $?"
echo finished
