#include "live/survey.h"

#include "base/strings.h"
#include "control/program.h"
#include "live/tree.h"

#include <elf.h>
#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <span>

namespace ferry {
namespace {

// A family's counts. Each live member takes its own out, and what is left is past.
struct Ledger {
    pid_t topmost = 0; // among the members inside the tree
    Counts past{};
    std::map<pid_t, Counts> by_inner_pid;
};

void add(Counts &sum, std::span<const uint64_t, COUNTER_COUNT> counts) {
    std::ranges::transform(sum, counts, sum.begin(), std::plus());
}

Ledger read_ledger(pid_t pid, const Runtime &runtime) {
    Ledger ledger;
    ledger.topmost = pid;
    if (const auto shared = runtime.read_family()) {
        add(ledger.past, shared->past.count);
        for (const counter_slot &slot : shared->slots)
            if (slot.pid != 0)
                add(ledger.by_inner_pid[slot.pid], slot.count);
    }
    return ledger;
}

// Whether a process that is not being reported is in the family. If so, its counts are taken out.
bool dismiss_relative(pid_t pid, uint64_t family_id, Ledger &ledger) {
    try {
        const auto runtime = Runtime::find(pid);
        if (!runtime || runtime->family_id() != family_id)
            return false;
        ledger.by_inner_pid.erase(runtime->block().pid);
        return true;
    } catch (const Unreachable &) {
        // Such as a master that kept root, seen by its workers' user. Its slot is all there is.
        return ledger.by_inner_pid.erase(inner_pid(pid).value_or(0)) != 0;
    }
}

// Taken out, so that a vfork child, which shows its parent's block, is not counted again.
Counts take_counts(Ledger &ledger, const Runtime &runtime) {
    const auto own = ledger.by_inner_pid.extract(runtime.block().pid);
    return own ? own.mapped() : Counts{};
}

Counts what_is_left(Ledger &ledger) {
    for (const auto &[pid, counts] : ledger.by_inner_pid)
        add(ledger.past, counts);
    return ledger.past;
}

// The past is not this tree's if the family reaches further up.
Counts past_of(uint64_t family_id, Ledger &ledger, const Processes &all) {
    for (const pid_t ancestor : ancestors_of(ledger.topmost, all))
        if (dismiss_relative(ancestor, family_id, ledger))
            return {};
    for (const Process &process : all)
        if (!ledger.by_inner_pid.empty() &&
            ledger.by_inner_pid.contains(inner_pid(process.pid).value_or(0)))
            dismiss_relative(process.pid, family_id, ledger);
    return what_is_left(ledger);
}

// The file alone does not tell: whether setuid changed anything depends on who ran it.
bool gained_privilege(pid_t pid) {
    const std::string bytes = read_file(proc_path(pid, "auxv"));
    Elf64_auxv_t entry{};
    for (size_t at = 0; at + sizeof entry <= bytes.size(); at += sizeof entry) {
        std::memcpy(&entry, &bytes[at], sizeof entry);
        if (entry.a_type == AT_SECURE)
            return entry.a_un.a_val != 0;
    }
    return false;
}

reason obstacle_of(pid_t pid) {
    const reason obstacle = program_obstacle(AT_FDCWD, proc_path(pid, "exe").c_str());
    return obstacle == REASON_none && gained_privilege(pid) ? REASON_privileged : obstacle;
}

Member describe(const Process &process, const std::optional<Runtime> &runtime) {
    Member member{.pid = process.pid, .name = process.name};
    if (!runtime) {
        member.obstacle = obstacle_of(process.pid);
        return member;
    }
    const control &block = runtime->block();
    member.has_runtime = true;
    member.off = block.off != 0;
    member.obstacle = static_cast<reason>(std::min<uint32_t>(block.reason, REASON_COUNT));
    if (block.engine < ENGINE_COUNT)
        member.chosen_engine = static_cast<engine>(block.engine);
    return member;
}

} // namespace

Survey survey_tree(pid_t root) {
    const Processes all = all_processes();
    Survey survey;
    std::map<uint64_t, Ledger> ledgers;
    survey.unreachable = visit_tree(root, all, [&](const Process &process, const auto &runtime) {
        const auto family_id = runtime ? runtime->family_id() : std::nullopt;
        Member &member = survey.members.emplace_back(describe(process, runtime));
        if (!runtime || !family_id)
            return;
        if (!ledgers.contains(*family_id))
            ledgers[*family_id] = read_ledger(process.pid, *runtime);
        member.counts = take_counts(ledgers[*family_id], *runtime);
        add(survey.totals, member.counts);
    });
    for (auto &[family_id, ledger] : ledgers)
        add(survey.past, past_of(family_id, ledger, all));
    add(survey.totals, survey.past);
    return survey;
}

HostSurvey survey_host() {
    Processes all = all_processes();
    std::ranges::stable_sort(all, {}, &Process::started);
    HostSurvey host;
    std::vector<Ledger> ledgers;
    std::map<uint64_t, size_t> places;
    for (const Process &process : all) {
        try {
            const auto runtime = process.ended ? std::nullopt : Runtime::find(process.pid);
            if (!runtime)
                continue;
            const auto id = runtime->family_id();
            const size_t place =
                id ? places.emplace(*id, ledgers.size()).first->second : ledgers.size();
            if (place == ledgers.size()) {
                ledgers.push_back(read_ledger(process.pid, *runtime));
                host.families.emplace_back();
            }
            Member &member = host.families[place].members.emplace_back(describe(process, runtime));
            member.counts = take_counts(ledgers[place], *runtime);
            add(host.families[place].totals, member.counts);
        } catch (const Unreachable &error) {
            host.unreachable.emplace_back(error.what());
        }
    }
    for (size_t place = 0; place < ledgers.size(); place++) {
        host.families[place].past = what_is_left(ledgers[place]);
        add(host.families[place].totals, host.families[place].past);
    }
    return host;
}

} // namespace ferry
