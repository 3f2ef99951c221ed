#include "common/keeper/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/format/channel.h"
#include "common/format/fork_protocol.h"

enum {
    // Larger than a usual environment, so that nearly all come to one size.
    STACK_TOP_GRAIN = 32768,
    PID_DIGITS = 7, // The kernel's ids end at 4,194,304.
};

// The user's options go between the two, and the last mention of an option wins.
static const struct sanitizer {
    const char *variable, *defaults, *required;
} sanitizers[] = {
    {"ASAN_OPTIONS", "verify_asan_link_order=0", "abort_on_error=1:detect_leaks=0"},
    {"UBSAN_OPTIONS", "halt_on_error=1:print_stacktrace=1", "abort_on_error=1"},
};

static _Noreturn void give_up(const char *action, const char *object) {
    dprintf(STDERR_FILENO, "cannot %s %s: %s\n", action, object, g_strerror(errno));
    _exit(127);
}

static void lower_limit(int resource, rlim_t most) {
    struct rlimit limit;
    if (getrlimit((__rlimit_resource_t)resource, &limit) == 0) {
        limit.rlim_cur =
            resource == RLIMIT_CORE ? MIN(most, limit.rlim_max) : MIN(most, limit.rlim_cur);
        setrlimit((__rlimit_resource_t)resource, &limit);
    }
}

static void set_variable(char ***environment, const char *name, const char *value) {
    *environment = g_environ_setenv(*environment, name, value, TRUE);
}

// The functions from here on run in the child, which executes or exits, and so frees nothing.

// Returns the child's environment.
static char **enter(const struct target *target, const struct launch_settings *settings,
                    const struct sandbox *sandbox, int input) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (input >= 0) {
        setpgid(0, 0);
        dup2(input, STDIN_FILENO);
    }
    if (!settings->debugger) {
        dup2(settings->descriptors[KEEPER_OUTPUT], STDOUT_FILENO);
        dup2(settings->descriptors[KEEPER_OUTPUT], STDERR_FILENO);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    char *directory = sandbox_translate(sandbox, target->directory);
    if (chdir(directory) != 0)
        give_up("enter", target->directory);

    struct target changed = *target;
    changed.environment =
        target->environment ? sandbox_translate_all(sandbox, target->environment) : NULL;
    g_setenv("TMPDIR", sandbox->temporary, TRUE);
    g_setenv("PWD", directory, TRUE);
    return target_environment(&changed);
}

static _Noreturn void execute(const char *path, char **argv, char **environment) {
    environ = environment; // Its PATH is the one to search.
    g_assert(path);
    execvp(path, argv);
    give_up("run", path);
}

// A path to one of this process's descriptors. Its length does not depend on the process id.
static char *descriptor_path(int descriptor) {
    char *pid = g_strdup_printf("%d", getpid());
    char *filling = g_strnfill(PID_DIGITS - MIN(strlen(pid), PID_DIGITS), '/');
    return g_strdup_printf("/proc/%s%s/fd/%d", filling, pid, descriptor);
}

static void preload(char ***environment, const char *runtime) {
    // The loader splits its list at spaces and colons, expands '$', and has no way to quote.
    if (strpbrk(runtime, " :$")) {
        if (dup2(open(runtime, O_RDONLY | O_CLOEXEC), FORK_RUNTIME_FD) < 0)
            give_up("open", runtime);
        runtime = descriptor_path(FORK_RUNTIME_FD);
    }
    const char *users = g_environ_getenv(*environment, "LD_PRELOAD");
    set_variable(environment, "LD_PRELOAD",
                 users && *users ? g_strconcat(users, ":", runtime, NULL) : runtime);
}

static void set_sanitizer_options(char ***environment) {
    for (size_t i = 0; i < G_N_ELEMENTS(sanitizers); i++) {
        const struct sanitizer *sanitizer = &sanitizers[i];
        const char *users = g_environ_getenv(*environment, sanitizer->variable);
        set_variable(
            environment, sanitizer->variable,
            g_strjoin(":", sanitizer->defaults, users ? users : "", sanitizer->required, NULL));
    }
}

static void add_runtime(char ***environment, const struct launch_settings *settings) {
    if (dup2(settings->descriptors[KEEPER_CHANNEL], FORK_CHANNEL_FD) < 0)
        give_up("pass on", "the channel");
    set_variable(environment, CHANNEL_VARIABLE, descriptor_path(FORK_CHANNEL_FD));
    preload(environment, settings->runtime);
    set_sanitizer_options(environment);
}

