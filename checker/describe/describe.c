#include "checker/describe/describe.h"

#include <string.h>

#include "checker/describe/calls.h"
#include "checker/describe/circumstances.h"
#include "checker/describe/story.h"
#include "checker/finding/names.h"
#include "common/base/files.h"
#include "common/base/text.h"

// What a reader takes in at a glance. They keep generated code and floods of output from swelling
// every stored finding.
enum {
    CONTEXT_LINES = 3,
    MAX_SOURCE_LINE = 240,
    MAX_TITLE_COMPLAINT = 100,
    OUTPUT_TAIL_BYTES = 2048
};

struct describer {
    struct sources *sources;
    struct symbols *symbols;
    struct complaint_reader *complaints;
    GHashTable *digests; // Of files, by path.
};

struct describer *describer_new(void) {
    struct describer *describer = g_new(struct describer, 1);
    struct sources *sources = sources_new();
    *describer = (struct describer){sources, symbols_new(), complaint_reader_new(sources),
                                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return describer;
}

void describer_free(struct describer *describer) {
    g_hash_table_unref(describer->digests);
    complaint_reader_free(describer->complaints);
    sources_free(describer->sources);
    symbols_free(describer->symbols);
    g_free(describer);
}

struct symbols *describer_symbols(struct describer *describer) {
    return describer->symbols;
}

struct complaint_reader *describer_complaints(struct describer *describer) {
    return describer->complaints;
}

// A failure has no actors, so its forced switches stand for it, the last first.
static void locate_failure(struct finding *finding) {
    for (size_t i = finding->story.count; i-- > 0;) {
        const struct step *step = &finding->story.items[i];
        if (step->type == STEP_PREEMPTED && *step->at.file)
            LIST_ADD(finding->locations, step->at);
    }
    FOR_EACH_IN (step, finding->story)
        if (finding->locations.count == 0 && *step->at.file)
            LIST_ADD(finding->locations, step->at);
}

static void add_locations(struct finding *finding) {
    const struct actor *party;
    for (size_t i = 0; (party = finding_party(finding, i)) != &no_actor; i++)
        LIST_ADD(finding->locations, actor_frame(party)->at);
    if (finding->kind == BUG_FAILURE)
        locate_failure(finding);
    else if (finding->actors.count && !actor_is_main(finding->actors.items))
        LIST_ADD(finding->locations, actor_frame(finding->actors.items)->at);
}

static void add_source(struct sources *sources, struct finding *finding,
                       const struct location *location, uint64_t context) {
    uint64_t middle = location->line;
    for (uint64_t line = middle > context ? middle - context : 1;
         middle && line <= middle + context; line++) {
        const char *text = sources_line(sources, location->file, line);
        if (!text)
            break;
        g_autofree char *start = g_strndup(text, MAX_SOURCE_LINE);
        if (!finding_source(finding, location->file, line))
            LIST_ADD(finding->sources,
                     (struct source_line){location->file, finding_keep(finding, start), line});
    }
}

static void add_sources(struct sources *sources, struct finding *finding) {
    FOR_EACH_IN (actor, finding->actors)
        add_source(sources, finding, &actor_frame(actor)->at, 0);
    add_source(sources, finding, &finding->expectation.at, CONTEXT_LINES);
    FOR_EACH_IN (location, finding->locations)
        add_source(sources, finding, location, CONTEXT_LINES);
    FOR_EACH_IN (step, finding->story)
        add_source(sources, finding, &step->at, CONTEXT_LINES);
}

static bool holds_all_frames(const char *folder, const struct finding *finding) {
    FOR_EACH_IN (actor, finding->actors)
        FOR_EACH_IN (frame, actor->stack)
            if (frame_is_own(frame) && !path_under(folder, frame->at.file))
                return false;
    return true;
}

// Reports give paths from where the program ran or, if its source is elsewhere, from the folder
// that holds all of it.
static void add_source_root(struct finding *finding, const struct target *target) {
    const char *file = finding_location(finding, 0)->file;
    bool is_elsewhere = g_path_is_absolute(file) && !path_under(target->directory, file);
    g_autofree char *root = is_elsewhere ? g_path_get_dirname(file) : g_strdup(target->directory);
    while (is_elsewhere && root[1] && !holds_all_frames(root, finding)) {
        char *parent = g_path_get_dirname(root);
        g_free(root);
        root = parent;
    }
    finding->directory = finding_keep(finding, target->directory);
    finding->source_root = finding_keep(finding, root[1] ? root : NULL);
}

static char *short_function(const struct location *location) {
    return name_short(*location->function ? location->function : "unknown code");
}

static char *name_party(const struct finding *finding, size_t index) {
    g_autofree char *name = short_function(finding_location(finding, index));
    const struct location *called_from = finding_caller(finding, index);
    g_autofree char *caller = called_from ? short_function(called_from) : NULL;
    return g_strconcat(name, caller ? " from " : NULL, caller, NULL);
}

// What the test said, as the end of a title.
static char *quote_complaint(const struct finding *finding) {
    const char *gist = finding->expectation.gist;
    const char *line = *gist ? gist : finding_last_complaint(finding);
    g_autofree char *start =
        g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MAX_TITLE_COMPLAINT));
    return g_strconcat(*start ? ": " : "", start, NULL);
}

// One idle thread may well be the one that missed its signal. Of several, none stands out.
static bool has_second_party(const struct finding *finding) {
    if (finding_party(finding, 1)->repeats)
        return false;
    return finding->locations.count == 2 ||
           (finding->locations.count > 2 && !finding_party(finding, 1)->is_idle);
}

