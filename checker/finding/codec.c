// Each code_*() function both reads and writes its part, so a field is named once and cannot be
// written without being read back.
#include "checker/finding/codec.h"

#include <inttypes.h>

// One JSON object, on its way into a finding or out of one.
struct coder {
    json_t *json;
    struct finding *reader; // Keeps the texts that are read. NULL when writing.
};

static const char *const proof_names[] = {
    [PROOF_OBSERVED] = "observed", [PROOF_ADJACENT] = "adjacent", [PROOF_ORDERING] = "ordering"};

static const char *const role_names[ROLE_COUNT] = {
    [ROLE_ACCESS] = "access",         [ROLE_FAILING] = "failing",
    [ROLE_WAITING] = "waiting",       [ROLE_FREED] = "freed",
    [ROLE_ALLOCATED] = "allocated",   [ROLE_WEAK_ATOMIC] = "weak-atomic",
    [ROLE_HOLDS_LOCK] = "holds-lock", [ROLE_CREATED] = "created",
    [ROLE_SWITCHED] = "switched",     [ROLE_FAULT] = "fault",
    [ROLE_SIGNALLED] = "signalled",   [ROLE_STALE] = "stale",
    [ROLE_MISSED] = "missed",         [ROLE_SPURIOUS] = "spurious",
};

static const char *const storage_names[] = {[STORAGE_GLOBAL] = "global",
                                            [STORAGE_HEAP] = "heap",
                                            [STORAGE_STACK] = "stack",
                                            [STORAGE_SYSTEM] = "system",
                                            [STORAGE_SHARED] = "shared"};

static const char *const misuse_names[] = {
#define MISUSE(id, name, ...) [MISUSE_##id] = (name),
#include "common/format/misuses.def"
#undef MISUSE
};

static const char *const note_names[] = {
    [NOTE_LOCK_ORDER] = "lock-order", [NOTE_TIMED_OUT] = "timed-out"};

static const char *const step_names[] = {
    [STEP_PREEMPTED] = "preempted", [STEP_WAITS] = "waits",     [STEP_ENDS] = "ends",
    [STEP_FAULT] = "fault",         [STEP_CAUSE] = "cause",     [STEP_BUG] = "bug",
    [STEP_HELD] = "held",           [STEP_TIMEOUT] = "timeout", [STEP_GAP] = "gap",
    [STEP_STALE] = "stale"};

static const char *const effect_names[] = {[EFFECT_FATAL] = "fatal",
                                           [EFFECT_FAILS_TEST] = "verdict",
                                           [EFFECT_OUTPUT] = "output",
                                           [EFFECT_UNTESTED] = "untested",
                                           [EFFECT_UNOBSERVED] = "unobserved"};

static const char *const ending_names[] = {[RESULT_NONE] = "stopped",
                                           [RESULT_PASSED] = "passed",
                                           [RESULT_FAILED] = "failed",
                                           [RESULT_SKIPPED] = "skipped"};

const char *actor_role_name(enum actor_role role) { return role_names[role]; }

// Whether an optional field is there: in the JSON when reading, else as `is_set` says.
static bool has(struct coder coder, const char *name, bool is_set) {
    return coder.reader ? json_object_get(coder.json, name) != NULL : is_set;
}

// The same for a field whose presence the struct records.
static bool has_noted(struct coder coder, const char *name, bool *is_set) {
    if (coder.reader)
        *is_set = has(coder, name, false);
    return *is_set;
}

static struct coder enter(struct coder coder, const char *name) {
    coder.json = coder.reader ? json_object_get(coder.json, name) : field_object(coder.json, name);
    return coder;
}

// An empty text is left out, as is a false flag.
static void code_text(struct coder coder, const char *name, const char **text) {
    if (coder.reader)
        *text = finding_keep(coder.reader, field_text(coder.json, name));
    else
        field_set_text(coder.json, name, *text);
}

static void code_text_even_empty(struct coder coder, const char *name, const char **text) {
    if (coder.reader)
        code_text(coder, name, text);
    else
        json_object_set_new(coder.json, name, json_string(*text));
}

static void code_flag(struct coder coder, const char *name, bool *flag) {
    if (coder.reader)
        *flag = field_flag(coder.json, name);
    else
        field_set_flag(coder.json, name, *flag);
}

static void code_number(struct coder coder, const char *name, uint64_t *number) {
    if (coder.reader)
        *number = field_number(coder.json, name);
    else
        field_set_number(coder.json, name, *number);
}

static void code_key(struct coder coder, const char *name, uint64_t *key) {
    if (coder.reader)
        *key = field_key(coder.json, name);
    else
        field_set_key(coder.json, name, *key);
}

