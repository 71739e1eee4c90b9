// A command and every process that it starts. None of them outlives the object.
#pragma once

#include "base/descriptor.h"
#include "base/processes.h"
#include "job/keeper.h"

#include <optional>
#include <string>

namespace ferry {

class Job {
  public:
    explicit Job(const JobSpec &spec);
    Job(const Job &) = delete;
    Job &operator=(const Job &) = delete;
    ~Job();

    // The exit status, or nothing if the job still runs after `limit`. Throws Interrupted.
    std::optional<int> wait(std::chrono::duration<double> limit = {});

    // The keeper comes first.
    [[nodiscard]] Processes processes() const;

    // Standard output and error together.
    [[nodiscard]] std::string output() const;

    // The last lines of the output, as an appendix to a message.
    [[nodiscard]] std::string last_words() const;

  private:
    Descriptor output_file;
    pid_t keeper;
    std::optional<int> status;
};

// Runs without Ferry.
JobSpec shell_job(const std::string &command);

} // namespace ferry
