#include "fuzzer/afl/process.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/paths.h"
#include "common/format/channel.h"
#include "common/format/plan_codec.h"
#include "fuzzer/afl/protocol.h"
#include "fuzzer/inputs/dictionary.h"
#include "fuzzer/output/folder.h"

enum {
    TAIL_SIZE = 4096,       // Holds its last complaint, with the advice that follows.
    EXIT_WAIT_US = 2000000, // From SIGTERM to SIGKILL; within the shortest grace of a campaign.
    EXIT_POLL_US = 200,     // Every campaign waits for this exit, which is quick.
};

// The worker limits each run itself, and afl-fuzz must sit out a validation or another test's
// slice.
#define AFL_TIMEOUT_MS "86400000"

static bool write_scratch(const char *path, const void *bytes, size_t size, GError **error) {
    return g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666,
                                    error);
}

// The inputs in an earlier afl-fuzz's queue, which are trimmed, and of which the corpus has only
// some. A campaign without inputs has left plans there, and release 0.1.0 put one after each input.
static void add_earlier_queue(const char *own, GPtrArray *entries) {
    g_autofree char *queue = g_build_filename(own, "queue", NULL);
    g_autoptr(GPtrArray) paths = directory_paths(queue);
    g_autofree struct plan *plan = g_new(struct plan, 1);
    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(GError) ignored = NULL;
        g_autoptr(GBytes) entry = file_read(paths->pdata[i], AFL_MAX_ENTRY_SIZE, &ignored);
        g_autoptr(GBytes) input = entry ? plan_unpack(entry, plan, NULL) : NULL;
        if (input && g_bytes_get_size(input) > 0)
            g_ptr_array_add(entries, g_steal_pointer(&input));
    }
}

static GPtrArray *list_first_entries(const char *own, const struct afl_settings *settings) {
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    if (!settings->inputs) {
        g_autofree struct plan *plan = g_new(struct plan, 1);
        plan_init(plan, settings->seed);
        g_ptr_array_add(entries, plan_pack(plan, NULL));
        return entries;
    }
    add_earlier_queue(own, entries);
    for (unsigned i = 0; i < settings->inputs->len; i++)
        g_ptr_array_add(entries, g_bytes_get_size(settings->inputs->pdata[i])
                                     ? g_bytes_ref(settings->inputs->pdata[i])
                                     : g_bytes_new_static("\n", 1)); // It takes no empty one.
    return entries;
}

// Fills `scratch` with what afl-fuzz reads as it starts.
static bool write_first_entries(const char *scratch, const GPtrArray *entries,
                                const struct afl_settings *settings, GError **error) {
    g_autofree char *seeds = g_build_filename(scratch, "seeds", NULL);
    if (!tree_remove(scratch, error) || !folder_make(seeds, error))
        return false;
    g_autoptr(GHashTable) written = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    for (unsigned i = 0; i < entries->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/%06u", seeds, i);
        size_t size = 0;
        const void *bytes = g_bytes_get_data(entries->pdata[i], &size);
        if (size <= AFL_MAX_ENTRY_SIZE && g_hash_table_add(written, entries->pdata[i]) &&
            !write_scratch(path, bytes, size, error))
            return false;
    }
    g_autofree char *path = g_build_filename(scratch, "dictionary", NULL);
    g_autofree char *text = dictionary_format(settings->tokens);
    return !*text || write_scratch(path, text, strlen(text), error);
}

// A lone afl-fuzz keeps its default name; given one, it would wait for a main instance.
static char *instance_name(const struct afl_settings *settings) {
    return settings->has_peers ? g_strdup_printf("worker%u", settings->worker + 1)
                               : g_strdup("default");
}

// Paths are relative to the scratch folder, because afl-fuzz gives some characters a meaning.
static char **make_arguments(const struct afl_settings *settings, const char *bridge) {
    g_autofree char *name = instance_name(settings);
    g_autofree char *role = settings->has_peers
                                ? g_strdup_printf(" -%c %s", settings->is_main ? 'M' : 'S', name)
                                : g_strdup("");
    g_autofree char *line = g_strdup_printf("-i seeds -o .. -t " AFL_TIMEOUT_MS " -m none%s%s --",
                                            role, settings->tokens->len ? " -x dictionary" : "");
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add(arguments, settings->program);
    for (char **word = words; *word; word++)
        g_strv_builder_add(arguments, *word);
    g_strv_builder_add(arguments, bridge);
    return g_strv_builder_end(arguments);
}

static char **make_environment(const struct afl_settings *settings) {
    g_autofree char *line = g_strdup_printf(
        "AFL_CUSTOM_MUTATOR_LIBRARY=/proc/self/fd/%d AFL_MAP_SIZE=%d AFL_SKIP_BIN_CHECK=1 "
        "AFL_FAST_CAL=1 AFL_NO_UI=1 AFL_IGNORE_UNKNOWN_ENVS=1 AFL_NO_AFFINITY=1 "
        "AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 AFL_SYNC_TIME=1%s%s",
        AFL_MUTATOR_FD, BITMAP_SIZE, settings->inputs ? "" : " AFL_CUSTOM_MUTATOR_ONLY=1",
        settings->trims ? "" : " AFL_DISABLE_TRIM=1");
    char **environment = g_strsplit(line, " ", -1);
    for (const char *const *name = (const char *[]){"PATH", "LD_LIBRARY_PATH", NULL}; *name; name++)
        if (g_getenv(*name))
            environment = g_environ_setenv(environment, *name, g_getenv(*name), true);
    return environment;
}

