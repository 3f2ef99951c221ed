#include "common/execution/session.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/failure.h"
#include "common/base/files.h"
#include "common/base/json_fields.h"
#include "common/base/output.h"
#include "common/base/paths.h"
#include "common/base/text.h"
#include "common/execution/channel_io.h"
#include "common/execution/claims.h"
#include "common/execution/compiler.h"
#include "common/format/target_codec.h"
#include "common/format/trace_reader.h"

#define FILES_VARIABLE "CONZZ_FILES"

enum {
    POLL_MS = 20, // How soon an interrupt is noticed.
    // Loading a large program is no part of a run, so a short --timeout does not apply to it.
    MIN_START_SECONDS = 20,
    START_OUTPUT_BYTES = 1 << 20, // More before the runtime starts is no complaint but a flood.
};

static volatile sig_atomic_t is_interrupted;

void session_set_interrupted(bool is_set) { is_interrupted = is_set; }

bool session_is_interrupted(void) { return is_interrupted; }

static bool out_of_resources(GError **error) {
    return error_set(error,
                     "cannot prepare a run: %s\n"
                     "  free some memory, or raise the limits that `ulimit -a` shows",
                     g_strerror(errno));
}

static void close_if_open(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

void server_close(struct server *server) {
    if (server->pid)
        close(server->socket);
    server->pid = 0;
}

// The keeper ends all the servers together.
static void forget_target(struct session *session) {
    session->target = 0;
    session->server_runs = 0;
    server_close(&session->warm);
    server_close(&session->in_place);
}

static bool keeper_is_gone(struct session *session, const char *last_words, GError **error) {
    session->is_broken = true;
    if (last_words)
        return error_set(error, "%s", last_words);
    return error_set(error,
                     KEEPER_PROGRAM ", which looks after the program's processes, was killed\n"
                                    "  check that the machine has enough memory");
}

// Passes over news of processes that the request has made stale.
static bool await_answer(struct session *session, struct keeper_message *answer, GError **error) {
    for (;;) {
        struct pollfd keeper = {.fd = session->keeper_socket, .events = POLLIN};
        if (poll(&keeper, 1, POLL_MS) <= 0) {
            if (is_interrupted && session->input_folder < 0) // Fixtures may take long.
                return keeper_is_gone(session, "interrupted", error);
            continue;
        }
        if (!keeper_receive(session->keeper_socket, answer))
            return keeper_is_gone(session, NULL, error);
        if (answer->type == KEEPER_FAILED)
            return keeper_is_gone(session, answer->text, error);
        if (answer->type == KEEPER_SCRATCH)
            session->scratch = g_strdup(answer->text);
        else if (answer->type == KEEPER_TARGET_ENDED)
            session->target = 0;
        else if (answer->type != KEEPER_CLIENT_ENDED)
            return true;
    }
}

bool session_ask(struct session *session, enum keeper_message_type request, int value,
                 struct keeper_message *answer, GError **error) {
    keeper_say(session->keeper_socket, request, value, NULL);
    return await_answer(session, answer, error);
}

static bool spawn_keeper(struct session *session, GError **error) {
    g_autofree char *path = path_of_private_file(KEEPER_PROGRAM, error);
    int ends[2];
    if (!path)
        return false;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return out_of_resources(error);
    session->keeper_socket = ends[0];

    // It starts with every signal blocked, so that Ctrl-C cannot end it before it has cleaned up.
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], KEEPER_SOCKET_FD);
    int cause = posix_spawn(&session->keeper, path, &actions, &attributes,
                            (char *[]){KEEPER_PROGRAM, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close(ends[1]);
    if (cause == 0)
        return true;
    session->keeper = 0;
    return error_set(error, "cannot start %s: %s\n  check `ulimit -u`, or install conzz again",
                     path, g_strerror(cause));
}

// Makes what the keeper is handed. The session keeps its own ends.
static bool make_descriptors(struct session *session, const json_t *settings, int *handed) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    session->fork_socket = ends[0];
    handed[KEEPER_FORK_SOCKET] = ends[1];
    handed[KEEPER_SETTINGS] = memfd_create("conzz-settings", MFD_CLOEXEC);
    handed[KEEPER_OUTPUT] = session->output = memfd_create("conzz-output", MFD_CLOEXEC);
    session->input = memfd_create("conzz-input", MFD_CLOEXEC);
    g_autofree char *input_path = g_strdup_printf("/proc/self/fd/%d", session->input);
    if (handed[KEEPER_SETTINGS] < 0 || session->output < 0 || session->input < 0)
        return false;
    handed[KEEPER_INPUT] = session->input_reader = open(input_path, O_RDONLY | O_CLOEXEC);
    session->channel = channel_create(&handed[KEEPER_CHANNEL]);
    return session->input_reader >= 0 && session->channel &&
           json_dumpfd(settings, handed[KEEPER_SETTINGS], JSON_COMPACT) == 0;
}