// An unknown name leaves the value as it was.
static void code_enum(struct coder coder, const char *name, unsigned *value,
                      const char *const *names, size_t count) {
    if (!coder.reader && *value < count)
        field_set_text(coder.json, name, names[*value]);
    for (unsigned each = 0; coder.reader && each < count; each++)
        if (names[each] && field_is(coder.json, name, names[each]))
            *value = each;
}

#define CODE_ENUM(coder, name, value, names)                                                       \
    code_enum(coder, name, value, names, G_N_ELEMENTS(names))

// A list of objects, each coded by `code_item`. One that is read starts from `blank`.
#define CODE_LIST(coder, name, list, blank, code_item)                                             \
    do {                                                                                           \
        json_t *array = (coder).reader ? json_object_get((coder).json, name)                       \
                                       : field_array((coder).json, name);                          \
        while ((list).count < json_array_size(array))                                              \
            LIST_ADD(list, blank);                                                                 \
        for (size_t i = 0; i < (list).count; i++) {                                                \
            if (!(coder).reader)                                                                   \
                json_array_append_new(array, json_object());                                       \
            code_item((struct coder){json_array_get(array, i), (coder).reader}, &(list).items[i]); \
        }                                                                                          \
    } while (0)

static void code_texts(struct coder coder, const char *name, text_list *list) {
    if (coder.reader) {
        FOR_EACH (item, json_object_get(coder.json, name))
            LIST_ADD(*list, finding_keep(coder.reader, json_string_value(item)));
        return;
    }
    json_t *array = field_array(coder.json, name);
    FOR_EACH_IN (text, *list)
        json_array_append_new(array, json_string(*text));
}

// An object from names to values, or nothing if there are none.
static void code_digests(struct coder coder, const char *name, digest_list *list,
                         void (*code_value)(struct coder, const char *, uint64_t *)) {
    const char *key;
    json_t *value, *stored = coder.reader ? json_object_get(coder.json, name) : NULL;
    json_object_foreach (stored, key, value)
        LIST_ADD(*list, (struct digest){.name = finding_keep(coder.reader, key)});
    FOR_EACH_IN (digest, *list)
        code_value(enter(coder, name), digest->name, &digest->value);
}

static void code_location(struct coder coder, struct location *location) {
    code_text_even_empty(coder, "file", &location->file);
    code_number(coder, "line", &location->line);
    code_number(coder, "column", &location->column);
    code_text_even_empty(coder, "function", &location->function);
}

static void code_frame(struct coder coder, struct frame *frame) {
    code_text(coder, "function", &frame->at.function);
    code_text(coder, "file", &frame->at.file);
    code_number(coder, "line", &frame->at.line);
    code_number(coder, "column", &frame->at.column);
    code_text(coder, "module", &frame->module);
    if (has_noted(coder, "offset", &frame->is_bare))
        code_key(coder, "offset", &frame->offset);
    code_flag(coder, "standard", &frame->is_standard);
    code_flag(coder, "plumbing", &frame->is_plumbing);
    code_flag(coder, "chooser", &frame->names_object);
}

static void code_actor(struct coder coder, struct actor *actor) {
    CODE_ENUM(coder, "role", &actor->role, role_names);
    code_text(coder, "thread", &actor->thread);
    code_text(coder, "thread_name", &actor->thread_name);
    code_text(coder, "other", &actor->other);
    code_text(coder, "holder", &actor->holder);
    code_text(coder, "operation", &actor->operation);
    code_flag(coder, "writes", &actor->writes);
    code_flag(coder, "atomic", &actor->is_atomic);
    code_flag(coder, "packed", &actor->is_packed);
    code_flag(coder, "own_lock", &actor->is_own_lock);
    code_flag(coder, "queued", &actor->is_queued);
    code_flag(coder, "holder_ended", &actor->has_holder_ended);
    code_flag(coder, "repeats", &actor->repeats);
    code_flag(coder, "idle", &actor->is_idle);
    if (has(coder, "address", actor->address))
        code_key(coder, "address", &actor->address);
    if (has(coder, "size", actor->size))
        code_number(coder, "size", &actor->size);
    code_text(coder, "value", &actor->value);
    code_key(coder, "site", &actor->site);
    code_key(coder, "context", &actor->context);
    CODE_LIST(coder, "stack", actor->stack, no_frame, code_frame);
    code_text(coder, "expression", &actor->expression);
    code_text(coder, "variable", &actor->variable);
}

static void code_variable(struct coder coder, struct variable *variable) {
    CODE_ENUM(coder, "storage", &variable->storage, storage_names);
    code_number(coder, "size", &variable->size);
    code_number(coder, "offset", &variable->offset);
    code_text(coder, "name", &variable->name);
    code_text(coder, "member", &variable->member);
    code_text(coder, "thread", &variable->thread);
}

