#include "fuzzer/output/outcome.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"
#include "fuzzer/output/exhaustion.h"
#include "fuzzer/output/verdict.h"

static void set_time(json_t *outcome, const char *field) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *text = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    field_set_text(outcome, field, text);
}

json_t *outcome_begin(const struct options *options) {
    json_t *outcome = json_pack("{ss sb s[] s[]}", "state", "running", "strict", options->strict,
                                "left_out_kinds", "gaps");
    set_time(outcome, "started");
    for (enum bug_kind kind = 0; kind < BUG_KIND_COUNT; kind++)
        if (!(options->kinds & 1U << kind))
            json_array_append_new(field_array(outcome, "left_out_kinds"),
                                  json_string(bug_kind_name(kind)));
    if (options->shard)
        json_object_set_new(outcome, "shard",
                            json_pack("[ii]", options->shard_index + 1, options->shards));
    return outcome;
}

static void add_missing(json_t *list, const json_t *more) {
    FOR_EACH(item, more) {
        bool is_listed = false;
        FOR_EACH(listed, list) { is_listed |= json_equal(listed, item); }
        if (!is_listed && json_is_string(item))
            json_array_append(list, item);
    }
}

void outcome_add_part(json_t *outcome, const json_t *part, const char *folder) {
    add_missing(field_array(outcome, "left_out_kinds"), json_object_get(part, "left_out_kinds"));
    add_missing(field_array(outcome, "gaps"), json_object_get(part, "gaps"));
    g_autofree char *name = g_utf8_make_valid(folder, -1);
    const char *cause = field_text(part, "error");
    json_t *gap = NULL;
    if (!part || field_is(part, "state", "running"))
        gap = json_sprintf("the campaign in %s is still running, or was killed", name);
    else if (field_is(part, "state", "failed"))
        gap =
            json_sprintf("the campaign in %s failed: %.*s", name, (int)strcspn(cause, "\n"), cause);
    if (gap)
        json_array_append_new(field_array(outcome, "gaps"), gap);
}

void outcome_check_shards(json_t *outcome, const json_t *parts) {
    g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);
    json_int_t shards = 0;
    FOR_EACH(part, parts) {
        const json_t *shard = json_object_get(part, "shard");
        if (!shard) // It may stand for any of them, as an earlier merge does.
            return;
        g_hash_table_add(present, GSIZE_TO_POINTER(json_integer_value(json_array_get(shard, 0))));
        shards = MAX(shards, json_integer_value(json_array_get(shard, 1)));
    }
    if (g_hash_table_size(present) < shards)
        json_array_append_new(field_array(outcome, "gaps"),
                              json_sprintf("the merge has only %u of %lld shards",
                                           g_hash_table_size(present), shards));
}

bool outcome_check_decided(struct checker *checker, GError **error) {
    g_auto(inventory_t) inventory = checker_inventory(checker);
    const struct finding *first = NULL;
    size_t count = 0;
    FOR_EACH_IN(finding, inventory.findings) {
        if (finding->is_in_baseline)
            continue;
        if (!*finding->undecided)
            return true;
        first = count++ ? first : finding;
    }
    if (!first)
        return true;
    g_autofree char *reason = text_for_terminal(first->undecided, -1);
    g_autofree char *others =
        count > 1 ? g_strdup_printf(" (and %zu more)", count - 1) : g_strdup("");
    const char *advice =
        "\n  undo that, or delete the finding's folder if the bug is gone for good";
    return error_set(error, "cannot tell whether finding %016" PRIx64 "%s is fixed: %s%s",
                     first->id, others, reason, strchr(reason, '\n') ? "" : advice);
}

bool outcome_check_searched(json_t *tests, bool is_suite, GError **error) {
    const char *name;
    json_t *test, *last = NULL;
    bool lacks_instrumentation = false;
    json_object_foreach(tests, name, test) {
        if (verdict_is_usable(test))
            return true;
        last = test;
        lacks_instrumentation |= field_is(test, "cause", "not-instrumented");
    }
    g_autofree char *note = verdict_explain(last);
    if (!is_suite)
        return error_set(error, "%s", note);
    return error_set(error,
                     "none of the tests could be searched\n"
                     "  see the reason for each above, or in summary.json%s",
                     lacks_instrumentation ? "; the tests must be built with conzz-cc or conzz-c++"
                                           : "");
}

