#include "control/settings.h"

#include "base/text.h"

const char *const setting_variables[SETTING_COUNT] = {
#define X(option, variable, argument, help) variable,
    FERRY_SETTINGS(X)
#undef X
};

const char *const engine_names[ENGINE_COUNT] = {"auto", "direct", "ring", "polled"};

static const char *const optimisation_names[OPTIMISATION_COUNT] = {
#define X(name, help) #name,
    FERRY_OPTIMISATIONS(X)
#undef X
};

static const char *parse_engine(enum engine *engine, const char *value) {
    for (int i = 0; i < ENGINE_COUNT; i++) {
        if (text_equal(value, engine_names[i])) {
            *engine = (enum engine)i;
            return NULL;
        }
    }
    return "auto, direct, ring or polled";
}

static const char *parse_flag(bool *flag, const char *value) {
    *flag = text_equal(value, "1");
    return *flag || text_equal(value, "0") ? NULL : "0 or 1";
}

static const char *parse_carriers(uint64_t *count, const char *value) {
    _Static_assert(MOST_CARRIERS == 256, "the message names it");
    bool is_number = text_length(value) < 10 && !*text_number(value, count);
    return is_number && *count >= 1 && *count <= MOST_CARRIERS ? NULL : "a number from 1 to 256";
}

/* Takes one name off the front of a list, and returns the rest or NULL. */
static const char *take_optimisation(uint32_t *set, const char *list) {
    for (int i = 0; i < OPTIMISATION_COUNT; i++) {
        const char *rest = text_after(list, optimisation_names[i]);
        if (rest && (*rest == ',' || !*rest)) {
            *set |= 1U << i;
            return *rest ? rest + 1 : rest;
        }
    }
    return NULL;
}

static const char *parse_optimisations(uint32_t *set, const char *list) {
    while (list && *list)
        list = take_optimisation(set, list);
#define X(name, help) " " #name
    return list ? NULL : "names separated by commas, from:" FERRY_OPTIMISATIONS(X);
#undef X
}

const char *settings_parse(struct settings *settings, enum setting setting, const char *value) {
    if (!*value)
        return NULL;
    switch (setting) {
    case SETTING_threads:
        return parse_flag(&settings->threads, value);
    case SETTING_carriers:
        return parse_carriers(&settings->carriers, value);
    case SETTING_engine:
        return parse_engine(&settings->engine, value);
    case SETTING_syscall_cores:
        return cores_parse(&settings->syscall_cores, value) ? NULL
                                                            : "a list of cores, such as 2,4-7";
    case SETTING_disable:
        return parse_optimisations(&settings->disabled, value);
    case SETTING_log:
        settings->log = value;
        return NULL;
    case SETTING_recording:
        settings->recording = value;
        return NULL;
    case SETTING_start:
        settings->start_off = text_equal(value, "off");
        return settings->start_off || text_equal(value, "on") ? NULL : "on or off";
    case SETTING_test_eager:
        return parse_flag(&settings->test_eager, value);
    case SETTING_test_borrow:
        return parse_flag(&settings->test_borrow, value);
    case SETTING_test_counters:
        settings->test_counters = value;
        return NULL;
    case SETTING_test_faults:
        return *text_number(value, &settings->test_faults) ? "a number" : NULL;
    case SETTING_COUNT:
        break;
    }
    return NULL;
}