static void code_step(struct coder coder, struct step *step) {
    CODE_ENUM(coder, "type", &step->type, step_names);
    code_text(coder, "thread", &step->thread);
    if (step->type != STEP_GAP) {
        code_key(coder, "site", &step->site);
        code_key(coder, "context", &step->context);
    }
    if (has(coder, "location", *step->at.file))
        code_location(enter(coder, "location"), &step->at);
    code_text(coder, "text", &step->text);
    code_text(coder, "remark", &step->remark);
    if (has(coder, "held_ns", step->held_ns))
        code_number(coder, "held_ns", &step->held_ns);
    code_text(coder, "holder", &step->holder);
    code_text(coder, "next", &step->next);
    code_flag(coder, "spurious", &step->is_spurious);
}

static void code_call(struct coder coder, struct call *call) {
    code_text(coder, "thread", &call->thread);
    code_text(coder, "text", &call->text);
    code_text(coder, "result", &call->result);
    code_number(coder, "began", &call->began);
    if (has(coder, "returned", call->returned))
        code_number(coder, "returned", &call->returned);
    code_flag(coder, "unexplained", &call->is_unexplained);
}

static void code_complaint_line(struct coder coder, struct complaint_line *line) {
    code_key(coder, "key", &line->key);
    code_text(coder, "text", &line->text);
}

static void code_expectation(struct coder coder, struct expectation *expectation) {
    code_text(coder, "text", &expectation->text);
    code_text(coder, "gist", &expectation->gist);
    if (has(coder, "location", *expectation->at.file))
        code_location(enter(coder, "location"), &expectation->at);
}

static void code_id(struct coder coder, uint64_t *id) { code_key(coder, "id", id); }

// {FILE: {NUMBER: TEXT}}
static void code_sources(struct coder coder, struct finding *finding) {
    const char *file, *digits;
    json_t *lines, *text, *stored = coder.reader ? json_object_get(coder.json, "sources") : NULL;
    json_object_foreach (stored, file, lines)
        json_object_foreach (lines, digits, text)
            LIST_ADD(finding->sources,
                     (struct source_line){.file = finding_keep(finding, file),
                                          .number = g_ascii_strtoull(digits, NULL, 10)});
    FOR_EACH_IN (line, finding->sources) {
        g_autofree char *number = g_strdup_printf("%" PRIu64, line->number);
        code_text_even_empty(enter(enter(coder, "sources"), line->file), number, &line->text);
    }
}

static void code_circumstances(struct coder coder, struct circumstances *run) {
    CODE_ENUM(coder, "ending", &run->ending, ending_names);
    if (run->ending == RESULT_FAILED)
        code_number(coder, "status", &run->status);
    code_number(coder, "steps", &run->steps);
    code_texts(coder, "functions", &run->functions);
    code_digests(coder, "code", &run->code, code_key);
    code_digests(coder, "variables", &run->variables, code_number);
    code_digests(coder, "files", &run->files, code_number);
}

static void code_witness_facts(struct coder coder, struct witness_facts *facts) {
    code_number(coder, "forced_switches", &facts->forced_switches);
    code_number(coder, "faults", &facts->faults);
    code_number(coder, "input_bytes", &facts->input_bytes);
    code_number(coder, "replays", &facts->replays);
    code_number(coder, "replays_shown", &facts->replays_shown);
    code_flag(coder, "unsteady", &facts->is_unsteady);
    code_flag(coder, "minimal", &facts->is_minimal);
}

static void code_memory(struct coder coder, struct memory_facts *memory) {
    code_text(coder, "reach", &memory->reach);
    code_text(coder, "repair", &memory->repair);
    code_flag(coder, "on_x86", &memory->is_on_x86);
}

static void code_impact(struct coder coder, struct impact *impact) {
    CODE_ENUM(coder, "effect", &impact->effect, effect_names);
    code_text(coder, "text", &impact->text);
}

static void code_kind(struct coder coder, enum bug_kind *kind) {
    if (!coder.reader)
        field_set_text(coder.json, "kind", bug_kind_name(*kind));
    else if (!bug_kind_parse(field_text(coder.json, "kind"), kind))
        *kind = BUG_CRASH;
}

