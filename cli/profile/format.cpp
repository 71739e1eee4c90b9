#include "profile/format.h"

#include "base/failure.h"
#include "base/json.h"
#include "base/strings.h"

#include <fmt/core.h>

#include <array>
#include <limits>

namespace ferry {
namespace {

constexpr const char *format_name = FERRY_PROFILE_FORMAT;

constexpr std::array<std::pair<const char *, uint64_t Weight::*>, 7> counts{{
    {"calls", &Weight::calls},
    {"ns", &Weight::ns},
    {"waits", &Weight::waits},
    {"wait_ns", &Weight::wait_ns},
    {"bytes", &Weight::bytes},
    {"borrows", &Weight::borrows},
    {"same_descriptor", &Weight::same_descriptor},
}};

Json index_json(std::optional<size_t> index) {
    return index ? Json(*index) : Json();
}

Json json_of(const Frame &frame) {
    return {{"function", frame.function},
            {"file", frame.file},
            {"line", frame.line},
            {"column", frame.column}};
}

Json json_of(const Gap &gap) {
    return {{"program", gap.program}, {"reason", gap.reason}};
}

Json json_of(const Node &node) {
    return {{"call", node.call},
            {"site", index_json(node.site)},
            {"kind", name_of(node.kind)},
            {"detail", name_of(node.detail)}};
}

Json json_of(const std::pair<const Edge, Weight> &edge) {
    const Weight &weight = edge.second;
    Json result{{"from", index_json(edge.first.from)}, {"to", edge.first.to}};
    for (const auto &[name, member] : counts)
        if (weight.*member)
            result[name] = weight.*member;
    if (weight.saved)
        result["saved"] = weight.saved;
    if (weight.saved_with_threads != weight.saved)
        result["saved_with_threads"] = weight.saved_with_threads;
    if (!weight.errors.empty())
        result["errors"] = weight.errors;
    return result;
}

Json json_of(const Site &site);
Json json_of(const Thread &thread);

template <typename Range> Json list_of(const Range &range) {
    Json list = Json::array();
    for (const auto &each : range)
        list.push_back(json_of(each));
    return list;
}

Json json_of(const Site &site) {
    return {{"module", site.module}, {"address", site.address}, {"frames", list_of(site.frames)}};
}

Json json_of(const Thread &thread) {
    return {{"program", thread.program},
            {"pid", thread.pid},
            {"tid", thread.tid},
            {"count", thread.count},
            {"edges", list_of(thread.edges)}};
}

// Unlike Json, it finds a key among very many quickly.
using Parsed = nlohmann::json;

Failure damaged(const std::string &what) {
    return Failure("it is a damaged profile: " + printable(what));
}

template <typename Number> Number as_number(const Parsed &value, const std::string &key) {
    if (value.is_number_unsigned()
            ? !std::in_range<Number>(value.get<uint64_t>())
            : !value.is_number_integer() || !std::in_range<Number>(value.get<int64_t>()))
        throw damaged(fmt::format("\"{}\" is not a whole number in its range", key));
    return value.get<Number>();
}

template <typename Number> Number number_in(const Parsed &object, const char *key) {
    const auto found = object.find(key);
    return found == object.end() ? 0 : as_number<Number>(*found, key);
}

std::optional<size_t> index_in(const Parsed &object, const char *key, size_t size) {
    if (!object.contains(key) || object[key].is_null())
        return std::nullopt;
    const auto index = number_in<size_t>(object, key);
    if (index >= size)
        throw damaged(fmt::format("\"{}\" is {}, but there are only {}", key, index, size));
    return index;
}

const Parsed &list_in(const Parsed &object, const char *key) {
    static const Parsed empty = Parsed::array();
    const Parsed &list = object.contains(key) ? object[key] : empty;
    if (!list.is_array())
        throw damaged(fmt::format("\"{}\" is not a list", key));
    return list;
}

template <typename Label> Label label_in(const Parsed &object, const char *key, int count) {
    const std::string name = object.value(key, "none");
    for (int label = 0; label < count; label++)
        if (name == name_of(static_cast<Label>(label)))
            return static_cast<Label>(label);
    throw damaged(fmt::format("there is no {} \"{}\"", key, name));
}

Site read_site(const Parsed &object) {
    Site site{object.value("module", ""), number_in<uint64_t>(object, "address"), {}};
    for (const Parsed &frame : list_in(object, "frames"))
        site.frames.push_back({frame.value("function", ""), frame.value("file", ""),
                               number_in<unsigned>(frame, "line"),
                               number_in<unsigned>(frame, "column")});
    return site;
}

Weight read_weight(const Parsed &object) {
    Weight weight;
    for (const auto &[name, member] : counts)
        weight.*member = number_in<uint64_t>(object, name);
    weight.saved = number_in<int64_t>(object, "saved");
    weight.saved_with_threads = object.contains("saved_with_threads")
                                    ? number_in<int64_t>(object, "saved_with_threads")
                                    : weight.saved;
    if (object.contains("errors"))
        for (const auto &[name, count] : object["errors"].get_ref<const Parsed::object_t &>())
            weight.errors[name] = as_number<uint64_t>(count, name);
    return weight;
}

Thread read_thread(const Parsed &object, size_t nodes) {
    Thread thread{object.value("program", ""),
                  number_in<int>(object, "pid"),
                  number_in<int>(object, "tid"),
                  std::max<uint64_t>(number_in<uint64_t>(object, "count"), 1),
                  {}};
    for (const Parsed &edge : list_in(object, "edges")) {
        const auto to = index_in(edge, "to", nodes);
        if (!to)
            throw damaged("an edge has no \"to\"");
        thread.edges[{index_in(edge, "from", nodes), *to}] += read_weight(edge);
    }
    return thread;
}

Profile read_document(const Parsed &document) {
    if (document.value("format", "") != format_name)
        throw Failure("it is JSON, but not a profile");
    const auto version = number_in<uint64_t>(document, "version");
    if (version > profile_version)
        throw Failure(fmt::format("it is a profile of version {}, and this Ferry reads up to "
                                  "version {}; use a newer Ferry",
                                  version, profile_version));
    if (version == 0)
        throw damaged("it has no version");
    Profile profile;
    profile.source = document.value("source", "") == "strace" ? Source::strace : Source::ferry;
    profile.command = list_in(document, "command");
    profile.seconds = std::max(document.value("seconds", 0.0), 0.0);
    profile.timed = document.value("timed", true);
    profile.ending = document.value("ending", "");
    profile.lost_calls = number_in<uint64_t>(document, "lost_calls");
    for (const Parsed &gap : list_in(document, "gaps"))
        profile.gaps.push_back({gap.value("program", ""), gap.value("reason", "")});
    for (const Parsed &site : list_in(document, "sites"))
        profile.sites.push_back(read_site(site));
    for (const Parsed &node : list_in(document, "nodes"))
        profile.nodes.push_back({node.at("call"), index_in(node, "site", profile.sites.size()),
                                 label_in<file_kind>(node, "kind", FILE_KIND_COUNT),
                                 label_in<enum detail>(node, "detail", DETAIL_COUNT)});
    for (const Parsed &thread : list_in(document, "threads"))
        profile.threads.push_back(read_thread(thread, profile.nodes.size()));
    return profile;
}

} // namespace

std::string profile_text(const Profile &profile) {
    const Json document{
        {"format", format_name},
        {"version", profile_version},
        {"source", profile.source == Source::strace ? "strace" : "ferry"},
        {"command", profile.command},
        {"seconds", profile.seconds},
        {"timed", profile.timed},
        {"ending", profile.ending},
        {"lost_calls", profile.lost_calls},
        {"gaps", list_of(profile.gaps)},
        {"sites", list_of(profile.sites)},
        {"nodes", list_of(profile.nodes)},
        {"threads", list_of(profile.threads)},
    };
    return document.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n";
}

bool looks_like_profile(std::string_view start) {
    if (start.starts_with("\xef\xbb\xbf"))
        start.remove_prefix(3);
    start.remove_prefix(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
    if (!start.starts_with('{'))
        return false;
    // A log may begin with the program's own JSON. A tool that sorts keys puts "command" first.
    return start.find(format_name) != std::string_view::npos ||
           (start.find("\"command\"") != std::string_view::npos &&
            start.find("\"ending\"") != std::string_view::npos);
}

Profile read_profile(std::istream &input) {
    try {
        return read_document(Parsed::parse(input));
    } catch (const Parsed::exception &error) {
        const std::string_view what = error.what();
        throw damaged(std::string(what.substr(what.find(' ') + 1, 200)));
    }
}

} // namespace ferry