static void add_title(struct finding *finding, const struct target *target) {
    g_autofree char *complaint = quote_complaint(finding);
    if (finding->kind == BUG_FAILURE) {
        g_autofree char *program = g_path_get_basename(target->argv[0]);
        finding->title = finding_format(finding, "failure of %s under some schedules%s",
                                        target->name ? target->name : program, complaint);
        return;
    }
    const char *object = actor_object(finding_actor(finding, ROLE_ACCESS, 0));
    if (!*object)
        object = actor_object(finding_actor(finding, ROLE_ACCESS, 1));
    g_autofree char *first = name_party(finding, 0);
    g_autofree char *second = name_party(finding, 1);
    g_autoptr(GString) title =
        g_string_new(finding->note == NOTE_LOCK_ORDER  ? "cycle of lock orders"
                     : finding->note == NOTE_TIMED_OUT ? "timeout"
                                                       : bug_kind_name(finding->kind));
    if (*object)
        g_string_append_printf(title, " %s `%s`", finding->kind == BUG_RACE ? "on" : "of", object);
    g_string_append_printf(
        title, finding->kind == BUG_NON_LINEARIZABLE ? " result of %s" : " in %s", first);
    if (has_second_party(finding) && finding->kind != BUG_MISUSE && !g_str_equal(first, second))
        g_string_append_printf(title, " and %s", second);
    if (finding->kind == BUG_MISUSE)
        g_string_append_printf(title, ": it %s", finding_words(finding)->failing);
    finding->title = finding_format(finding, "%s%s", title->str, complaint);
}

static void add_ending(struct finding *finding, struct executor *executor, const struct run *run) {
    g_autoptr(GBytes) output = executor_output(executor);
    size_t size = 0;
    const char *bytes = output ? g_bytes_get_data(output, &size) : NULL;
    size_t kept = MIN(size, OUTPUT_TAIL_BYTES);
    g_autofree char *tail = kept ? text_to_utf8(bytes + size - kept, (gssize)kept) : NULL;
    finding->output = finding_keep(finding, tail ? g_strchomp(tail) : NULL);
    if (finding->kind == BUG_FAILURE)
        finding->message =
            finding_format(finding, "The test fails with %s %d.",
                           run->outcome == RUN_SIGNALLED ? "signal" : "exit status", run->status);
}

static void add_proof(struct finding *finding, const struct bug *bug) {
    const struct trace_bug *body = bug->record.body;
    finding->proof = bug->proof;
    finding->stall_ns = bug->stall_ns;
    finding->misuse = body ? body->misuse : MISUSE_NONE;
    finding->note = bug->record.type == TRACE_LOCK_ORDER  ? NOTE_LOCK_ORDER
                    : bug->record.type == TRACE_TIMED_OUT ? NOTE_TIMED_OUT
                                                          : NOTE_NONE;
    finding->threads_left_out = body ? body->threads_left_out : 0;
    if (body && body->signal && body->signal < NSIG && sigabbrev_np((int)body->signal))
        finding->signal = finding_format(finding, "SIG%s", sigabbrev_np((int)body->signal));
}

// Only a race whose accesses met, since it takes a forced switch to show one of those.
static void add_races_before(struct finding *finding, const struct run *run,
                             const struct bug *bug) {
    g_autoptr(GArray) bugs = bug->kind == BUG_RACE || finding->note ? NULL : bugs_of_run(run);
    for (guint i = 0; bugs && i < bugs->len; i++) {
        const struct bug *earlier = &g_array_index(bugs, struct bug, i);
        if (earlier->record.body == bug->record.body)
            break;
        if (earlier->kind == BUG_RACE && earlier->proof == PROOF_ADJACENT)
            LIST_ADD(finding->races_before, earlier->id);
    }
}

struct finding *describe_bug(struct describer *describer, struct executor *executor,
                             const struct run *run, const struct bug *bug) {
    const struct target *target = executor_target(executor);
    struct finding *finding = finding_new();
    finding->id = bug->id;
    finding->innermost_id = bug->innermost_id != bug->id ? bug->innermost_id : 0;
    finding->kind = bug->kind;
    add_proof(finding, bug);
    g_autofree char *command = text_quote_command(target->argv);
    finding->command = finding_keep(finding, command);

    if (target->name)
        LIST_ADD(finding->tests, finding_keep(finding, target->name));

    struct namer namer;
    namer_init(&namer, describer->sources, describer->symbols, run);
    if (bug->record.body)
        namer_describe(&namer, &bug->record, finding);
    calls_add(&namer, bug, finding);
    if (finding->note == NOTE_NONE)
        story_add(&namer, bug, finding);
    namer_clear(&namer);

    finding->has_complaint = bug->kind == BUG_FAILURE;
    if (finding->has_complaint)
        complaint_is_made(describer->complaints, executor, run, &bug->complaint, finding);
    else if (bug->kind == BUG_CRASH && g_str_equal(finding->signal, "SIGABRT") &&
             !*finding->message)
        complaint_explain_abort(describer->complaints, executor, finding);
    add_races_before(finding, run, bug);
    add_locations(finding);
    add_title(finding, target);
    add_source_root(finding, target);
    add_sources(describer->sources, finding);
    if (bug->kind == BUG_FAILURE || (bug->kind == BUG_CRASH && !*finding->message))
        add_ending(finding, executor, run);
    circumstances_add(finding, target, run, describer->digests);
    return finding;
}
