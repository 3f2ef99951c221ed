#include "checker/describe/describe.h"

#include <string.h>

#include "checker/describe/circumstances.h"
#include "checker/describe/story.h"
#include "common/base/text.h"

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

static void add_locations(json_t *finding) {
    static const enum actor_role roles[] = {ROLE_ACCESS, ROLE_FAILING, ROLE_WAITING, ROLE_FREED};
    json_t *locations = field_array(finding, "locations");
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        FOR_EACH (actor, json_object_get(finding, "actors")) {
            if (actor_has_role(actor, roles[i]) && (actor_frame(actor) || roles[i] == ROLE_ACCESS))
                json_array_append_new(locations, actor_location(actor));
        }
    }
    if (finding_kind(finding) != BUG_FAILURE)
        return;
    FOR_EACH (step, json_object_get(finding, "story")) {
        if (field_is(step, "type", "preempted"))
            json_array_insert(locations, 0, json_object_get(step, "location"));
    }
    FOR_EACH (step, json_object_get(finding, "story")) {
        if (json_array_size(locations) == 0)
            json_array_append(locations, json_object_get(step, "location"));
    }
}

static void add_source(struct sources *sources, json_t *finding, const json_t *location,
                       uint64_t context) {
    const char *file = field_text(location, "file");
    uint64_t middle = field_number(location, "line");
    for (uint64_t line = middle > context ? middle - context : 1;
         middle && line <= middle + context; line++) {
        const char *text = sources_line(sources, file, line);
        if (!text)
            break;
        g_autofree char *number = g_strdup_printf("%" G_GUINT64_FORMAT, line);
        g_autofree char *start = g_strndup(text, MAX_SOURCE_LINE);
        json_object_set_new(field_object(field_object(finding, "sources"), file), number,
                            json_from_text(start));
    }
}

static void add_sources(struct sources *sources, json_t *finding) {
    FOR_EACH (actor, json_object_get(finding, "actors")) {
        add_source(sources, finding, actor_frame(actor), 0);
    }
    FOR_EACH (location, json_object_get(finding, "locations")) {
        add_source(sources, finding, location, CONTEXT_LINES);
    }
    FOR_EACH (step, json_object_get(finding, "story")) {
        add_source(sources, finding, json_object_get(step, "location"), CONTEXT_LINES);
    }
}

static bool holds_all_frames(const char *folder, const json_t *finding) {
    FOR_EACH (actor, json_object_get(finding, "actors")) {
        FOR_EACH (frame, json_object_get(actor, "stack")) {
            if (!field_flag(frame, "standard") && !path_under(folder, field_text(frame, "file")))
                return false;
        }
    }
    return true;
}

// Reports give paths from where the program ran or, if its source is elsewhere, from the folder
// that holds all of it.
static void add_source_root(json_t *finding, const struct target *target) {
    const char *file = field_text(json_array_get(json_object_get(finding, "locations"), 0), "file");
    bool is_elsewhere = g_path_is_absolute(file) && !path_under(target->directory, file);
    g_autofree char *root = is_elsewhere ? g_path_get_dirname(file) : g_strdup(target->directory);
    while (is_elsewhere && root[1] && !holds_all_frames(root, finding)) {
        char *parent = g_path_get_dirname(root);
        g_free(root);
        root = parent;
    }
    field_set_text(finding, "directory", target->directory);
    field_set_text(finding, "source_root", root[1] ? root : NULL);
}

// Without its parameters, which make a title long and tell little.
static char *short_function(const json_t *location) {
    const char *name = field_text(location, "function");
    const char *end = strrchr(name, ')');
    for (int depth = 0; end && end > name; end--) {
        depth += (*end == ')') - (*end == '(');
        if (depth == 0)
            return g_strndup(name, (size_t)(end - name));
    }
    return g_strdup(*name ? name : "unknown code");
}

static char *name_party(const json_t *finding, size_t index) {
    g_autofree char *name =
        short_function(json_array_get(json_object_get(finding, "locations"), index));
    const json_t *chooser = finding_chooser(finding, index);
    g_autofree char *caller = chooser ? short_function(chooser) : NULL;
    return g_strconcat(name, caller ? " from " : NULL, caller, NULL);
}

