// Writes through libstdc++.
#include <iostream>

namespace shop {

__attribute__((noinline)) bool greet(std::ostream &stream) {
    return stream.write("hello", 5).flush().good(); /* greet */
}

} // namespace shop

int main() {
    const bool through_stdio = shop::greet(std::cout);
    std::ios::sync_with_stdio(false);
    return through_stdio && shop::greet(std::cout) ? 0 : 1;
}
