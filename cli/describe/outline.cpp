#include "describe/outline.h"

#include <CLI/App.hpp>

namespace ferry {
namespace {

OptionOutline outline_of(const CLI::Option &option) {
    OptionOutline outline{{}, "", option.get_description(), option.get_required()};
    for (const std::string &name : option.get_snames())
        outline.names.push_back("-" + name);
    for (const std::string &name : option.get_lnames())
        outline.names.push_back("--" + name);
    if (outline.names.empty())
        outline.names.push_back(option.get_name());
    if (option.get_items_expected_min() > 0)
        outline.argument = option.get_type_name();
    if (outline.is_positional() && option.get_items_expected_max() > 1)
        outline.names.front() += "...";
    return outline;
}

} // namespace

CommandOutline outline_of(const CLI::App &app) {
    CommandOutline outline{app.get_name(), app.get_description(), {}, {}};
    for (const CLI::Option *option : app.get_options())
        outline.options.push_back(outline_of(*option));
    for (const CLI::App *subcommand : app.get_subcommands({}))
        outline.subcommands.push_back(outline_of(*subcommand));
    return outline;
}

} // namespace ferry
