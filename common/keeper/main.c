// conzz-keeper: the process between an executor and its target (common/format/keeper_protocol.h).
//
// It owns the target's sandbox, and every process that the target leaves behind becomes its child.
// It is a process of its own so that it can clean up after an executor that was killed.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/failure.h"
#include "common/base/json_fields.h"
#include "common/base/output.h"
#include "common/base/text.h"
#include "common/format/run_result.h"
#include "common/format/target_codec.h"
#include "common/keeper/children.h"
#include "common/keeper/guard.h"
#include "common/keeper/journal.h"
#include "common/keeper/launch.h"
#include "common/keeper/network.h"
#include "common/keeper/overlay.h"

enum {
    SET_UP_SECONDS = 600,            // A fixture may build something.
    TEAR_DOWN_SECONDS = 30,          // The user is waiting for conzz to end.
    FIXTURE_OUTPUT_BYTES = 64 << 20, // It is kept in memory.
    FIXTURE_POLL_MS = 20,            // How soon a fixture past those limits is noticed.
};

struct keeper {
    struct launch_settings settings;
    struct sandbox sandbox;
    struct children children;
    int signals;
    bool is_leaving; // The executor has gone, or wants no more.
    bool has_begun_fixtures, wants_journal, wants_network;
};

// Waits for a child to end, a call to be stopped or a request to come. Returns whether one has
// come.
static bool await_event(struct keeper *keeper, int timeout_ms) {
    const struct guard *guard = keeper->sandbox.guard;
    struct pollfd sources[] = {{.fd = keeper->signals, .events = POLLIN},
                               {.fd = keeper->is_leaving ? -1 : KEEPER_SOCKET_FD, .events = POLLIN},
                               {.fd = guard ? guard->calls : -1, .events = POLLIN}};
    poll(sources, G_N_ELEMENTS(sources), timeout_ms);
    if (sources[2].revents)
        guard_serve(guard);
    if (!sources[0].revents && !sources[1].revents)
        return false;
    struct signalfd_siginfo signal;
    while (read(keeper->signals, &signal, sizeof signal) > 0)
        keeper->is_leaving |= signal.ssi_signo == SIGTERM;
    keeper->is_leaving |= (sources[1].revents & POLLHUP) != 0;
    children_reap(&keeper->children);
    return sources[1].revents && !keeper->is_leaving;
}

static bool note_start(struct child *child, pid_t pid, GError **error) {
    if (pid < 0)
        return error_set(error,
                         "cannot start a process: %s\n  free some memory, or raise `ulimit -u`",
                         g_strerror(errno));
    *child = (struct child){.pid = pid};
    return true;
}

static bool run_fixture(struct keeper *keeper, const struct target *fixture, double limit_s,
                        GError **error) {
    int output = keeper->settings.descriptors[KEEPER_OUTPUT];
    struct child *child = &keeper->children.helper;
    if (ftruncate(output, 0) != 0 || fcntl(output, F_SETFL, O_APPEND) != 0 ||
        !note_start(child, launch_helper(fixture, &keeper->settings, &keeper->sandbox, false),
                    NULL))
        return note_start(child, -1, error);

    bool was_leaving = keeper->is_leaving;
    gint64 deadline_us = g_get_monotonic_time() +
                         (gint64)((fixture->timeout_s > 0 ? fixture->timeout_s : limit_s) * 1e6);
    while (!child->has_ended && keeper->is_leaving == was_leaving &&
           g_get_monotonic_time() < deadline_us &&
           lseek(output, 0, SEEK_END) < FIXTURE_OUTPUT_BYTES)
        await_event(keeper, FIXTURE_POLL_MS);
    struct child ended = *child;
    if (ended.has_ended)
        children_spare_all(&keeper->children);
    children_end_helper(&keeper->children);

    if (keeper->sandbox.failure)
        return error_set(error, "%s", keeper->sandbox.failure->message);
    g_autoptr(GBytes) printed = output_read(output, FIXTURE_OUTPUT_BYTES);
    if (ended.has_ended && WIFEXITED(ended.status) &&
        result_of_exit(fixture, WEXITSTATUS(ended.status), printed) != RESULT_FAILED)
        return true;
    g_autofree char *name = text_quote_word(fixture->name ? fixture->name : fixture->argv[0]);
    g_autofree char *excerpt = output_excerpt(printed);
    return error_set(error, "the fixture %s %s%s\n  make it pass under ctest first", name,
                     ended.has_ended ? "failed" : "did not finish", excerpt);
}