// SIGTERM, not SIGKILL: until the worker has attached them, only afl-fuzz can remove its segments.
static void detach_child(void *parent) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != *(pid_t *)parent)
        _exit(EXIT_TROUBLE);
}

static bool spawn(struct afl_process *process, const struct afl_settings *settings,
                  const char *scratch, GError **error) {
    g_autofree char *bridge = path_of_private_file("conzz-afl-bridge", error);
    g_autofree char *mutator = bridge ? path_of_private_file("libconzz-mutator.so", error) : NULL;
    if (!mutator)
        return false;
    g_auto(GStrv) arguments = make_arguments(settings, bridge);
    g_auto(GStrv) environment = make_environment(settings);

    int sockets[2] = {-1, -1}, output[2] = {-1, -1};
    int library = open(mutator, O_RDONLY | O_CLOEXEC);
    pid_t parent = getpid();
    bool is_started =
        library >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
                pipe2(output, O_CLOEXEC) == 0
            ? g_spawn_async_with_pipes_and_fds(
                  scratch, (const char *const *)arguments, (const char *const *)environment,
                  G_SPAWN_DO_NOT_REAP_CHILD, detach_child, &parent, -1, output[1], output[1],
                  (int[]){sockets[1], library}, (int[]){AFL_SOCKET_FD, AFL_MUTATOR_FD}, 2,
                  &process->pid, NULL, NULL, NULL, error)
            : error_set(error, "%s", g_strerror(errno));
    const int spare[] = {library, sockets[1], output[1], sockets[0], output[0]};
    for (size_t i = 0; i < (is_started ? 3 : G_N_ELEMENTS(spare)); i++)
        if (spare[i] >= 0)
            close(spare[i]);
    process->socket = sockets[0];
    process->output = output[0];
    return is_started;
}

bool afl_process_start(struct afl_process *process, const struct afl_settings *settings,
                       GError **error) {
    // afl-fuzz looks for peers in every folder beside its own that has no leading dot.
    g_autofree char *scratch =
        g_strdup_printf("%s/.start%u", settings->directory, settings->worker + 1);
    g_autofree char *name = instance_name(settings);
    g_autofree char *own = g_build_filename(settings->directory, name, NULL);
    g_autoptr(GPtrArray) entries = list_first_entries(own, settings);
    if (!write_first_entries(scratch, entries, settings, error) || !tree_remove(own, error) ||
        !spawn(process, settings, scratch, error))
        return false;
    fcntl(process->output, F_SETFL, O_NONBLOCK);
    process->core = -1;
    process->tail = g_string_new(NULL);
    return true;
}

void afl_process_follow(struct afl_process *process) {
    int core = sched_getcpu();
    if (core < 0 || core == process->core)
        return;
    process->core = core;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)core, &cores);
    sched_setaffinity(process->pid, sizeof cores, &cores);
}

bool afl_process_drain(struct afl_process *process) {
    char block[TAIL_SIZE];
    ssize_t size;
    while ((size = read(process->output, block, sizeof block)) > 0) {
        g_string_append_len(process->tail, block, size);
        if (process->tail->len > TAIL_SIZE)
            g_string_erase(process->tail, 0, (gssize)(process->tail->len - TAIL_SIZE));
    }
    return size != 0;
}

static char *find_complaint(const char *output) {
    g_autoptr(GRegex) colours = g_regex_new("\033\\[[0-9;?]*[a-zA-Z]", G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(colours, output, -1, 0, "", 0, NULL);
    const char *start = g_strrstr(plain, "PROGRAM ABORT : ");
    if (!start)
        start = g_strrstr(plain, "SYSTEM ERROR : ");
    return start ? g_strndup(start, strcspn(start, "\n")) : NULL;
}

static int await_exit(struct afl_process *process) {
    int status = 0;
    int64_t deadline_us = g_get_monotonic_time() + EXIT_WAIT_US;
    while (waitpid(process->pid, &status, WNOHANG) == 0) {
        if (g_get_monotonic_time() > deadline_us)
            kill(process->pid, SIGKILL);
        afl_process_drain(process);
        g_usleep(EXIT_POLL_US);
    }
    return status;
}

char *afl_process_end(struct afl_process *process) {
    kill(process->pid, SIGTERM);
    close(process->socket);
    int status = await_exit(process);
    afl_process_drain(process);
    close(process->output);
    char *complaint = find_complaint(process->tail->str);
    g_string_free(process->tail, true);
    if (complaint)
        return complaint;
    return WIFSIGNALED(status) ? g_strdup(g_strsignal(WTERMSIG(status)))
                               : g_strdup_printf("exit status %d", WEXITSTATUS(status));
}
