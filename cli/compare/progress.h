// Tells on stderr how far the comparison has come.
#pragma once

#include <string>

namespace ferry {

class Progress {
  public:
    explicit Progress(int total_runs);
    Progress(const Progress &) = delete;
    Progress &operator=(const Progress &) = delete;
    ~Progress();

    void begin_run(bool with_ferry);
    // Only a terminal shows this, on a line that the next call replaces.
    void show(const std::string &activity) const;
    void end_run(const std::string &outcome) const;

  private:
    void erase_line() const;

    bool on_terminal;
    int runs;
    int run = 0;
    std::string label;
};

} // namespace ferry
