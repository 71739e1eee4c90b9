// libFuzzer's way into both readers, and into the reports of what they accept.
#include "base/failure.h"
#include "profile/format.h"
#include "report/dot.h"
#include "report/terminal.h"
#include "strace/load.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const int file = memfd_create("input", 0);
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size))
        std::abort();
    ferry::Profile profile;
    try {
        profile = ferry::load_profile({"/proc/self/fd/" + std::to_string(file)});
    } catch (const ferry::Failure &) {
        return 0;
    }
    std::istringstream saved(ferry::profile_text(profile));
    const ferry::Analysis analysis = ferry::analyse(ferry::read_profile(saved), "");
    ferry::terminal_report(analysis);
    ferry::dot_report(analysis);
    return 0;
}
