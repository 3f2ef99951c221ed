// checker/finding/finding.h: all that is known of one bug. docs/formats.md explains each field.
//
// Every report is made from this alone, so a stored finding needs neither the target nor its source
// to be shown again. Each text is valid UTF-8 and never NULL: a literal, or from finding_keep().
#pragma once

#include "checker/finding/actor.h"
#include "common/execution/executor.h"

enum storage {
    STORAGE_UNKNOWN,
    STORAGE_GLOBAL,
    STORAGE_HEAP,
    STORAGE_STACK,
    STORAGE_SYSTEM,
    STORAGE_SHARED
};

// What the main access lies in.
struct variable {
    enum storage storage;
    uint64_t size, offset;
    const char *name, *member; // Of a global; a file or a thing of the system's has only a name.
    const char *thread;        // Whose stack it is.
};

enum step_type {
    STEP_PREEMPTED,
    STEP_WAITS,
    STEP_ENDS,
    STEP_FAULT,
    STEP_CAUSE, // The earlier half of the bug.
    STEP_BUG,
    STEP_HELD, // It could run, and was not preempted either.
    STEP_TIMEOUT,
    STEP_GAP,   // Switches that are left out. It has only a text.
    STEP_STALE, // An atomic operation does what only weak memory allows.
};

struct step {
    enum step_type type;
    const char *thread, *text, *remark;
    struct location at; // Its file may be "".
    uint64_t site, context;
    uint64_t held_ns;   // How long its thread is kept from running.
    const char *holder; // Of the lock that the thread waits for.
    const char *next;   // The thread that ran next,
    bool is_spurious;   // and whether it woke without a signal.
};

// What a race was seen to do, from the most harm to the least.
enum effect {
    EFFECT_NOT_WEIGHED,
    EFFECT_FATAL,
    EFFECT_FAILS_TEST,
    EFFECT_OUTPUT,
    EFFECT_UNTESTED,
    EFFECT_UNOBSERVED,
};

struct impact {
    enum effect effect;
    const char *text;
};

// Of a bug that needs weak memory. Each text is "" while that is not known.
struct memory_facts {
    const char *reach; // Where it can happen.
    const char *repair;
    bool is_on_x86;
};

struct witness_facts {
    bool is_known; // Not until the bug has replayed.
    uint64_t forced_switches, faults, input_bytes;
    uint64_t replays, replays_shown;
    bool is_unsteady; // Timing outside conzz had a part.
    bool is_minimal;  // Shrinking ran to its end.
};

// One call of a harness's scenario. Calls begin and return at the moments 1, 2, 3 and so on.
struct call {
    const char *thread, *text; // "T1", "put(1, 2)"
    const char *result;        // "" if it has none that counts.
    uint64_t began, returned;  // The second is 0 if it never did.
    bool is_unexplained;
};

struct source_line {
    const char *file, *text;
    uint64_t number;
};

struct complaint_line {
    uint64_t key;
    const char *text;
};

// The check that failed, as a test framework printed it.
struct expectation {
    const char *text;   // "" if there is none.
    const char *gist;   // One line.
    struct location at; // Its file may be "".
};

struct digest {
    const char *name;
    uint64_t value;
};

typedef LIST_OF(struct digest) digest_list;
typedef LIST_OF(const char *) text_list;

// What the finding's run depended on, and how far it got: what a fix is judged against.
struct circumstances {
    bool is_known; // Release 0.1.0 stored none.
    enum run_result ending;
    uint64_t status, steps;
    text_list functions; // Those at fault.
    digest_list code, variables, files;
};

// What is described as a finding is, and is none.
enum note { NOTE_NONE, NOTE_LOCK_ORDER, NOTE_TIMED_OUT };

struct finding {
    uint64_t id;
    uint64_t innermost_id; // What release 0.1.0 called it; 0 if that is `id`.
    enum bug_kind kind;
    enum misuse misuse;
    enum note note;
    enum bug_proof proof;
    uint64_t stall_ns;
    const char *title, *signal, *message, *output;
    const char *command, *directory, *source_root;
    text_list tests;

    LIST_OF(struct location) locations; // Those of accesses come first.
    LIST_OF(struct actor) actors;
    uint64_t threads_left_out; // Of a standstill: those that have no actor.
    struct variable variable;
    LIST_OF(struct step) story;
    LIST_OF(struct call) calls; // In the order in which they began.
    const char *scenario;       // As the harness reads it.
    LIST_OF(struct source_line) sources;
    LIST_OF(struct complaint_line) complaint;
    bool has_complaint; // Even an empty one: every failure has, unless release 0.1.0 stored it.
    struct expectation expectation;
    LIST_OF(uint64_t) races_before; // The ids of those that its run showed on the way to it.
    struct circumstances run;

    // What the proof and the store add.
    uint64_t first_run;
    struct witness_facts witness;
    struct impact impact;
    struct memory_facts memory;
    const char *path;          // Of its folder, within the output folder.
    const char *suppressed_by; // The entry that matched.
    const char *undecided;     // Why it stays although it no longer replays.
    bool is_waiting;           // For its first replay.
    bool is_in_baseline;       // Of this campaign, so only a summary stores it.

    GStringChunk *texts;
};

extern const struct step no_step;
extern const struct finding no_finding;

struct finding *finding_new(void);
void finding_free(struct finding *finding); // Takes NULL.

typedef struct finding finding_t; // For g_autoptr(), which needs a single word.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(finding_t, finding_free)

typedef LIST_OF(struct finding) finding_list;

// Moves the finding into the list, so the pointer is no longer valid.
void finding_list_take(finding_list *list, struct finding *finding);
void finding_list_clear(finding_list *list);

// A copy of any bytes that lasts as long as the finding. NULL gives "".
const char *finding_keep(struct finding *finding, const char *bytes);
const char *finding_format(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Each copies what `earlier`, another description of the same bug, has of: its tests; its impact
// and the facts of its witness; all those, its first run and its path.
void finding_inherit_tests(struct finding *finding, const struct finding *earlier);
void finding_inherit_proof(struct finding *finding, const struct finding *earlier);
void finding_inherit(struct finding *finding, const struct finding *earlier);

// The `index`th actor with this role, or no_actor.
const struct actor *finding_actor(const struct finding *finding, enum actor_role role,
                                  size_t index);

// The location with this index, or that of no_frame.
const struct location *finding_location(const struct finding *finding, size_t index);

// The actor whose line at fault is the location with this index, or no_actor.
const struct actor *finding_party(const struct finding *finding, size_t index);

// The caller that pointed the line of this location at its object, or NULL.
const struct location *finding_caller(const struct finding *finding, size_t location);

// The text of a line that the finding quotes, or NULL.
const char *finding_source(const struct finding *finding, const char *file, uint64_t line);

// The last line of its complaint, which names the failed case if any does; or "".
const char *finding_last_complaint(const struct finding *finding);

// Names the global, or the kind of heap block, that a finding is about; or returns NULL.
char *finding_storage(const struct finding *finding);

// Those of its kind, or of its sort of misuse.
const struct bug_kind_words *finding_words(const struct finding *finding);

bool finding_has_same_locations(const struct finding *one, const struct finding *other);
bool circumstances_are_same(const struct circumstances *one, const struct circumstances *other);

// NULL if the list lacks the name.
const struct digest *digest_find(const digest_list *list, const char *name);
