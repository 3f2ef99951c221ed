#include "checker/prove/evidence.h"

#include <glib/gstdio.h>

#include "checker/describe/circumstances.h"
#include "checker/prove/move.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/execution/build_files.h"

#define WAY_OUT "; if the bug is gone for good, delete the finding's folder"

struct evidence {
    struct runner *runner;
    const struct witness *witness;
    const struct finding *finding; // no_finding for a witness on its own.
    const struct circumstances *before;
    const char *folder;
    const struct target *target;
    struct move move;

    // Sets of strings, over all the runs.
    GHashTable *functions, *variables, *missing_files, *code;
    unsigned threads; // The most in one run,
    uint64_t steps;   // as is this.
    bool has_far_run;
    char *last_ending; // Of a run that did not get far.
};

static GHashTable *string_set(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

struct evidence *evidence_new(struct runner *runner, const struct stored_finding *stored) {
    const struct witness *witness = stored->witness;
    const struct target *target = executor_target(runner->executor);
    const struct finding *finding = stored->finding ? stored->finding : &no_finding;
    struct evidence *evidence = g_new(struct evidence, 1);
    *evidence =
        (struct evidence){.runner = runner,
                          .witness = witness,
                          .finding = finding,
                          .before = &finding->run,
                          .folder = stored->folder,
                          .target = target,
                          .move = move_between(witness->target->directory, target->directory),
                          .functions = string_set(),
                          .variables = string_set(),
                          .missing_files = string_set(),
                          .code = string_set()};
    return evidence;
}

void evidence_free(struct evidence *evidence) {
    move_clear(&evidence->move);
    g_hash_table_unref(evidence->functions);
    g_hash_table_unref(evidence->variables);
    g_hash_table_unref(evidence->missing_files);
    g_hash_table_unref(evidence->code);
    g_free(evidence->last_ending);
    g_free(evidence);
}

// How many threads a process must make before the bug's parties all exist.
static unsigned threads_needed(const struct finding *finding) {
    uint64_t most = 0;
    FOR_EACH_IN (actor, finding->actors) {
        const char *number = strrchr(actor->thread, 'T');
        if (number && actor_is_main(actor))
            most = MAX(most, g_ascii_strtoull(number + 1, NULL, 10) + 1);
    }
    return (unsigned)most;
}

// A test that did not pass before need not pass now. If it ends as it did, a fix may have saved it
// some steps; if the bug itself ended it, it has to get past that point.
static bool gets_as_far(const struct evidence *evidence, const struct run *run) {
    const struct circumstances *before = evidence->before;
    if (run->result == RESULT_PASSED ||
        (run->result == RESULT_SKIPPED && before->ending == RESULT_SKIPPED))
        return true;
    if (run->result == RESULT_SKIPPED || before->ending == RESULT_PASSED ||
        run->threads < threads_needed(evidence->finding))
        return false;
    enum bug_kind kind = evidence->witness->kind;
    bool ends_alike = bug_kind_has(kind, TRAIT_RUN_GOES_ON) && before->ending == run->result &&
                      (run->result != RESULT_FAILED || before->status == (uint64_t)run->status);
    return ends_alike ? !evidence_is_far_shorter(run->steps, before->steps)
                      : run->steps >= before->steps;
}

static char *describe_ending(const struct run *run) {
    if (run->result == RESULT_SKIPPED)
        return g_strdup("is skipped");
    if (run->outcome == RUN_STOPPED)
        return g_strdup("ends in another bug");
    return g_strdup_printf("fails with %s %d", run->outcome == RUN_SIGNALLED ? "signal" : "status",
                           run->status);
}

void evidence_note(struct evidence *evidence, const struct run *run) {
    evidence->threads = MAX(evidence->threads, run->threads);
    evidence->steps = MAX(evidence->steps, run->steps);
    evidence->has_far_run |= gets_as_far(evidence, run);
    if (!evidence->has_far_run) {
        g_free(evidence->last_ending);
        evidence->last_ending = describe_ending(run);
    }
    circumstances_list_functions(run, evidence->functions);
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        const struct trace_need *need = record.body;
        if (record.type != TRACE_NEED)
            continue;
        const char *name = trace_text(&record, 0);
        if (need->kind == NEED_VARIABLE)
            g_hash_table_add(evidence->variables, g_strdup(name));
        else if (need->kind == NEED_CODE || !need->exists)
            g_hash_table_add(need->kind == NEED_CODE ? evidence->code : evidence->missing_files,
                             g_canonicalize_filename(name, evidence->target->directory));
    }
}