static size_t stack_bytes(char *const *words) {
    size_t size = 0;
    for (; *words; words++)
        size += strlen(*words) + 1 + sizeof *words;
    return size;
}

// The kernel puts these words above the first stack frame. Padding them to one size, and their
// count to an even one for the sake of alignment, gives every user the same stack addresses.
static void pad_stack(char ***environment, const char *path, char **argv) {
    *environment = g_environ_unsetenv(*environment, "CONZZ_PADDING_2");
    set_variable(environment, "CONZZ_PADDING", "");
    if ((g_strv_length(*environment) + g_strv_length(argv)) % 2 != 0)
        set_variable(environment, "CONZZ_PADDING_2", "");
    size_t size = strlen(path) + stack_bytes(argv) + stack_bytes(*environment);
    set_variable(environment, "CONZZ_PADDING",
                 g_strnfill(STACK_TOP_GRAIN - size % STACK_TOP_GRAIN, '.'));
}

// The client gets the runtime too, which does nothing unless it is instrumented.
pid_t launch_helper(const struct target *helper, const struct launch_settings *settings,
                    const struct sandbox *sandbox, bool is_client) {
    pid_t pid = sandbox_fork(sandbox);
    if (pid != 0)
        return pid;
    char **environment = enter(helper, settings, sandbox, open("/dev/null", O_RDONLY | O_CLOEXEC));
    char **argv = sandbox_translate_all(sandbox, helper->argv);
    if (is_client) {
        set_variable(&environment, CLIENT_VARIABLE, "1");
        add_runtime(&environment, settings);
        pad_stack(&environment, argv[0], argv);
    }
    execute(argv[0], argv, environment);
}

static char **target_arguments(const struct target *target, const struct sandbox *sandbox) {
    char **argv = sandbox_translate_all(sandbox, target->argv);
    for (char **word = argv + 1; *word; word++) {
        GString *text = g_string_new(*word);
        g_string_replace(text, INPUT_MARK, sandbox->input, 0);
        *word = text->str;
    }
    return argv;
}

// A debugger cannot load a script, so it is given the interpreter.
static _Noreturn void execute_debugger(const struct launch_settings *settings, char *program,
                                       char **argv, char **environment) {
    dup2(settings->descriptors[KEEPER_INPUT], FORK_INPUT_FD);
    set_variable(&environment, FORK_DEBUGGED_VARIABLE,
                 settings->interpreter ? settings->interpreter[0] : program);
    argv[0] = program;
    char **parts[] = {settings->debugger, settings->interpreter, argv};
    GStrvBuilder *command = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        for (char **word = parts[i]; word && *word; word++)
            g_strv_builder_add(command, *word);
    char **words = g_strv_builder_end(command);
    execute(words[0], words, environment);
}

static void bound_resources(const struct sandbox *sandbox) {
    lower_limit(RLIMIT_CORE, 1); // Unlike 0, this also stops dumps to a crash handler.
    if (sandbox->mode == FILES_COPY)
        lower_limit(RLIMIT_FSIZE, SANDBOX_MAX_BYTES);
    // If memory runs out, the kernel is to pick the target.
    descriptor_write(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC), "1000", 4);
}

pid_t launch_target(const struct launch_settings *settings, const struct sandbox *sandbox,
                    bool bind_early) {
    pid_t pid = sandbox_fork(sandbox);
    if (pid != 0)
        return pid;
    const struct target *target = settings->target;
    const int *descriptors = settings->descriptors;
    char **environment =
        enter(target, settings, sandbox, settings->debugger ? -1 : descriptors[KEEPER_INPUT]);
    bound_resources(sandbox);

    add_runtime(&environment, settings);
    char **argv = target_arguments(target, sandbox);
    char *program = sandbox_translate(sandbox, settings->program);
    if (settings->debugger)
        execute_debugger(settings, program, argv, environment);

    dup2(descriptors[KEEPER_FORK_SOCKET], FORK_SOCKET_FD);
    fcntl(FORK_SOCKET_FD, F_SETOWN, getpid());
    if (bind_early)
        set_variable(&environment, "LD_BIND_NOW", "1");
    const char *path = strchr(argv[0], '/') ? argv[0] : program;
    pad_stack(&environment, path, argv);
    execute(path, argv, environment);
}