static bool configure_keeper(struct session *session, const json_t *settings, GError **error) {
    struct keeper_message message = {.type = KEEPER_CONFIGURE,
                                     .descriptor_count = KEEPER_MAX_DESCRIPTORS,
                                     .descriptors = {-1, -1, -1, -1, -1}};
    bool is_made =
        make_descriptors(session, settings, message.descriptors) || out_of_resources(error);
    if (is_made)
        keeper_send(session->keeper_socket, &message);
    close_if_open(&message.descriptors[KEEPER_SETTINGS]);
    close_if_open(&message.descriptors[KEEPER_FORK_SOCKET]);
    close_if_open(&message.descriptors[KEEPER_CHANNEL]);
    return is_made;
}

// The keeper's `answer` is KEEPER_READY or KEEPER_NO_OVERLAY.
static struct session *open_with(const json_t *settings, struct keeper_message *answer,
                                 GError **error) {
    struct session *session = g_new0(struct session, 1);
    session->owner = getpid();
    session->keeper_socket = session->fork_socket = session->input = session->input_reader = -1;
    session->output = session->input_folder = session->input_file = session->changes = -1;
    core_claim();
    if (!spawn_keeper(session, error) || !configure_keeper(session, settings, error) ||
        !await_answer(session, answer, error)) {
        session_close(session);
        return NULL;
    }
    if (answer->descriptor_count > 0)
        session->input_folder = answer->descriptors[0];
    if (answer->descriptor_count > 1)
        session->changes = answer->descriptors[1];
    return session;
}

static bool choose_files_mode(enum files_mode *mode, bool *is_required, GError **error) {
    static const char *const names[] = {
        [FILES_OVERLAY] = "overlay", [FILES_COPY] = "copy", [FILES_SHARED] = "shared"};
    const char *wanted = g_getenv(FILES_VARIABLE);
    *is_required = wanted && *wanted;
    for (*mode = FILES_OVERLAY; *mode <= FILES_SHARED; ++*mode)
        if (!*is_required || g_str_equal(wanted, names[*mode]))
            return true;
    g_autofree char *shown = text_quote_word(wanted);
    return error_set(error, FILES_VARIABLE " is %s\n  set it to overlay, copy or shared", shown);
}

struct session *session_open(const struct target *target, const struct program *program,
                             char *const *debugger, unsigned wishes, GError **error) {
    enum files_mode mode;
    bool is_required;
    g_autofree char *runtime = path_of_private_file(RUNTIME_LIBRARY, error);
    if (!runtime || !choose_files_mode(&mode, &is_required, error))
        return NULL;
    json_auto_t *settings =
        json_pack("{so so so si sb sb so* so*}", "target", target_to_json(target), "program",
                  json_from_word(program->path), "runtime", json_from_word(runtime), "files", mode,
                  "journal", (wishes & SESSION_JOURNAL) != 0, "network",
                  (wishes & SESSION_OWN_NETWORK) != 0, "interpreter",
                  json_from_words(program->interpreter), "debugger", json_from_words(debugger));

    struct keeper_message answer;
    struct session *session = open_with(settings, &answer, error);
    g_autofree char *no_overlay = NULL;
    if (session && answer.type == KEEPER_NO_OVERLAY) {
        // That keeper may be stuck in a namespace without rights, so it takes a new one.
        no_overlay = g_strdup_printf("cannot use an overlay: %s", answer.text);
        g_clear_pointer(&session, session_close);
        json_object_set_new(settings, "files", json_integer(FILES_COPY));
        if (is_required)
            error_set(error, "%s\n  unset " FILES_VARIABLE " to use a scratch copy", no_overlay);
        else
            session = open_with(settings, &answer, error);
    }
    if (!session)
        return NULL;
    session->has_own_network = answer.value;
    if (answer.text[0])
        session->notice =
            no_overlay ? g_strdup_printf("%s; %s", no_overlay, answer.text) : g_strdup(answer.text);
    for (char **word = target->argv + 1; *word; word++)
        session->input_is_file |= strstr(*word, INPUT_MARK) != NULL;
    return session;
}