static bool set_up_fixtures(struct keeper *keeper, GError **error) {
    const GPtrArray *fixtures = keeper->settings.target->set_up;
    keeper->has_begun_fixtures = true;
    if (!fixtures || fixtures->len == 0)
        return true;
    for (guint i = 0; i < fixtures->len; i++)
        if (!run_fixture(keeper, fixtures->pdata[i], SET_UP_SECONDS, error))
            return false;
    return sandbox_keep(&keeper->sandbox, error);
}

static void clean_up(struct keeper *keeper) {
    keeper->is_leaving = true;
    children_end_all(&keeper->children);
    // Without their overlay, they would tear down the real files.
    const struct overlay *overlay = keeper->sandbox.overlay;
    bool tears_down = keeper->has_begun_fixtures && (!overlay || overlay_is_in_place(overlay));
    const GPtrArray *fixtures = tears_down ? keeper->settings.target->tear_down : NULL;
    for (guint i = 0; fixtures && i < fixtures->len; i++)
        run_fixture(keeper, fixtures->pdata[i], TEAR_DOWN_SECONDS, NULL);
    g_array_set_size(keeper->children.spared, 0);
    children_end_all(&keeper->children);
    sandbox_destroy(&keeper->sandbox);
}

static bool read_settings(struct keeper *keeper, enum files_mode *mode, GError **error) {
    struct launch_settings *settings = &keeper->settings;
    struct keeper_message message;
    if (!keeper_receive(KEEPER_SOCKET_FD, &message) || message.type != KEEPER_CONFIGURE)
        return error_set(error, KEEPER_PROGRAM " is started by conzz, not by hand");
    for (int i = 0; i < KEEPER_MAX_DESCRIPTORS; i++)
        settings->descriptors[i] = message.descriptors[i];
    lseek(settings->descriptors[KEEPER_SETTINGS], 0, SEEK_SET);
    json_auto_t *json = json_loadfd(settings->descriptors[KEEPER_SETTINGS], 0, NULL);
    *mode = (enum files_mode)field_number(json, "files");
    keeper->wants_journal = field_flag(json, "journal");
    keeper->wants_network = field_flag(json, "network");
    json_to_word(json_object_get(json, "program"), &settings->program);
    json_to_word(json_object_get(json, "runtime"), &settings->runtime);
    json_to_words(json_object_get(json, "interpreter"), &settings->interpreter);
    json_to_words(json_object_get(json, "debugger"), &settings->debugger);
    settings->target = target_from_json(json_object_get(json, "target"), error);
    return settings->target != NULL;
}

// For all that we start from now on.
static bool fix_addresses(void) {
    int persona = personality(0xffffffff);
    return persona >= 0 && personality((unsigned)persona | ADDR_NO_RANDOMIZE) >= 0;
}

static bool prepare(struct keeper *keeper, enum files_mode mode, GError **error) {
    struct sandbox *sandbox = &keeper->sandbox;
    if (!keeper->settings.debugger)
        setsid(); // Whatever kills the executor's process group must leave us to clean up.
    if (!sandbox_create(sandbox, keeper->settings.target, mode, error))
        return false;
    keeper_say(KEEPER_SOCKET_FD, KEEPER_SCRATCH, 0, sandbox->scratch);
    if (!sandbox_enter(sandbox, error)) {
        if (sandbox->mode == FILES_OVERLAY && !sandbox->overlay)
            keeper_say(KEEPER_SOCKET_FD, KEEPER_NO_OVERLAY, 0, (*error)->message);
        return false;
    }
    bool has_network = keeper->wants_network && network_isolate();
    if (keeper->wants_journal && sandbox->guard)
        sandbox->journal = journal_new();
    // The socket's end tells of the executor's too, unless one of its forks holds it open.
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (!set_up_fixtures(keeper, error))
        return false;

    struct keeper_message ready = {
        .type = KEEPER_READY,
        .value = has_network,
        .descriptor_count = sandbox->changes < 0 ? 1 : 2,
        .descriptors = {open(sandbox->inputs, O_RDONLY | O_CLOEXEC), sandbox->changes}};
    g_strlcpy(ready.text, sandbox->notice ? sandbox->notice : "", sizeof ready.text);
    if (!fix_addresses()) {
        g_strlcat(ready.text, sandbox->notice ? "; " : "", sizeof ready.text);
        g_strlcat(ready.text,
                  "this system refuses personality(), so globals, code and the main stack lie at "
                  "random addresses, and a bug that depends on those may not replay",
                  sizeof ready.text);
    }
    return keeper_send(KEEPER_SOCKET_FD, &ready) ||
           error_set(error, "cannot pass on descriptors: %s\n  raise `ulimit -n`",
                     g_strerror(errno));
}

