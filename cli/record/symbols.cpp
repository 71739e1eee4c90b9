#include "record/symbols.h"

#include "base/capture.h"
#include "base/strings.h"

#include <fmt/core.h>

#include <sstream>

namespace ferry {
namespace {

void name_sites(const std::string &module, const std::map<uint64_t, Site *> &sites) {
    std::string addresses;
    for (const auto &[address, site] : sites)
        addresses += fmt::format("{}\n", address);
    std::istringstream answer(
        capture({own_prefix() / "lib/ferry/ferry-symbols", module}, addresses).output);
    const auto field = [&answer] {
        std::string text;
        std::getline(answer, text, '\0');
        return text;
    };
    const auto number = [&field] { return to_number<unsigned>(field()).value_or(0); };
    for (auto site = sites.find(number()); site != sites.end() && answer;
         site = sites.find(number()))
        site->second->frames.push_back({field(), field(), number(), number()});
}

} // namespace

void add_symbols(Profile &profile, const std::set<std::string> &changed) {
    std::map<std::string, std::map<uint64_t, Site *>> modules;
    for (Site &site : profile.sites)
        if (!changed.contains(site.module))
            modules[site.module][site.address] = &site;
    for (const auto &[module, sites] : modules)
        name_sites(module, sites);
}

} // namespace ferry