void session_close(struct session *session) {
    int status = 0;
    if (session->owner == getpid()) { // Else it is a forked worker's copy.
        if (session->keeper > 0) {
            shutdown(session->keeper_socket, SHUT_RDWR);
            TEMP_FAILURE_RETRY(waitpid(session->keeper, &status, 0));
        }
        if (session->scratch)
            tree_remove(session->scratch, NULL);
        core_release();
    }
    // Not an error to return, which callers would take for a fault of the one test.
    if (failure_is_crash(status))
        g_error(KEEPER_PROGRAM " crashed (%s)", g_strsignal(WTERMSIG(status)));
    int *descriptors[] = {&session->keeper_socket, &session->fork_socket, &session->input,
                          &session->input_reader,  &session->output,      &session->input_folder,
                          &session->input_file,    &session->changes};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        close_if_open(descriptors[i]);
    forget_target(session);
    g_clear_pointer(&session->standing_input, g_bytes_unref);
    g_clear_pointer(&session->channel, channel_destroy);
    g_free(session->scratch);
    g_free(session->notice);
    g_free(session->keeper_error);
    g_free(session);
}

void session_end_target(struct session *session) {
    struct keeper_message answer;
    if (!session->is_broken)
        session_ask(session, KEEPER_END_TARGET, 0, &answer, NULL);
    forget_target(session);
}

static bool explain_failed_start(struct session *session, const struct program *program,
                                 const char *what, GError **error) {
    g_autoptr(GBytes) output = output_read(session->output, START_OUTPUT_BYTES);
    g_autofree char *excerpt = output_excerpt(output), *shown = text_quote_word(program->path);
    const char *advice = strstr(excerpt, "error while loading shared libraries")
                             ? "install that library, or add its folder to LD_LIBRARY_PATH"
                             : compiler_advice(program->path);
    if (!advice)
        advice = "check that it runs by itself, and that LD_PRELOAD works on it";
    return error_set(error, "%s could not start: %s%s\n  %s", shown, what, excerpt, advice);
}

// Leaves `session->target` at 0 if the program ends before it serves.
static bool launch_server(struct session *session, const struct program *program, bool bind_early,
                          double timeout_s, GError **error) {
    forget_target(session);
    struct fork_message greeting;
    while (recv(session->fork_socket, &greeting, sizeof greeting, MSG_DONTWAIT) > 0)
        ; // An earlier server's.
    struct keeper_message message;
    if (ftruncate(session->output, 0) != 0)
        return out_of_resources(error);
    if (!session_ask(session, KEEPER_START_TARGET, bind_early, &message, error))
        return false;
    session->target = message.value;

    gint64 deadline_us = g_get_monotonic_time() + (gint64)(MAX(timeout_s, MIN_START_SECONDS) * 1e6);
    while (!is_interrupted && g_get_monotonic_time() < deadline_us &&
           session_output_size(session) < START_OUTPUT_BYTES) {
        struct pollfd sources[] = {{.fd = session->fork_socket, .events = POLLIN},
                                   {.fd = session->keeper_socket, .events = POLLIN}};
        poll(sources, G_N_ELEMENTS(sources), POLL_MS);
        if (recv(session->fork_socket, &greeting, sizeof greeting, MSG_DONTWAIT) ==
            sizeof greeting) {
            if (greeting.event == FORK_READY)
                return true;
            session_end_target(session);
            return error_set(error,
                             "conzz's runtime cannot open the memory that it shares with conzz\n"
                             "  check `ulimit -v` and /proc, or install conzz again");
        }
        if (sources[1].revents) {
            session->target = 0;
            return keeper_receive(session->keeper_socket, &message) ||
                   keeper_is_gone(session, NULL, error);
        }
    }
    session_end_target(session);
    return explain_failed_start(session, program, "it never reached conzz's runtime", error);
}

bool session_start_server(struct session *session, const struct program *program, double timeout_s,
                          GError **error) {
    if (session->target == 0 && program->can_bind_early &&
        !launch_server(session, program, true, timeout_s, error))
        return false;
    // A program may run well with a symbol that is missing but never called.
    if (session->target == 0 && !launch_server(session, program, false, timeout_s, error))
        return false;
    return session->target != 0 ||
           explain_failed_start(session, program, "it ended before conzz's runtime ran", error);
}

uint64_t session_output_size(const struct session *session) {
    struct stat status;
    return fstat(session->output, &status) == 0 ? (uint64_t)status.st_size : 0;
}

// The path is its record's last text, so it can shrink where it stands.
static void name_original(const struct session *session, char *path) {
    size_t length = strlen(path), cut = strlen(session->scratch) + strlen(COPY_ROOT);
    if (g_str_has_prefix(path, session->scratch) &&
        path_is_within(path + strlen(session->scratch), COPY_ROOT)) {
        memmove(path, path + cut, length - cut);
        memset(path + length - cut, 0, cut);
    }
}