static bool start_target(struct keeper *keeper, bool bind_early, GError **error) {
    char request; // One that the last fork server died without reading.
    while (recv(keeper->settings.descriptors[KEEPER_FORK_SOCKET], &request, 1, MSG_DONTWAIT) > 0)
        ;
    pid_t pid = launch_target(&keeper->settings, &keeper->sandbox, bind_early);
    if (!note_start(&keeper->children.target, pid, error))
        return false;
    keeper_say(KEEPER_SOCKET_FD, KEEPER_STARTED, pid, NULL);
    return true;
}

static bool start_client(struct keeper *keeper, GError **error) {
    struct target client = *keeper->settings.target;
    client.argv = (char *[]){"/bin/sh", "-c", client.client, NULL};
    return note_start(&keeper->children.helper,
                      launch_helper(&client, &keeper->settings, &keeper->sandbox, true), error);
}

static bool turn_journal(struct sandbox *sandbox, const struct keeper_message *request,
                         GError **error) {
    if (sandbox->failure)
        return error_set(error, "%s", sandbox->failure->message);
    unsigned state = (unsigned)request->value % KEEPER_SAVED_STATES;
    keeper_say(KEEPER_SOCKET_FD, KEEPER_DONE, 0,
               !sandbox->journal                    ? "files whose changes conzz does not see"
               : request->type == KEEPER_SAVE_FILES ? journal_save(sandbox->journal, state)
                                                    : journal_load(sandbox->journal, state));
    return true;
}

static bool handle_request(struct keeper *keeper, const struct keeper_message *request,
                           GError **error) {
    bool must_end = true;
    if (request->type == KEEPER_START_TARGET)
        return start_target(keeper, request->value, error);
    if (request->type == KEEPER_START_CLIENT)
        return start_client(keeper, error);
    if (request->type == KEEPER_SAVE_FILES || request->type == KEEPER_LOAD_FILES)
        return turn_journal(&keeper->sandbox, request, error);
    if (request->type == KEEPER_RESTORE_FILES &&
        !sandbox_restore(&keeper->sandbox, &must_end, error))
        return false;
    if (must_end)
        children_end_all(&keeper->children);
    keeper_say(KEEPER_SOCKET_FD, KEEPER_DONE, must_end, NULL);
    return true;
}

static void report_ends(struct children *children) {
    if (children->helper.has_ended) {
        int status = children->helper.status;
        children_end_helper(children);
        keeper_say(KEEPER_SOCKET_FD, KEEPER_CLIENT_ENDED, status, NULL);
    }
    if (children->target.has_ended) {
        int status = children->target.status;
        children_end_all(children);
        keeper_say(KEEPER_SOCKET_FD, KEEPER_TARGET_ENDED, status, NULL);
    }
}

static bool serve(struct keeper *keeper, GError **error) {
    while (!keeper->is_leaving) {
        bool has_request = await_event(keeper, -1);
        report_ends(&keeper->children);
        struct keeper_message request;
        if (has_request && !keeper_receive(KEEPER_SOCKET_FD, &request))
            break;
        if (has_request && !handle_request(keeper, &request, error))
            return false;
    }
    return true;
}

// The target inherits none of the executor's descriptors, and the standard three are always open.
static void tidy_descriptors(void) {
    closefrom(KEEPER_SOCKET_FD + 1);
    fcntl(KEEPER_SOCKET_FD, F_SETFD, FD_CLOEXEC);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

static const struct children *own_children;

static void kill_own_children(void) { children_kill_groups(own_children); }

int main(void) {
    static struct keeper keeper;
    own_children = &keeper.children;
    failure_pass_on(kill_own_children);
    tidy_descriptors();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t awaited; // The executor starts us with all of them blocked.
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    keeper.signals = signalfd(-1, &awaited, SFD_NONBLOCK | SFD_CLOEXEC);
    keeper.children.spared = g_array_new(FALSE, FALSE, sizeof(pid_t));

    g_autoptr(GError) error = NULL;
    enum files_mode mode = FILES_OVERLAY;
    bool is_configured = read_settings(&keeper, &mode, &error);
    bool has_served = is_configured && prepare(&keeper, mode, &error) && serve(&keeper, &error);
    if (!has_served && !keeper_say(KEEPER_SOCKET_FD, KEEPER_FAILED, 0, error->message) &&
        errno != EPIPE && !is_configured)
        fprintf(stderr, "%s\n", error->message);
    clean_up(&keeper);
    return has_served ? EXIT_NOTHING : EXIT_TROUBLE;
}
