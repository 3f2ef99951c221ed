// common/execution/session.h: the processes and files that an executor keeps between runs.
#pragma once

#include <sys/types.h>

#include "common/execution/executor.h"
#include "common/execution/program.h"
#include "common/format/fork_protocol.h"
#include "common/format/keeper_protocol.h"

// A shortcut's server (common/format/fork_protocol.h).
struct server {
    pid_t pid; // 0 while there is none.
    int socket;
};

// That makes it end.
void server_close(struct server *server);

struct session {
    pid_t owner, keeper;
    pid_t target; // The fork server or the debugger; 0 while there is none.
    int keeper_socket, fork_socket;
    uint64_t server_runs; // Since the fork server started.
    struct server warm, in_place;
    unsigned snapshots; // How many of those servers it has.
    bool is_broken;     // The keeper is gone, so the session can only be closed.
    bool has_own_network;
    char *keeper_error; // Why it gave up during a run, or NULL.
    struct channel *channel;
    int input, input_reader, output;

    GBytes *standing_input; // What the last run left in place, or NULL.
    bool input_is_file;     // The command names it with "@@".
    int input_folder;       // On the file system that takes an overlay's changes.
    int input_file;         // Held open during a run, so that its removal frees no inode.
    int changes;            // Readable once a run has changed a file; -1 under an overlay.
    uint64_t free_inodes;   // Under an overlay: before the run.
    char *scratch, *notice;
};

static inline struct server session_first_server(const struct session *session) {
    return (struct server){session->target, session->fork_socket};
}

enum session_wish {
    SESSION_JOURNAL = 1,     // Files are saved and loaded instead of restored.
    SESSION_OWN_NETWORK = 2, // Only a loopback, if the system allows that.
};

// Starts a keeper, which prepares the files and runs the fixtures. `debugger` may be NULL.
struct session *session_open(const struct target *target, const struct program *program,
                             char *const *debugger, unsigned wishes, GError **error);

// On return, nothing that the session started or made is left. A keeper that has crashed is a
// failure of this process too (common/base/failure.h).
void session_close(struct session *session);

// Sends a request to the keeper and waits for its answer.
bool session_ask(struct session *session, enum keeper_message_type request, int value,
                 struct keeper_message *answer, GError **error);

// Starts the fork server unless it is running, and waits until it is ready.
bool session_start_server(struct session *session, const struct program *program, double timeout_s,
                          GError **error);

// Ends the fork server and any run in progress.
void session_end_target(struct session *session);

// Before a run: sets its input, and empties its output.
bool session_begin_run(struct session *session, GBytes *input, GError **error);

// Likewise on the fast path, which touches neither, so that the input often stands as it is.
bool session_begin_run_in_place(struct session *session, GBytes *input, GError **error);

// Either may be NULL.
bool inputs_are_equal(GBytes *one, GBytes *other);

enum file_changes { FILES_UNCHANGED, FILES_CHANGED, FILES_FULL };

// After a run: undoes its changes to files. FILES_FULL means that it used up the room for them.
bool session_restore_files(struct session *session, enum file_changes *changes, GError **error);

uint64_t session_output_size(const struct session *session);

// Where a trace names the scratch copy of a file, makes it name the user's own.
void session_name_originals(const struct session *session, uint8_t *trace, size_t size);

// One flag for the process. While it is set, every wait gives up. Safe in a signal handler.
void session_set_interrupted(bool is_set);
bool session_is_interrupted(void);
