#include "gate/environment.h"

#include "base/text.h"
#include "gate/library.h"
#include "gate/threads.h"
#include "process/process.h"

#include <elf.h>

#define PRELOAD "LD_PRELOAD"
/* Ends an environment, and says how many of its last entries Ferry has added. Those are removed
 * again before the program runs, so that it sees the environment it was given. */
#define ADDED "FERRY_ADDED"
#define LONGEST_SETTING (PATH_MAX + 32)
#define LONGEST_ENTRY (128 * 1024UL) /* the kernel's limit */
#define MOST_ADDED (SETTING_COUNT + 3)

/* Whole entries, copied because servers overwrite their environment with a process title. */
static char entries[SETTING_COUNT][LONGEST_SETTING];

static const char *value_of(const char *entry, const char *name) {
    const char *rest = text_after(entry, name);
    return rest && *rest == '=' ? rest + 1 : NULL;
}

static void remove_added(char **environment, size_t count) {
    const char *value = count ? value_of(environment[count - 1], ADDED) : NULL;
    uint64_t added = 0;
    if (value)
        text_number(value, &added);
    if (!added || added > count || added % 2)
        return;
    /* Some programs walk on from the environment's end into the auxiliary vector. */
    environment[count - added] = NULL;
    for (size_t i = count - added + 1; i <= count; i++)
        environment[i] = (char *)AT_IGNORE;
}

bool environment_read(char **environment) {
    size_t count = 0;
    for (; environment[count]; count++)
        for (int i = 0; i < SETTING_COUNT; i++)
            if (value_of(environment[count], setting_variables[i]))
                write_text(&WRITER(entries[i]), environment[count]);
    bool valid = true;
    for (int i = 0; i < SETTING_COUNT; i++) {
        const char *value = value_of(entries[i], setting_variables[i]);
        if (value && settings_parse(&settings, i, value))
            valid = false;
    }
    remove_added(environment, count);
    return valid;
}

struct survey {
    size_t count;
    const char *preload; /* the value that the loader would use */
    uint32_t settings;   /* a bit for each one that is present */
};

static bool is_readable(const char *text) {
    for (size_t length = 0; length < LONGEST_ENTRY;) {
        char byte = 0;
        if (!FETCH(byte, text + length))
            return false;
        do
            if (!text[length++])
                return true;
        while ((uintptr_t)(text + length) % PAGE_BYTES);
    }
    return false;
}

/* False if exec is going to refuse this environment. */
static bool survey_environment(char *const *given, struct survey *survey) {
    for (; given; survey->count++) {
        const char *entry = NULL;
        if (!FETCH(entry, &given[survey->count]) || (entry && !is_readable(entry)))
            return false;
        if (!entry)
            break;
        if (value_of(entry, PRELOAD))
            survey->preload = value_of(entry, PRELOAD);
        for (int i = 0; i < SETTING_COUNT; i++)
            survey->settings |= value_of(entry, setting_variables[i]) ? 1U << i : 0;
    }
    return true;
}

/* The length of the first name in a list of libraries, and whether that is Ferry. */
static size_t first_library(const char *list, bool *is_ferry) {
    size_t length = 0;
    while (list[length] && list[length] != ':' && list[length] != ' ')
        length++;
    *is_ferry = text_find(list, FERRY_PRELOAD_NAME) == list + length;
    return length;
}

void environment_withdraw(char *const *environment) {
    for (; environment && *environment; environment++) {
        const char *list = value_of(*environment, PRELOAD);
        for (bool is_ferry = false; list && *list; list += *list != '\0')
            for (size_t length = first_library(list, &is_ferry); length > 0; length--, list++)
                if (is_ferry)
                    guarded_copy((char *)list, ":", 1);
    }
}

static void write_preload_without_ferry(struct writer *writer, const char *list) {
    write_text(writer, PRELOAD "=");
    const char *first = writer->at;
    while (*list) {
        bool is_ferry = false;
        size_t length = first_library(list, &is_ferry);
        if (length && !is_ferry) {
            write_text(writer, writer->at == first ? "" : ":");
            write_bytes(writer, list, length);
        }
        list += length + (list[length] != '\0');
    }
}

static void remove_ferry(char **copy, const struct survey *survey, struct writer *text) {
    char *preload = text->at;
    write_preload_without_ferry(text, survey->preload);
    char **end = copy;
    for (size_t i = 0; i < survey->count; i++) {
        if (!value_of(copy[i], PRELOAD))
            *end++ = copy[i];
        else if (*value_of(preload, PRELOAD))
            *end++ = preload;
    }
    *end = NULL;
}

/* The loader and Ferry both take the last entry with a name, so adding is enough. */
static bool add_ferry(char **copy, const struct survey *survey, bool preloaded,
                      struct writer *text) {
    char **end = copy + survey->count;
    for (int i = 0; i < SETTING_COUNT; i++)
        if (*entries[i] && !(survey->settings & 1U << i))
            *end++ = entries[i];
    if (!LOAD(control.off) != !settings.start_off)
        *end++ = LOAD(control.off) ? "FERRY_START=off" : "FERRY_START=on";
    if (!preloaded) {
        *end++ = text->at;
        write_text(text, PRELOAD "=");
        write_text(text, survey->preload);
        write_text(text, *survey->preload ? ":" : "");
        write_text(text, preload_path);
        text->at++;
    }
    size_t added = end - copy - survey->count;
    if (!added)
        return false;
    for (size_t i = added; i < (added + 2) / 2 * 2; i++)
        *end++ = text->at;
    write_text(text, ADDED "=");
    write_number(text, end - copy - survey->count, 1);
    return true;
}

char *const *environment_for(char *const *given, enum welcome welcome) {
    struct survey survey = {.preload = ""};
    if (welcome == WELCOME_INERT || !survey_environment(given, &survey))
        return given;
    bool preloaded = text_find(survey.preload, FERRY_PRELOAD_NAME);
    if (welcome == WELCOME_NONE && !preloaded)
        return given;

    size_t list_bytes = (survey.count + MOST_ADDED + 2) * sizeof(char *);
    size_t text_bytes = text_length(survey.preload) + LONGEST_SETTING + sizeof ADDED + 8;
    char **copy = scratch_map(list_bytes + text_bytes);
    if (!copy)
        return given;
    arch_copy((void *)copy, (const void *)given, survey.count * sizeof(char *));
    struct writer text = {(char *)copy + list_bytes, (char *)copy + list_bytes + text_bytes};
    if (welcome == WELCOME_FULL)
        return add_ferry(copy, &survey, preloaded, &text) ? copy : given;
    remove_ferry(copy, &survey, &text);
    return copy;
}
