#include "unwinding.h"

#include <exception>
#include <functional>
#include <future>
#include <thread>

namespace {

struct AtExit {
    std::function<void()> run;
    ~AtExit() {
        run();
    }
};

} // namespace

void call_with_destructor(void (*run)(), int *count) {
    const AtExit counting{[count] { ++*count; }};
    run();
}

int throw_across_waits(void (*wait)(), int value) {
    int in_flight = 0;
    try {
        try {
            [[maybe_unused]] const AtExit waiting{[&] {
                wait();
                in_flight = std::uncaught_exceptions();
            }};
            wait();
            throw value;
        } catch (...) {
            wait();
            throw;
        }
    } catch (int caught) {
        return in_flight == 1 ? caught : -1;
    }
}

int pass_through_future(void (*delay)(), int value) {
    std::promise<int> promise;
    std::future<int> future = promise.get_future();
    const std::jthread giver([&] {
        delay();
        promise.set_value(value);
    });
    return future.get();
}
