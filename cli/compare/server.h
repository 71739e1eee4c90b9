// The user's server, for the length of one run.
#pragma once

#include "compare/listeners.h"
#include "compare/plan.h"
#include "job/job.h"

#include <set>

namespace ferry {

class Server {
  public:
    Server(const Plan &plan, bool with_ferry);

    void wait_until_ready(const Plan &plan);

    // Throws if the server has ended, or ends within `patience`. `when` completes the message.
    void require_running(const char *when, std::chrono::duration<double> patience = {});

    [[nodiscard]] std::chrono::duration<double> cpu() const;

    // Reasons to doubt the measurement, or why Ferry did not act.
    [[nodiscard]] std::set<std::string> notes() const;

  private:
    [[nodiscard]] std::string title() const;
    void refuse_shared_port() const;

    bool under_ferry;
    std::vector<Listener> earlier_listeners;
    Job job;
};

} // namespace ferry