static void code_head(struct coder coder, struct finding *finding) {
    code_key(coder, "id", &finding->id);
    code_kind(coder, &finding->kind);
    if (has(coder, "first_run", finding->first_run))
        code_number(coder, "first_run", &finding->first_run);
    code_text(coder, "path", &finding->path);
    CODE_LIST(coder, "locations", finding->locations, no_frame.at, code_location);
    code_text(coder, "title", &finding->title);
    if (has(coder, "misuse", finding->misuse != MISUSE_NONE))
        CODE_ENUM(coder, "misuse", &finding->misuse, misuse_names);
    if (has(coder, "note", finding->note != NOTE_NONE))
        CODE_ENUM(coder, "note", &finding->note, note_names);
    if (has(coder, "impact", finding->impact.effect != EFFECT_NOT_WEIGHED))
        code_impact(enter(coder, "impact"), &finding->impact);
    if (has(coder, "memory", *finding->memory.reach || *finding->memory.repair))
        code_memory(enter(coder, "memory"), &finding->memory);
    code_number(coder, "stall_ns", &finding->stall_ns);
    if (has(coder, "tests", finding->tests.count))
        code_texts(coder, "tests", &finding->tests);
    if (has(coder, "innermost_id", finding->innermost_id))
        code_key(coder, "innermost_id", &finding->innermost_id);
    code_text(coder, "undecided", &finding->undecided);
    code_flag(coder, "waiting", &finding->is_waiting);
    code_text(coder, "suppressed_by", &finding->suppressed_by);
}

static void code_brief(struct coder coder, struct finding *finding) {
    code_head(coder, finding);
    code_flag(coder, "baseline", &finding->is_in_baseline);
}

static void code_story(struct coder coder, struct finding *finding) {
    CODE_LIST(coder, "story", finding->story, no_step, code_step);
    if (has(coder, "calls", finding->calls.count))
        CODE_LIST(coder, "calls", finding->calls, (struct call){0}, code_call);
    code_sources(coder, finding);
}

static void code_finding(struct coder coder, struct finding *finding) {
    code_head(coder, finding);
    CODE_ENUM(coder, "proof", &finding->proof, proof_names);
    code_text(coder, "signal", &finding->signal);
    code_text(coder, "message", &finding->message);
    code_text(coder, "output", &finding->output);
    code_text(coder, "command", &finding->command);
    code_text(coder, "directory", &finding->directory);
    code_text(coder, "source_root", &finding->source_root);
    code_text(coder, "scenario", &finding->scenario);
    if (has(coder, "actors", finding->kind != BUG_FAILURE || finding->actors.count))
        CODE_LIST(coder, "actors", finding->actors, no_actor, code_actor);
    if (has(coder, "threads_left_out", finding->threads_left_out))
        code_number(coder, "threads_left_out", &finding->threads_left_out);
    if (has(coder, "variable", finding->variable.storage != STORAGE_UNKNOWN))
        code_variable(enter(coder, "variable"), &finding->variable);
    if (has_noted(coder, "complaint", &finding->has_complaint))
        CODE_LIST(coder, "complaint", finding->complaint, (struct complaint_line){0},
                  code_complaint_line);
    if (has(coder, "expectation", *finding->expectation.text))
        code_expectation(enter(coder, "expectation"), &finding->expectation);
    if (has(coder, "races_before", finding->races_before.count))
        CODE_LIST(coder, "races_before", finding->races_before, 0, code_id);
    code_story(coder, finding);
    if (has_noted(coder, "run", &finding->run.is_known))
        code_circumstances(enter(coder, "run"), &finding->run);
    if (has_noted(coder, "witness", &finding->witness.is_known))
        code_witness_facts(enter(coder, "witness"), &finding->witness);
}

// The casts below are sound: reading leaves the JSON as it is, and writing the finding.

struct finding *finding_from_json(const json_t *json) {
    struct finding *finding = finding_new();
    code_finding((struct coder){(json_t *)json, finding}, finding);
    return finding;
}

struct finding *finding_from_brief(const json_t *json) {
    struct finding *finding = finding_new();
    code_brief((struct coder){(json_t *)json, finding}, finding);
    return finding;
}

json_t *finding_to_json(const struct finding *finding) {
    json_t *json = json_object();
    field_set_number(json, "format", FORMAT_VERSION);
    code_finding((struct coder){.json = json}, (struct finding *)finding);
    return json;
}

json_t *finding_to_brief(const struct finding *finding) {
    json_t *json = json_object();
    code_brief((struct coder){.json = json}, (struct finding *)finding);
    return json;
}

json_t *finding_to_brief_with_story(const struct finding *finding) {
    json_t *json = finding_to_brief(finding);
    code_story((struct coder){.json = json}, (struct finding *)finding);
    return json;
}

struct finding *finding_load(const char *path, GError **error) {
    json_auto_t *json = json_file_read(path, error);
    return json ? finding_from_json(json) : NULL;
}

bool finding_save(const struct finding *finding, const char *path, GError **error) {
    json_auto_t *json = finding_to_json(finding);
    return json_file_write(path, json, error);
}