static void name_modules(const struct session *session, const struct trace_record *parent) {
    struct trace_record part;
    for (struct trace_reader reader = trace_read(parent->tail, parent->tail_size);
         trace_next(&reader, &part);)
        if (part.type == TRACE_FRAME)
            name_original(session, (char *)trace_text(&part, 2));
}

void session_name_originals(const struct session *session, uint8_t *trace, size_t size) {
    struct trace_record record;
    for (struct trace_reader reader = trace_read(trace, size);
         session->changes >= 0 && trace_next(&reader, &record);) {
        if (record.type == TRACE_PROCESS || record.type == TRACE_NEED)
            name_original(session, (char *)trace_text(&record, 0));
        else if (record.type == TRACE_BUG || record.type == TRACE_STEP)
            name_modules(session, &record);
    }
}

static bool write_input_file(struct session *session, const void *bytes, size_t size) {
    close_if_open(&session->input_file);
    unlinkat(session->input_folder, INPUT_FILE, 0);
    int flags = O_CLOEXEC | O_NOFOLLOW;
    int file = openat(session->input_folder, INPUT_FILE, flags | O_WRONLY | O_CREAT, 0644);
    bool is_written = file >= 0 && descriptor_write(file, bytes, size);
    close_if_open(&file);
    session->input_file = openat(session->input_folder, INPUT_FILE, flags | O_PATH);
    return is_written;
}

static bool drain_changes(const struct session *session) {
    char events[4096];
    bool has_any = false;
    while (read(session->changes, events, sizeof events) > 0)
        has_any = true;
    return has_any;
}

bool session_begin_run(struct session *session, GBytes *input, GError **error) {
    g_clear_pointer(&session->standing_input, g_bytes_unref);
    gsize size = 0;
    const void *bytes = input ? g_bytes_get_data(input, &size) : NULL;
    if (session->input_is_file) {
        if (!write_input_file(session, bytes, size))
            return out_of_resources(error);
        size = 0;
    }
    // The offsets and the flags are shared with the target, which may have changed them.
    if (ftruncate(session->input, (off_t)size) != 0 ||
        (size > 0 && pwrite(session->input, bytes, size, 0) != (ssize_t)size) ||
        lseek(session->input_reader, 0, SEEK_SET) != 0 ||
        fcntl(session->input_reader, F_SETFL, 0) != 0 || ftruncate(session->output, 0) != 0 ||
        lseek(session->output, 0, SEEK_SET) != 0 || fcntl(session->output, F_SETFL, O_APPEND) != 0)
        return out_of_resources(error);

    struct statfs room;
    if (session->changes >= 0)
        drain_changes(session);
    else if (fstatfs(session->input_folder, &room) == 0)
        session->free_inodes = room.f_ffree;
    return true;
}

bool inputs_are_equal(GBytes *one, GBytes *other) {
    if (one && other)
        return one == other || g_bytes_equal(one, other);
    return !(one || other) || g_bytes_get_size(one ? one : other) == 0;
}

bool session_begin_run_in_place(struct session *session, GBytes *input, GError **error) {
    if (session->standing_input && inputs_are_equal(session->standing_input, input))
        return true;
    if (!session_begin_run(session, input, error))
        return false;
    session->standing_input = input ? g_bytes_ref(input) : g_bytes_new(NULL, 0);
    return true;
}

// Under an overlay, the first change to any file takes an inode, which one call can see.
static bool files_changed(const struct session *session, bool *was_full) {
    if (session->changes >= 0)
        return drain_changes(session);
    struct statfs room;
    if (fstatfs(session->input_folder, &room) != 0)
        return session->input_folder >= 0;
    *was_full = room.f_blocks > 0 && (room.f_bfree == 0 || room.f_ffree == 0);
    return room.f_ffree != session->free_inodes ||
           (session->input_is_file && unlinkat(session->input_folder, INPUT_FILE, 0) != 0);
}

bool session_restore_files(struct session *session, enum file_changes *changes, GError **error) {
    bool was_full = false;
    *changes = !files_changed(session, &was_full) ? FILES_UNCHANGED
               : was_full                         ? FILES_FULL
                                                  : FILES_CHANGED;
    if (*changes == FILES_UNCHANGED)
        return true;
    struct keeper_message answer = {0};
    if (!session_ask(session, KEEPER_RESTORE_FILES, 0, &answer, error))
        return false;
    if (answer.value)
        forget_target(session);
    return true;
}
