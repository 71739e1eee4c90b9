#include "cluster/profile.h"

#include "control/compiler.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include <map>
#include <set>

using namespace llvm;

namespace ferry {
namespace {

constexpr double fewest_calls = 10;
constexpr double least_share = 0.001;
constexpr size_t deepest_nesting = 64;

Error failure(const Twine &message) {
    return createStringError(inconvertibleErrorCode(), message);
}

// LLVM's parser recurses.
bool is_nested_too_deeply(StringRef text) {
    size_t depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < text.size() && depth <= deepest_nesting; i++) {
        if (text[i] == '"')
            in_string = !in_string;
        else if (in_string)
            i += text[i] == '\\';
        else if (text[i] == '[' || text[i] == '{')
            depth++;
        else if (depth && (text[i] == ']' || text[i] == '}'))
            depth--;
    }
    return depth > deepest_nesting;
}

const json::Object &object_of(const json::Value *value) {
    static const json::Object empty;
    return value && value->getAsObject() ? *value->getAsObject() : empty;
}

const json::Array &list_in(const json::Object &object, StringRef key) {
    static const json::Array empty;
    return object.getArray(key) ? *object.getArray(key) : empty;
}

const json::Object &entry_of(const json::Array &list, int64_t index) {
    return object_of(index >= 0 && static_cast<size_t>(index) < list.size() ? &list[index]
                                                                            : nullptr);
}

std::string text_in(const json::Object &object, StringRef key) {
    return object.getString(key).value_or("").str();
}

std::set<int64_t> hot_nodes(const json::Object &profile) {
    std::map<std::pair<int64_t, int64_t>, double> edges;
    double total = 0;
    for (const json::Value &thread : list_in(profile, "threads")) {
        for (const json::Value &value : list_in(object_of(&thread), "edges")) {
            const json::Object &edge = object_of(&value);
            const double calls = edge.getNumber("calls").value_or(0);
            edges[{edge.getInteger("from").value_or(-1), edge.getInteger("to").value_or(-1)}] +=
                calls;
            total += calls;
        }
    }
    const auto can_cluster = [&profile](int64_t node) {
        return is_contained({"write", "sendto", "pwrite64", "read", "pread64", "lseek"},
                            StringRef(text_in(entry_of(list_in(profile, "nodes"), node), "call")));
    };
    std::set<int64_t> nodes;
    for (const auto &[ends, calls] : edges)
        if (calls >= std::max(fewest_calls, least_share * total) && can_cluster(ends.first) &&
            can_cluster(ends.second))
            nodes.insert({ends.first, ends.second});
    return nodes;
}

Expected<std::vector<HotSite>> hot_sites(const json::Object &profile) {
    std::vector<HotSite> sites;
    const auto nodes = hot_nodes(profile);
    for (const int64_t index : nodes) {
        const json::Object &node = entry_of(list_in(profile, "nodes"), index);
        const json::Object &place =
            entry_of(list_in(profile, "sites"), node.getInteger("site").value_or(-1));
        HotSite site{text_in(node, "call"), {}};
        for (const json::Value &value : list_in(place, "frames")) {
            const json::Object &frame = object_of(&value);
            site.frames.push_back({text_in(frame, "function"), text_in(frame, "file"),
                                   frame.getInteger("line").value_or(0)});
        }
        if (!site.frames.empty())
            sites.push_back(std::move(site));
    }
    if (sites.empty() && !nodes.empty())
        return failure("its hot calls have no function names; profile a build that is not "
                       "stripped, to its end");
    return sites;
}

} // namespace

Expected<std::vector<HotSite>> read_hot_sites(const std::string &path) {
    const auto file = MemoryBuffer::getFile(path);
    if (!file)
        return errorCodeToError(file.getError());
    StringRef text = (*file)->getBuffer();
    text.consume_front("\xef\xbb\xbf");
    if (!text.contains(FERRY_PROFILE_FORMAT) || !text.ltrim().starts_with("{"))
        return failure("it is not a profile from `ferry profile`");
    if (is_nested_too_deeply(text))
        return failure("it is a damaged profile: it is nested too deeply");
    auto document = json::parse(text);
    if (!document)
        return failure("it is a damaged profile: " + toString(document.takeError()));
    const json::Object &profile = object_of(&*document);
    const int64_t version = profile.getInteger("version").value_or(0);
    if (text_in(profile, "format") != FERRY_PROFILE_FORMAT || version < 1)
        return failure("it is not a profile from `ferry profile`");
    if (version > FERRY_PROFILE_VERSION)
        return failure("it is a profile of version " + Twine(version) +
                       ", which needs a newer Ferry");
    return hot_sites(profile);
}

} // namespace ferry