bool outcome_check_strict(const json_t *outcome, json_t *tests, struct checker *checker,
                          GError **error) {
    if (!field_flag(outcome, "strict"))
        return true;
    g_auto(inventory_t) inventory = checker_inventory(checker);
    if (inventory_count_waiting(&inventory))
        return error_set(error, "--strict: a bug was seen, and there was no time to replay it\n"
                                "  run the same command again, which replays it first");
    size_t lacking = verdicts_count(tests).lacking;
    const char *gap = json_string_value(json_array_get(json_object_get(outcome, "gaps"), 0));
    if (gap)
        return error_set(error, "--strict: %s\n  run that to its end, and merge again", gap);
    return !lacking ||
           error_set(error,
                     "--strict: %zu test%s not properly searched\n"
                     "  see each test's verdict; the same command goes on with those that have "
                     "had least",
                     lacking, lacking == 1 ? " was" : "s were");
}

void outcome_end(json_t *outcome, bool was_interrupted, const GError *error) {
    field_set_text(outcome, "state",
                   error             ? "failed"
                   : was_interrupted ? "interrupted"
                                     : "finished");
    field_set_text(outcome, "error", error ? error->message : NULL);
}

static void add_shortfall(GString *headline, struct verdict_counts counts, size_t gaps,
                          size_t waiting) {
    size_t tests = counts.searched + counts.too_few + counts.not_searched;
    const char *lead = ", but ";
    if (waiting) {
        g_string_append_printf(headline, "%s%zu bug%s seen and not yet replayed", lead, waiting,
                               waiting == 1 ? " was" : "s were");
        lead = " and ";
    }
    if (counts.too_few) {
        g_string_append_printf(headline, "%s%zu of %zu test%s had too few runs", lead,
                               counts.too_few, tests, plural(tests, "s"));
        lead = " and ";
    }
    if (counts.not_searched && counts.not_searched == counts.one_thread) {
        g_string_append_printf(headline, "%s%zu of %zu test%s had only one thread", lead,
                               counts.one_thread, tests, plural(tests, "s"));
        lead = " and ";
    } else if (counts.not_searched) {
        g_string_append_printf(headline, "%s%zu of %zu test%s %s not searched", lead,
                               counts.not_searched, tests, plural(tests, "s"),
                               counts.not_searched == 1 ? "was" : "were");
        if (counts.one_thread)
            g_string_append_printf(headline, " (%zu had only one thread)", counts.one_thread);
        lead = " and ";
    }
    if (gaps)
        g_string_append_printf(headline, "%sthe merge is incomplete", lead);
}

static void write_headline(GString *headline, const json_t *outcome, json_t *tests,
                           const struct inventory *inventory) {
    size_t found = inventory_count_new(inventory);
    struct verdict_counts counts = verdicts_count(tests);
    const char *cause = field_text(outcome, "error");
    if (field_is(outcome, "state", "failed")) {
        g_string_printf(headline, "failed: %.*s", (int)strcspn(cause, "\n"), cause);
    } else if (field_is(outcome, "state", "running")) {
        g_string_printf(headline, "unfinished (still running, or killed): %zu finding%s so far",
                        found, plural(found, "s"));
    } else if (found) {
        g_string_printf(headline, "%zu finding%s", found, plural(found, "s"));
    } else if (!counts.searched && !counts.too_few) {
        g_string_assign(headline, "nothing was searched");
    } else {
        bool has_known = inventory->findings.count > 0;
        g_string_printf(headline, "nothing found%s", has_known ? " beyond the baseline" : "");
        add_shortfall(headline, counts, json_array_size(json_object_get(outcome, "gaps")),
                      inventory_count_waiting(inventory));
    }
}

static json_t *list_notes(const json_t *outcome, json_t *tests) {
    json_t *notes = json_copy(json_object_get(outcome, "gaps"));
    g_autoptr(GString) kinds = g_string_new(NULL);
    FOR_EACH(kind, json_object_get(outcome, "left_out_kinds")) {
        g_string_append_printf(kinds, "%s%s", kinds->len ? ", " : "", json_string_value(kind));
    }
    if (kinds->len)
        json_array_append_new(notes, json_sprintf("--only left out: %s", kinds->str));
    if (exhaustion_is_complete(tests))
        json_array_append_new(notes, json_string("every execution has been tried, under the "
                                                 "exhaustive_assumptions in summary.json"));
    return notes;
}

void outcome_refresh(json_t *outcome, json_t *tests, const struct inventory *inventory) {
    g_autoptr(GString) headline = g_string_new(NULL);
    write_headline(headline, outcome, tests, inventory);
    field_set_text(outcome, "headline", headline->str);
    json_object_set_new(outcome, "notes", list_notes(outcome, tests));
    set_time(outcome, "updated");
    if (!field_is(outcome, "state", "running"))
        field_set_number(outcome, "exit_status",
                         field_is(outcome, "state", "failed") ? EXIT_TROUBLE
                         : inventory_count_new(inventory)     ? EXIT_FOUND
                                                              : EXIT_NOTHING);
}
