// A target's changes to the environment.
#include "common/format/target.h"

// A change that extends a variable begins "=<S" or "=>S", which no variable's name does.
enum { EXTENSION_MARK_BYTES = 3, NO_SEPARATOR = ' ' };

static bool is_extension(const char *change) {
    return (g_str_has_prefix(change, "=<") || g_str_has_prefix(change, "=>")) && change[2] &&
           strchr(change + EXTENSION_MARK_BYTES, '=');
}

static char *name_of(const char *change) {
    const char *name = is_extension(change) ? change + EXTENSION_MARK_BYTES : change;
    return g_strndup(name, strcspn(name, "="));
}

static char **extend(char **environment, const char *name, const char *change) {
    const char *old = g_environ_getenv(environment, name);
    const char *value = strchr(change + EXTENSION_MARK_BYTES, '=') + 1;
    g_autofree char *separator = g_strndup(change + 2, change[2] != NO_SEPARATOR);
    g_autofree char *joined = !old || !*old      ? g_strdup(value)
                              : change[1] == '<' ? g_strconcat(value, separator, old, NULL)
                                                 : g_strconcat(old, separator, value, NULL);
    return g_environ_setenv(environment, name, joined, true);
}

char **target_environment(const struct target *target) {
    char **environment = g_get_environ();
    for (char **change = target->environment; change && *change; change++) {
        const char *equals = strchr(*change, '=');
        g_autofree char *name = name_of(*change);
        environment = is_extension(*change) ? extend(environment, name, *change)
                      : equals              ? g_environ_setenv(environment, name, equals + 1, true)
                                            : g_environ_unsetenv(environment, name);
    }
    return environment;
}

// Either of `dropped_name` and `added` may be NULL.
static void rewrite(struct target *target, const char *dropped_name, const char *added) {
    g_autoptr(GStrvBuilder) changes = g_strv_builder_new();
    for (char **change = target->environment; change && *change; change++) {
        g_autofree char *name = name_of(*change);
        if (g_strcmp0(name, dropped_name) != 0)
            g_strv_builder_add(changes, *change);
    }
    if (added)
        g_strv_builder_add(changes, added);
    g_strfreev(target->environment);
    target->environment = g_strv_builder_end(changes);
}

void target_set_variable(struct target *target, const char *name, const char *value) {
    g_autofree char *change = g_strconcat(name, value ? "=" : NULL, value, NULL);
    rewrite(target, name, change);
}

void target_inherit_variable(struct target *target, const char *name) {
    rewrite(target, name, NULL);
}

void target_extend_variable(struct target *target, const char *name, const char *value,
                            char separator, bool is_prefix) {
    g_autofree char *change = g_strdup_printf("=%c%c%s=%s", is_prefix ? '<' : '>',
                                              separator ? separator : NO_SEPARATOR, name, value);
    rewrite(target, NULL, change);
}