static void add_title(json_t *finding, const struct target *target) {
    const json_t *locations = json_object_get(finding, "locations");
    const char *kind = field_text(finding, "kind");
    if (finding_kind(finding) == BUG_FAILURE) {
        g_autofree char *program = g_path_get_basename(target->argv[0]);
        const json_t *lines = json_object_get(finding, "complaint");
        const char *line = field_text(json_array_get(lines, json_array_size(lines) - 1), "text");
        g_autofree char *start =
            g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MAX_TITLE_COMPLAINT));
        field_set_format(finding, "title", "failure of %s under some schedules%s%s",
                         target->name ? target->name : program, *start ? ": " : "", start);
        return;
    }
    const char *subject = actor_subject(finding_actor(finding, ROLE_ACCESS, 0));
    if (!*subject)
        subject = actor_subject(finding_actor(finding, ROLE_ACCESS, 1));
    g_autofree char *first = name_party(finding, 0);
    g_autofree char *second = name_party(finding, 1);
    g_autoptr(GString) title = g_string_new(kind);
    if (*subject)
        g_string_append_printf(title, " %s `%s`", finding_kind(finding) ? "of" : "on", subject);
    g_string_append_printf(title, " in %s", first);
    if (json_array_size(locations) > 1 && !g_str_equal(first, second))
        g_string_append_printf(title, " and %s", second);
    field_set_text(finding, "title", title->str);
}

static void add_ending(json_t *finding, struct executor *executor, const struct run *run) {
    g_autoptr(GBytes) output = executor_output(executor);
    size_t size = 0;
    const char *bytes = output ? g_bytes_get_data(output, &size) : NULL;
    size_t kept = MIN(size, OUTPUT_TAIL_BYTES);
    g_autofree char *tail = kept ? text_to_utf8(bytes + size - kept, (gssize)kept) : NULL;
    field_set_text(finding, "output", tail ? g_strchomp(tail) : NULL);
    if (finding_kind(finding) == BUG_FAILURE)
        field_set_format(finding, "message", "The test fails with %s %d.",
                         run->outcome == RUN_SIGNALLED ? "signal" : "exit status", run->status);
}

static void add_proof(json_t *finding, const struct bug *bug) {
    static const char *const proofs[] = {[PROOF_OBSERVED] = "observed",
                                         [PROOF_ADJACENT] = "adjacent",
                                         [PROOF_ORDERING] = "ordering"};
    const struct trace_bug *body = bug->record.body;
    field_set_text(finding, "proof", proofs[bug->proof]);
    field_set_number(finding, "stall_ns", bug->stall_ns);
    if (body && body->signal && body->signal < NSIG && sigabbrev_np((int)body->signal))
        field_set_format(finding, "signal", "SIG%s", sigabbrev_np((int)body->signal));
}

json_t *describe_bug(struct describer *describer, struct executor *executor, const struct run *run,
                     const struct bug *bug) {
    const struct target *target = executor_target(executor);
    json_t *finding = json_object();
    field_set_number(finding, "format", FORMAT_VERSION);
    field_set_key(finding, "id", bug->id);
    if (bug->innermost_id != bug->id)
        field_set_key(finding, "innermost_id", bug->innermost_id);
    field_set_text(finding, "kind", bug_kind_name(bug->kind));
    field_set_text(finding, "title", "untitled"); // Keeps its place near the top of the file.
    field_array(finding, "locations");
    add_proof(finding, bug);
    g_autofree char *command = text_quote_command(target->argv);
    field_set_text(finding, "command", command);

    if (target->name)
        json_array_append_new(field_array(finding, "tests"), json_from_text(target->name));

    struct scene scene;
    scene_init(&scene, describer->sources, describer->symbols, run);
    if (bug->record.body)
        scene_describe(&scene, &bug->record, finding);
    story_add(&scene, bug, finding);
    scene_clear(&scene);

    if (bug->kind == BUG_FAILURE)
        complaint_is_made(describer->complaints, executor, run, &bug->complaint,
                          field_array(finding, "complaint"));
    add_locations(finding);
    add_title(finding, target);
    add_source_root(finding, target);
    add_sources(describer->sources, finding);
    if (bug->kind == BUG_FAILURE || (bug->kind == BUG_CRASH && !*field_text(finding, "message")))
        add_ending(finding, executor, run);
    circumstances_add(finding, target, run, describer->digests);
    return finding;
}
