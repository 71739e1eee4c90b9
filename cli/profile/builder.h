// Gathers a profile, so that each site and node is in it once.
#pragma once

#include "profile/profile.h"

namespace ferry {

class Builder {
  public:
    // Sites are told apart by module and address. The first one's frames stay.
    size_t site(Site site);
    size_t node(const Node &node);

    // The index of the graph for a thread that has not been seen before.
    size_t begin_thread(const std::string &program, int pid, int tid);

    void add_gap(const Gap &gap);

    Profile profile;

  private:
    std::map<std::pair<std::string, uint64_t>, size_t> sites;
    std::map<Node, size_t> nodes;
    std::map<std::string, size_t> shared_graphs;
};

} // namespace ferry
