#include "checker/report/text.h"

#include <inttypes.h>

#include "checker/report/calls.h"
#include "checker/report/threads.h"
#include "common/base/duration.h"
#include "common/base/files.h"
#include "common/base/text.h"

enum { SCREEN_LINES = 50, MAX_TESTS_SHOWN = 3 };

// A report takes the first of these with which it fits a screen, or else the last.
static const struct detail details[] = {
    {.frames = 12, .side_frames = 4, .origin_frames = 3, .threads = 6, .lines = 20},
    {.frames = 8, .side_frames = 3, .origin_frames = 2, .threads = 4, .lines = 14},
    {.frames = 8, .side_frames = 2, .origin_frames = 0, .threads = 4, .lines = 12},
    {.frames = 6, .side_frames = 0, .origin_frames = 0, .threads = 4, .lines = 10},
    {.frames = 4, .side_frames = 0, .origin_frames = 0, .threads = 3, .lines = 6},
};

static const struct detail full_detail = {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, true};

static void show_complaint(struct sheet *sheet) {
    const struct finding *finding = sheet->finding;
    const struct expectation *expectation = &finding->expectation;
    if (*finding->message) {
        sheet_new_paragraph(sheet);
        sheet_quote(sheet, finding->message, false);
    }
    if (*expectation->text) {
        sheet_new_paragraph(sheet);
        sheet_say(sheet, "  This expectation failed:");
        sheet_show_source(sheet, &expectation->at);
        sheet_quote(sheet, expectation->text, false);
    }
    if (*finding->output && (!*expectation->text || sheet->detail->is_full)) {
        sheet_new_paragraph(sheet);
        sheet_say(sheet, "  The output ends with:");
        sheet_quote(sheet, finding->output, true);
    }
}

// The source seems to touch two things, so a reader would take the race for a false one.
static void show_packing(struct sheet *sheet) {
    const struct actor *one = finding_actor(sheet->finding, ROLE_ACCESS, 0);
    const struct actor *other = finding_actor(sheet->finding, ROLE_ACCESS, 1);
    if (sheet->finding->kind != BUG_RACE || (!one->is_packed && !other->is_packed))
        return;
    const char *name = actor_object(one), *other_name = actor_object(other);
    bool are_fields = actor_frame_depth(one) == 0 && actor_frame_depth(other) == 0;
    if (!are_fields)
        sheet_say(sheet, "  The elements are bits, and neighbours share a word: a write to one "
                         "rewrites them all.");
    else if (*name && *other_name && !g_str_equal(name, other_name))
        sheet_say(sheet,
                  "  `%s` and `%s` are bit-fields that share a word: a write to one rewrites both.",
                  name, other_name);
    else
        sheet_say(
            sheet,
            "  It is a bit-field, and neighbours share a word: a write to one rewrites them all.");
}

static void show_variable(struct sheet *sheet) {
    const struct variable *variable = &sheet->finding->variable;
    uint64_t size = variable->size, offset = variable->offset;
    if (variable->storage == STORAGE_UNKNOWN || variable->storage == STORAGE_SYSTEM)
        return;
    g_autofree char *name = sheet_name(sheet, variable->name);
    sheet_new_paragraph(sheet);
    if (variable->storage == STORAGE_GLOBAL)
        sheet_say(sheet,
                  "  The memory is at offset %" PRIu64 " of the global `%s` (%" PRIu64 " byte%s).",
                  offset, name, size, plural(size, "s"));
    else if (variable->storage == STORAGE_SHARED)
        sheet_say(sheet, "  The memory is at offset %" PRIu64 " of %s%s.", offset,
                  *variable->name ? "the mapped file " : "a shared mapping", variable->name);
    else if (variable->storage == STORAGE_HEAP)
        sheet_say(sheet,
                  "  The memory is at offset %" PRIu64 " of a heap block of %" PRIu64 " byte%s.",
                  offset, size, plural(size, "s"));
    else
        sheet_say(sheet, "  The memory is on the stack of %s%s.", variable->thread,
                  sheet->finding->kind == BUG_USE_AFTER_FREE ? ", which has ended" : "");
}

char *report_step(const struct finding *finding, const struct step *step) {
    GString *text = g_string_new(step->thread);
    g_string_append_printf(text, "%s%s", text->len ? " " : "", step->text);
    if (*step->at.file) {
        g_autofree char *place = location_text(&step->at, finding->source_root);
        g_string_append_printf(text, " at %s", place);
    }
    if (*step->remark)
        g_string_append_printf(text, ", %s", step->remark);
    if (*step->next)
        g_string_append_printf(text, "; %s %s", step->next,
                               step->is_spurious ? "wakes without a signal" : "runs");
    return g_string_free(text, false);
}

static void show_story(struct sheet *sheet) {
    const struct witness_facts *witness = &sheet->finding->witness;
    uint64_t forced = witness->forced_switches;
    uint64_t stall_ns = sheet->finding->stall_ns;
    g_autofree char *hold = duration_format((double)stall_ns / 1e9);
    g_autoptr(GString) heading = g_string_new("How it happens");
    if (witness->is_known)
        g_string_append_printf(heading, ", with %" PRIu64 " forced switch%s", forced,
                               plural(forced, "es"));
    if (stall_ns)
        g_string_append_printf(heading, "%s a hold of %s", witness->is_known ? " and" : ", with",
                               hold);
    if (forced > 0 && !witness->is_minimal)
        g_string_append(heading, " (conzz-validate --shrink may find fewer)");
    sheet_new_paragraph(sheet);
    sheet_say(sheet, "%s:", heading->str);
    unsigned number = 0;
    FOR_EACH_IN (step, sheet->finding->story) {
        g_autofree char *text = report_step(sheet->finding, step);
        if (step->type == STEP_GAP)
            sheet_say(sheet, "      (%s)", text);
        else
            sheet_say(sheet, "  %2u. %s", ++number, text);
    }
}