static bool is_missed(const struct evidence *evidence, const char *path,
                      G_GNUC_UNUSED uint64_t digest) {
    return g_hash_table_contains(evidence->missing_files, path) && g_access(path, R_OK) != 0;
}

static bool has_changed(G_GNUC_UNUSED const struct evidence *evidence, const char *path,
                        uint64_t digest) {
    return circumstances_file_digest(path) != digest;
}

// The path of the first such file that the finding's run read, or NULL.
static char *find_file(const struct evidence *evidence,
                       bool (*is_such)(const struct evidence *, const char *, uint64_t)) {
    FOR_EACH_IN (file, evidence->before->files) {
        g_autofree char *moved = move_text(file->name, evidence->move.from, evidence->move.to);
        g_autofree char *path = g_canonicalize_filename(moved, evidence->target->directory);
        if (is_such(evidence, path, file->value))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static char *doubt_files(const struct evidence *evidence) {
    g_autofree char *path = find_file(evidence, is_missed);
    return path ? g_strdup_printf("the test read %s when it showed the bug, and now cannot\n"
                                  "  put the file back" WAY_OUT,
                                  path)
                : NULL;
}

static char *doubt_variables(const struct evidence *evidence) {
    g_auto(GStrv) environment = target_environment(evidence->target);
    g_autoptr(GString) changes = g_string_new(NULL);
    FOR_EACH_IN (variable, evidence->before->variables) {
        const char *name = variable->name;
        const char *value = g_environ_getenv(environment, name);
        g_autofree char *unmoved =
            value ? move_text(value, evidence->move.to, evidence->move.from) : NULL;
        uint64_t before = variable->value;
        if (g_hash_table_contains(evidence->variables, name) &&
            before != circumstances_digest(name, value) &&
            before != circumstances_digest(name, unmoved))
            g_string_append_printf(changes, "%s%s %s", changes->len ? ", " : "", name,
                                   !value   ? "is no longer set"
                                   : before ? "has another value"
                                            : "is now set");
    }
    if (changes->len == 0)
        return NULL;
    return g_strdup_printf("the test reads variables of the environment that have changed: %s\n"
                           "  run it with them as they were" WAY_OUT,
                           changes->str);
}

static char *doubt_tree(const struct evidence *evidence) {
    const struct move *move = &evidence->move;
    GHashTableIter each;
    void *path;
    for (g_hash_table_iter_init(&each, evidence->code);
         g_hash_table_iter_next(&each, &path, NULL);) {
        g_autofree char *own = move_text(path, move->from, move->to);
        if (move->from && path_is_within(path, move->from) && !path_is_within(path, move->to) &&
            g_file_test(own, G_FILE_TEST_IS_REGULAR) && file_hash(own) != file_hash(path))
            return g_strdup_printf("the test ran %s, and not this tree's %s\n"
                                   "  configure and build this tree again",
                                   (char *)path, own);
    }
    return NULL;
}

// In the code that has run now, or that ran then.
static bool is_defined(const struct evidence *evidence, const char *function) {
    struct symbols *symbols = describer_symbols(evidence->runner->describer);
    FOR_EACH_IN (file, evidence->before->code) {
        g_autofree char *moved = move_text(file->name, evidence->move.from, evidence->move.to);
        if (symbols_define(symbols, moved, function))
            return true;
    }
    GHashTableIter each;
    void *path;
    for (g_hash_table_iter_init(&each, evidence->code); g_hash_table_iter_next(&each, &path, NULL);)
        if (symbols_define(symbols, path, function))
            return true;
    return false;
}

// Every program has a `main`, so only other functions can tell two programs apart. And only a
// thread's outermost function is sure to be entered by a call rather than inlined.
static bool enters_named_code(const struct evidence *evidence) {
    bool names_thread = false;
    FOR_EACH_IN (actor, evidence->finding->actors) {
        FOR_EACH_IN (frame, actor->stack) {
            bool is_outermost = frame + 1 == actor->stack.items + actor->stack.count;
            if ((is_outermost && g_str_equal(frame->at.function, "main")) || frame->is_bare)
                continue;
            if (g_hash_table_contains(evidence->functions, frame->at.function))
                return true;
            names_thread |= is_outermost;
        }
    }
    return !names_thread;
}

// A fix may remove a function, or the calls to it, so this is only a reason to look closer.
static const char *function_left_out(const struct evidence *evidence) {
    const char *left_out = NULL;
    FOR_EACH_IN (entry, evidence->before->functions) {
        const char *name = *entry;
        if (g_hash_table_contains(evidence->functions, name))
            return NULL;
        left_out = left_out || !is_defined(evidence, name) ? left_out : name;
    }
    return left_out;
}

// A fix may also remove a thread, together with its function.
static bool has_all_thread_functions(const struct evidence *evidence) {
    FOR_EACH_IN (actor, evidence->finding->actors) {
        const struct frame *outermost = actor_frame_at(actor, actor->stack.count - 1);
        if (actor->stack.count && actor_is_main(actor) &&
            !is_defined(evidence, outermost->at.function))
            return false;
    }
    return true;
}

static char *doubt_reach(const struct evidence *evidence) {
    if (!evidence->has_far_run)
        return g_strdup_printf("the test now %s before it gets as far as it did\n"
                               "  run it by itself, and mend that first",
                               evidence->last_ending);
    if (!enters_named_code(evidence))
        return g_strdup_printf(
            "%s ran none of the functions that the finding names, so the witness seems to be of "
            "another program\n  check the program, its arguments and the files that it needs",
            evidence->target->argv[0]);
    const char *function = function_left_out(evidence);
    g_autofree char *input = function ? find_file(evidence, has_changed) : NULL;
    if (input)
        return g_strdup_printf(
            "the test no longer calls %s, where the bug was, and %s has changed\n"
            "  run it with that file as it was" WAY_OUT,
            function, input);
    if (function && evidence_is_far_shorter(evidence->steps, evidence->before->steps))
        return g_strdup_printf("the test no longer calls %s, where the bug was\n"
                               "  check that it still does its work" WAY_OUT,
                               function);
    unsigned needed = threads_needed(evidence->finding);
    if (evidence->threads < needed && has_all_thread_functions(evidence))
        return g_strdup_printf("the test now has %u thread%s, and the bug took %u\n"
                               "  check that it still does its work" WAY_OUT,
                               evidence->threads, plural(evidence->threads, "s"), needed);
    return NULL;
}

bool evidence_has_newer_code(const struct finding *finding, const char *folder) {
    GStatBuf recorded, module;
    if (!folder || g_stat(folder, &recorded) != 0)
        return false;
    FOR_EACH_IN (actor, finding->actors) {
        const char *path = actor_innermost_frame(actor)->module;
        if (g_stat(path, &module) == 0 && module.st_mtime > recorded.st_mtime)
            return true;
    }
    return false;
}

// The build id cannot see what a script starts or a program loads later.
static bool has_code_changed(const struct evidence *evidence) {
    if (evidence->witness->build != target_build_id(evidence->target))
        return true;
    const digest_list *code = &evidence->before->code;
    if (!code->count)
        return evidence_has_newer_code(evidence->finding, evidence->folder);
    GHashTableIter each;
    void *path;
    for (g_hash_table_iter_init(&each, evidence->code);
         g_hash_table_iter_next(&each, &path, NULL);) {
        g_autofree char *unmoved = move_text(path, evidence->move.to, evidence->move.from);
        const struct digest *before = digest_find(code, path);
        before = before ? before : digest_find(code, unmoved);
        if ((before ? before->value : 0) != file_hash(path))
            return true;
    }
    return false;
}

static char *doubt_code(const struct evidence *evidence) {
    if (has_code_changed(evidence))
        return NULL;
    return g_strdup_printf("%s is the very build that showed the bug, so nothing has fixed it\n"
                           "  rebuild it if you have changed the source; otherwise something "
                           "around the test differs, such as its input, its arguments or timing",
                           evidence->target->argv[0]);
}

char *evidence_doubt(const struct evidence *evidence) {
    // Causes come before their effects.
    static char *(*const doubts[])(const struct evidence *) = {doubt_files, doubt_variables,
                                                               doubt_tree, doubt_reach, doubt_code};
    char *doubt = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(doubts) && !doubt; i++)
        doubt = doubts[i](evidence);
    return doubt;
}
