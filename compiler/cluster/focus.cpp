#include "cluster/focus.h"

#include "cluster/calls.h"
#include "cluster/names.h"
#include "cluster/profile.h"
#include "control/compiler.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace ferry {
namespace {

constexpr const char *hot = "ferry-hot";
constexpr const char *profiled = "ferry-profiled";
constexpr int deepest_callers = 2;
constexpr unsigned largest_wrapper = 60; // instructions, before any optimisation

class Functions {
  public:
    void add(Function &function) {
        const PlainName name(demangle(function.getName()));
        by_last_part[name.last_part()].emplace_back(name, &function);
    }

    [[nodiscard]] SmallVector<Function *> named(StringRef demangled) const {
        const PlainName wanted(demangled);
        SmallVector<Function *> found;
        for (const auto &[name, function] : by_last_part.lookup(wanted.last_part()))
            if (name.may_be(wanted))
                found.push_back(function);
        return found;
    }

  private:
    StringMap<std::vector<std::pair<PlainName, Function *>>> by_last_part;
};

// The build may be in another folder, so only the last two parts can be compared. If the folders
// differ, it is the same file unless the other one can be found.
bool is_same_file(StringRef profiled_file, SmallString<256> compiled) {
    using namespace sys::path;
    if (sys::fs::make_absolute(compiled))
        return false;
    remove_dots(compiled, true);
    const StringRef folder = filename(parent_path(profiled_file));
    if (filename(profiled_file) != filename(compiled))
        return false;
    if (folder == filename(parent_path(compiled)))
        return true;
    for (StringRef above = parent_path(compiled); !above.empty(); above = parent_path(above))
        if (!folder.empty() && sys::fs::exists(above + "/" + folder + "/" + filename(compiled)))
            return false;
    return !is_absolute(profiled_file) || !sys::fs::exists(profiled_file);
}

// A wrapper that ends by jumping into libc leaves no frame, so the profile names its caller.
void mark_calls(Function &function, bool with_wrappers) {
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        if (!call || isa<IntrinsicInst>(call))
            continue;
        mark_as_hot(*call);
        Function *callee = call->getCalledFunction();
        if (with_wrappers && callee && callee->getInstructionCount() <= largest_wrapper)
            mark_calls(*callee, false);
    }
}

bool could_make(const CallBase &call, StringRef system_call, const TargetLibraryInfo &library) {
    if (const auto direct = as_io_call(call))
        return system_call.starts_with(direct->is_stream() ? "write" : direct->name());
    const StringRef name = library_name(call);
    LibFunc known{};
    const bool is_stdio = any_of(
        std::array{"put", "get", "print", "scan", "fread", "fflush", "fseek", "fclose", "flow"},
        [name](const char *part) { return name.contains(part); });
    return !isa<IntrinsicInst>(call) && name != "close" && name != "__errno_location" &&
           (is_stdio || !library.getLibFunc(name, known));
}

void report_if_stale(const HotSite &site, Module &module, const Functions &functions,
                     StringSet<> &reported, FunctionAnalysisManager &analyses) {
    const auto frame = find_if(site.frames, [&](const HotSite::Frame &each) {
        return is_same_file(each.file, StringRef(module.getSourceFileName()));
    });
    if (frame == site.frames.end() || frame->function.empty())
        return;
    const auto found = functions.named(frame->function);
    for (Function *function : found)
        for (const Instruction &instruction : instructions(*function))
            if (const auto *call = dyn_cast<CallBase>(&instruction))
                if (could_make(*call, site.call,
                               analyses.getResult<TargetLibraryAnalysis>(*function)))
                    return;
    if (!reported.insert(site.call + " " + frame->function).second)
        return;
    // Not a warning, which -Werror would make fatal.
    errs() << "ferry: ";
    errs().write_escaped(module.getSourceFileName())
        << ": the profile's hot " << site.call << " in ";
    errs().write_escaped(frame->function)
        << " (line " << frame->line << " then) no longer matches: "
        << (found.empty() ? "the function is gone\n" : "the function makes no such call\n");
}

bool is_in_loop(const CallBase &call, FunctionAnalysisManager &analyses, int callers) {
    auto &function = const_cast<Function &>(*call.getFunction());
    if (analyses.getResult<LoopAnalysis>(function).getLoopFor(call.getParent()))
        return true;
    return callers > 0 && any_of(function.users(), [&](const User *user) {
               const auto *caller = dyn_cast<CallBase>(user);
               return caller && is_in_loop(*caller, analyses, callers - 1);
           });
}

} // namespace

PreservedAnalyses FocusPass::run(Module &module, ModuleAnalysisManager &analyses) {
    const char *path = std::getenv(FERRY_PROFILE_VARIABLE);
    if (!path || !*path)
        return PreservedAnalyses::all();
    auto sites = read_hot_sites(path);
    if (!sites) {
        std::string message;
        raw_string_ostream text(message);
        text.write_escaped("ferry: cannot use " + std::string(path) + ": " +
                           toString(sites.takeError()));
        module.getContext().emitError(message);
        return PreservedAnalyses::all();
    }
    Functions functions;
    StringSet<> reported;
    for (Function &function : module) {
        if (function.isDeclaration())
            continue;
        function.addFnAttr(profiled);
        functions.add(function);
    }
    auto &of_functions =
        analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
    for (const HotSite &site : *sites) {
        report_if_stale(site, module, functions, reported, of_functions);
        for (const HotSite::Frame &frame : site.frames) {
            for (Function *function : functions.named(frame.function)) {
                function->addFnAttr(hot);
                mark_calls(*function, true);
            }
        }
    }
    return PreservedAnalyses::all();
}

bool is_marked_as_hot(const CallBase &call) {
    // This looks at the callee's attributes too.
    return call.hasFnAttr(hot) || call.getFunction()->hasFnAttribute(hot);
}

const char *why_cold(const CallBase &call, FunctionAnalysisManager &analyses) {
    if (is_marked_as_hot(call))
        return nullptr;
    if (call.getFunction()->hasFnAttribute(profiled))
        return "the profile does not show it to be hot";
    return is_in_loop(call, analyses, deepest_callers) ? nullptr : "it is in no loop";
}

void mark_as_hot(CallBase &call) {
    call.addFnAttr(Attribute::get(call.getContext(), hot));
}

} // namespace ferry