static void show_proof(struct sheet *sheet) {
    const struct finding *finding = sheet->finding;
    const struct witness_facts *witness = &finding->witness;
    sheet_new_paragraph(sheet);
    if (finding->note == NOTE_LOCK_ORDER)
        sheet_say(sheet, "No run has closed this cycle, so it is no finding.");
    else if (finding->note == NOTE_TIMED_OUT)
        sheet_say(sheet, "The threads stood here when a run timed out, which is no finding.");
    else if (finding->kind == BUG_NON_LINEARIZABLE)
        sheet_say(sheet, "Proof:   made one at a time, in any order that their overlaps allow, the "
                         "calls give other results");
    else if (finding->kind == BUG_LEAK)
        sheet_say(sheet,
                  "Proof:   nothing points to the block of %" PRIu64
                  " bytes at exit, and another schedule loses none from there",
                  finding_actor(finding, ROLE_ALLOCATED, 0)->size);
    else if (finding->proof == PROOF_ADJACENT && finding->kind == BUG_USE_AFTER_FREE)
        sheet_say(sheet, "Proof:   the thread stood at its access while the memory was freed");
    else if (finding->proof == PROOF_ADJACENT)
        sheet_say(sheet, "Proof:   both threads stood at their accesses at the same moment");
    else if (finding->proof == PROOF_ORDERING &&
             finding_actor(finding, ROLE_WEAK_ATOMIC, 0) == &no_actor)
        sheet_say(sheet, "Proof:   nothing that orders memory lies between the accesses");
    else if (finding->proof == PROOF_ORDERING)
        sheet_say(sheet,
                  "Proof:   only an atomic operation that is too weak lies between the accesses");
    if (finding->impact.effect != EFFECT_NOT_WEIGHED)
        sheet_say(sheet, "Impact:  %s", finding->impact.text);
    if (*finding->memory.reach)
        sheet_say(sheet, "Memory:  %s", finding->memory.reach);
    if (*finding->memory.repair)
        sheet_say(sheet, "Repair:  %s", finding->memory.repair);
    size_t tests = finding->tests.count;
    size_t shown = sheet->detail->is_full ? tests : MIN(tests, MAX_TESTS_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        if (i + 1 == shown && shown < tests)
            sheet_say(sheet, "Test:    %s, and %zu more", finding->tests.items[i], tests - shown);
        else
            sheet_say(sheet, "Test:    %s", finding->tests.items[i]);
    }
    const char *root = finding->source_root;
    if (*root && !g_str_equal(finding->directory, root))
        sheet_say(sheet, "Source:  %s", root);
    sheet_say(sheet, "Command: %s", finding->command);
    if (witness->input_bytes && !*finding->scenario)
        sheet_say(sheet, "Input:   %" PRIu64 " byte%s, in the witness", witness->input_bytes,
                  plural(witness->input_bytes, "s"));
    if (witness->is_unsteady)
        sheet_say(sheet,
                  "Replays: %" PRIu64 " of %" PRIu64
                  "; the run also depends on timing outside conzz",
                  witness->replays_shown, witness->replays);
}

static void show_replay(struct sheet *sheet, const char *folder) {
    g_autofree char *here = g_get_current_dir();
    const char *relative = path_under(here, folder);
    g_autofree char *word = text_quote_word(relative && *relative != '-' ? relative : folder);
    g_string_append_printf(sheet->text, "Replay:  conzz-validate %s\n", word);
}

static char *write_report(const struct finding *finding, const char *folder,
                          const struct detail *detail) {
    static const enum actor_role parties[] = {ROLE_ACCESS,      ROLE_FAILING, ROLE_WAITING,
                                              ROLE_WEAK_ATOMIC, ROLE_FREED,   ROLE_SIGNALLED};
    static const enum actor_role causes[] = {ROLE_ALLOCATED, ROLE_FAULT, ROLE_SWITCHED,
                                             ROLE_CREATED};
    struct sheet sheet = {g_string_new(NULL), finding, detail};
    sheet_say(&sheet, "%s  [%016" PRIx64 "]", finding->title, finding->id);
    show_complaint(&sheet);
    calls_show(&sheet);
    for (size_t i = 0; i < G_N_ELEMENTS(parties) && finding->kind != BUG_NON_LINEARIZABLE; i++)
        threads_show(&sheet, parties[i]);
    show_variable(&sheet);
    show_packing(&sheet);
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
        threads_show(&sheet, causes[i]);
    if (finding->story.count)
        show_story(&sheet);
    show_proof(&sheet);
    if (folder && finding->note == NOTE_NONE)
        show_replay(&sheet, folder);
    return g_string_free(sheet.text, false);
}

static bool fits_screen(const char *text) {
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines <= SCREEN_LINES;
}

char *report_text(const struct finding *finding, const char *folder) {
    for (size_t i = 0;; i++) {
        g_autofree char *text = write_report(finding, folder, &details[i]);
        if (fits_screen(text) || i + 1 == G_N_ELEMENTS(details))
            return g_steal_pointer(&text);
    }
}

char *report_full_text(const struct finding *finding, const char *folder) {
    return write_report(finding, folder, &full_detail);
}
