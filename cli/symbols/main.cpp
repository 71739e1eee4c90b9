// ferry-symbols FILE: reads return addresses in FILE from standard input. For each frame at each,
// inlined functions first, it prints the address, function, file, line and column, and a NUL after
// every one of these.
#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>

namespace {

template <typename Type> using Allocated = std::unique_ptr<Type, decltype(&std::free)>;

struct Place {
    const char *file = nullptr;
    int line = 0;
    int column = 0;
};

std::string demangled(const std::string &name) {
    if (!name.starts_with("_Z"))
        return name;
    const Allocated<char> plain(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                std::free);
    return plain ? plain.get() : name;
}

const char *text_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return die ? dwarf_formstring(dwarf_attr_integrate(die, name, &attribute)) : nullptr;
}

int number_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
    return static_cast<int>(value);
}

void print_frame(Dwarf_Addr address, const char *function, Dwarf_Die *unit, const Place &place) {
    const char *folder = text_attribute(unit, DW_AT_comp_dir);
    std::filesystem::path file = place.file ? place.file : "";
    if (folder && *folder == '/' && place.file)
        file = folder / file;
    std::cout << address << '\0' << demangled(function ? function : "") << '\0'
              << file.lexically_normal().native() << '\0' << place.line << '\0' << place.column
              << '\0';
}

Place inlined_at(Dwarf_Die *unit, Dwarf_Die *inlined) {
    Dwarf_Files *files = nullptr;
    dwarf_getsrcfiles(unit, &files, nullptr);
    return {dwarf_filesrc(files, number_attribute(inlined, DW_AT_call_file), nullptr, nullptr),
            number_attribute(inlined, DW_AT_call_line),
            number_attribute(inlined, DW_AT_call_column)};
}

// Clang writes no table of units' addresses, which elfutils' own search needs.
Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr &bias) {
    Dwarf_Die *unit = nullptr;
    do
        unit = dwfl_module_nextcu(module, unit, &bias);
    while (unit && dwarf_haspc(unit, address - bias) <= 0);
    return unit;
}

void print_frames(Dwfl_Module *module, Dwarf_Addr return_address) {
    const Dwarf_Addr address = return_address - 1;
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_at(module, address, bias);
    Place place;
    if (Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : nullptr) {
        place.file = dwarf_linesrc(line, nullptr, nullptr);
        dwarf_lineno(line, &place.line);
        dwarf_linecol(line, &place.column);
    }
    // The first list goes on into the inlined function's definition, the second into its caller.
    Dwarf_Die *found = nullptr;
    int count = unit ? dwarf_getscopes(unit, address - bias, &found) : 0;
    const Allocated<Dwarf_Die> innermost(count > 0 ? found : nullptr, std::free);
    count = count > 0 ? dwarf_getscopes_die(innermost.get(), &found) : 0;
    const Allocated<Dwarf_Die> scopes(count > 0 ? found : nullptr, std::free);
    for (Dwarf_Die *scope = found; count > 0; scope++, count--) {
        const int tag = dwarf_tag(scope);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_subprogram)
            continue;
        const char *name = text_attribute(scope, DW_AT_linkage_name);
        print_frame(return_address, name ? name : text_attribute(scope, DW_AT_name), unit, place);
        if (tag == DW_TAG_subprogram)
            return;
        place = inlined_at(unit, scope);
    }
    GElf_Off offset = 0;
    GElf_Sym symbol{};
    const char *name =
        dwfl_module_addrinfo(module, address, &offset, &symbol, nullptr, nullptr, nullptr);
    // In a stripped file the nearest symbol may be another function's.
    if (offset >= symbol.st_size)
        name = nullptr;
    if (name || place.file)
        print_frame(return_address, name, unit, place);
}

} // namespace

int main(int argc, char **argv) {
    unsetenv("DEBUGINFOD_URLS"); // a profile must not wait for the network
    Dwfl_Callbacks callbacks{};
    callbacks.find_debuginfo = dwfl_standard_find_debuginfo;
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = argc == 2 ? dwfl_report_elf(session, "", argv[1], -1, 0, true) : nullptr;
    if (!module || dwfl_report_end(session, nullptr, nullptr) != 0)
        return 1;
    for (Dwarf_Addr address = 0; std::cin >> address;)
        print_frames(module, address);
    return 0;
}
