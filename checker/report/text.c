#include "checker/report/text.h"

#include <inttypes.h>

#include "common/base/duration.h"
#include "common/base/files.h"
#include "common/base/text.h"

// Deep stacks and template names would bury the rest; finding.json has them whole.
enum { MAX_FRAMES_SHOWN = 12, MAX_FUNCTION_SHOWN = 120 };

struct page {
    GString *text;
    const struct finding *finding;
};

// Each line is escaped whole, so nothing from the target can start a line or steer the terminal.
G_GNUC_PRINTF(2, 3) static void say(struct page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_for_terminal_line(g_strdelimit(raw, "\t", ' '), -1);
    g_string_append_printf(page->text, "%s\n", line);
}

static void new_paragraph(struct page *page) { g_string_append_c(page->text, '\n'); }

static void quote_lines(struct page *page, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        say(page, "    | %s", *line);
}

static void show_source(struct page *page, const struct frame *frame) {
    g_autofree char *text = g_strdup(finding_source(page->finding, frame->at.file, frame->at.line));
    if (text && *g_strstrip(text))
        say(page, "    %" PRIu64 " | %s", frame->at.line, text);
}

static char *name_function(const struct frame *frame) {
    GString *name = g_string_new(*frame->at.function ? frame->at.function : "?");
    g_string_replace(
        name, "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >",
        "std::string", 0);
    if (g_utf8_strlen(name->str, -1) > MAX_FUNCTION_SHOWN) {
        const char *end = g_utf8_offset_to_pointer(name->str, MAX_FUNCTION_SHOWN);
        g_string_append(g_string_truncate(name, (size_t)(end - name->str)), "...");
    }
    return g_string_free(name, false);
}

// Of each run of frames in the standard library, only the one that the user's code called shows.
static void show_stack(struct page *page, const struct actor *actor) {
    show_source(page, actor_frame(actor));
    bool has_own_frame = !actor_frame(actor)->is_standard;
    size_t shown = 0;
    for (size_t depth = 0; depth < actor->stack.count; depth++) {
        const struct frame *frame = &actor->stack.items[depth];
        const struct frame *caller = actor_frame_at(actor, depth + 1);
        bool is_crash_point = depth == 0 && frame->is_bare;
        if (has_own_frame && !is_crash_point && frame->is_standard &&
            (caller == &no_frame || caller->is_standard))
            continue;
        if (shown++ == MAX_FRAMES_SHOWN) {
            say(page, "    ... %zu more in finding.json", actor->stack.count - depth);
            return;
        }
        g_autofree char *name = name_function(frame);
        g_autofree char *place = frame_text(frame, page->finding->source_root);
        say(page, "    #%zu %s  %s", depth, name, place);
    }
}

static char *name_thread(const struct actor *actor) {
    const char *name = actor->thread_name;
    return g_strconcat(actor->thread, *name ? " \"" : NULL, name, "\"", NULL);
}

static char *name_object(const struct actor *actor) {
    if (*actor_object(actor))
        return g_strdup_printf("`%s`", actor_object(actor));
    return g_strdup_printf("the object at 0x%" PRIx64, actor->address);
}

static void show_locks(struct page *page, const struct actor *actor, bool even_none) {
    bool holds_any = false;
    FOR_EACH_IN (lock, page->finding->actors) {
        if (lock->role != ROLE_HOLDS_LOCK || !g_str_equal(lock->thread, actor->thread))
            continue;
        g_autofree char *name = name_object(lock);
        g_autofree char *place = frame_text(actor_frame(lock), page->finding->source_root);
        say(page, "    holds %s, taken at %s", name, place);
        holds_any = true;
    }
    if (!holds_any && even_none)
        say(page, "    holds no lock");
}

static void append_access(GString *heading, const struct actor *actor) {
    g_autofree char *deed = actor_deed(actor);
    const char *operation = actor->operation;
    const char *value = actor->value;
    uint64_t size = actor->size;
    g_string_append_printf(heading, "%s (%" PRIu64 " byte%s", deed, size, plural(size, "s"));
    if (*operation && !g_str_has_prefix(operation, "atomic") &&
        !g_str_equal(operation, actor_verb(actor)))
        g_string_append_printf(heading, "; %s", operation);
    if (*value)
        g_string_append_printf(heading, actor->writes ? ", was %s" : ", sees %s", value);
    g_string_append_c(heading, ')');
}

static void append_wait(GString *heading, const struct actor *actor) {
    const char *other = actor->other;
    g_string_append_printf(heading, "waits in %s", actor->operation);
    if (actor->address && !strstr(actor->operation, "join")) {
        g_autofree char *object = name_object(actor);
        g_string_append_printf(heading, " for %s", object);
        if (*other)
            g_string_append_printf(heading, ", which %s holds", other);
    } else if (*other) {
        g_string_append_printf(heading, " for %s", other);
    }
}

static void append_failing(GString *heading, const struct finding *finding,
                           const struct actor *actor) {
    enum bug_kind kind = finding->kind;
    g_string_append(heading, bug_kind_words(finding->kind)->failing);
    if (kind == BUG_CRASH && *finding->signal)
        g_string_append_printf(heading, " with %s", finding->signal);
    if (kind == BUG_CRASH && actor->address)
        g_string_append_printf(heading, " at address 0x%" PRIx64, actor->address);
}

static void show_actor(struct page *page, const struct actor *actor, enum actor_role role) {
    g_autofree char *thread = name_thread(actor);
    g_autoptr(GString) heading = g_string_new(NULL);
    if (role == ROLE_ACCESS) {
        append_access(heading, actor);
    } else if (role == ROLE_WAITING) {
        append_wait(heading, actor);
    } else if (role == ROLE_FAILING) {
        append_failing(heading, page->finding, actor);
    } else if (role == ROLE_WEAK_ATOMIC) {
        const char *object = actor_object(actor);
        g_string_printf(heading, "relies on this %s%s%s%s, whose memory order is too weak",
                        actor->operation, *object ? " of `" : "", object, *object ? "`" : "");
    } else if (role == ROLE_CREATED) {
        g_string_printf(heading, "created %s", actor->other);
    } else {
        g_string_assign(heading, role == ROLE_FREED ? "freed the block" : "allocated the block");
    }
    say(page, "  %s %s", thread, heading->str);
    show_stack(page, actor);
    if (role == ROLE_ACCESS || role == ROLE_WAITING || role == ROLE_FAILING)
        show_locks(page, actor, page->finding->kind == BUG_RACE);
}

static void show_actors(struct page *page, enum actor_role role) {
    const struct actor *actor;
    for (size_t i = 0; (actor = finding_actor(page->finding, role, i)) != &no_actor; i++) {
        if (i == 0 || role != ROLE_CREATED)
            new_paragraph(page);
        show_actor(page, actor, role);
    }
}

static void show_variable(struct page *page) {
    const struct variable *variable = &page->finding->variable;
    uint64_t size = variable->size, offset = variable->offset;
    if (variable->storage == STORAGE_UNKNOWN)
        return;
    new_paragraph(page);
    if (variable->storage == STORAGE_GLOBAL)
        say(page, "  The memory is at offset %" PRIu64 " of the global `%s` (%" PRIu64 " byte%s).",
            offset, variable->name, size, plural(size, "s"));
    else if (variable->storage == STORAGE_HEAP)
        say(page, "  The memory is at offset %" PRIu64 " of a heap block of %" PRIu64 " byte%s.",
            offset, size, plural(size, "s"));
    else
        say(page, "  The memory is on the stack of %s.", variable->thread);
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

static void show_story(struct page *page) {
    const struct witness_facts *witness = &page->finding->witness;
    uint64_t forced = witness->forced_switches;
    uint64_t stall_ns = page->finding->stall_ns;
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
    new_paragraph(page);
    say(page, "%s:", heading->str);
    unsigned number = 0;
    FOR_EACH_IN (step, page->finding->story) {
        g_autofree char *text = report_step(page->finding, step);
        if (step->type == STEP_GAP)
            say(page, "      (%s)", text);
        else
            say(page, "  %2u. %s", ++number, text);
    }
}

static void show_proof(struct page *page) {
    const struct finding *finding = page->finding;
    const struct witness_facts *witness = &finding->witness;
    new_paragraph(page);
    if (finding->proof == PROOF_ADJACENT)
        say(page, "Proof:   both threads stood at their accesses at the same moment");
    else if (finding->proof == PROOF_ORDERING)
        say(page, "Proof:   only an atomic operation that is too weak lies between the accesses");
    if (finding->impact.effect != EFFECT_NOT_WEIGHED)
        say(page, "Impact:  %s", finding->impact.text);
    FOR_EACH_IN (test, finding->tests) {
        say(page, "Test:    %s", *test);
    }
    const char *root = finding->source_root;
    if (*root && !g_str_equal(finding->directory, root))
        say(page, "Source:  %s", root);
    say(page, "Command: %s", finding->command);
    if (witness->input_bytes)
        say(page, "Input:   %" PRIu64 " byte%s, in the witness", witness->input_bytes,
            plural(witness->input_bytes, "s"));
    if (witness->is_unsteady)
        say(page,
            "Replays: %" PRIu64 " of %" PRIu64 "; the run also depends on timing outside conzz",
            witness->replays_shown, witness->replays);
}

char *report_text(const struct finding *finding, const char *folder) {
    struct page page = {g_string_new(NULL), finding};
    say(&page, "%s  [%016" PRIx64 "]", finding->title, finding->id);
    if (*finding->message) {
        new_paragraph(&page);
        quote_lines(&page, finding->message);
    }
    if (*finding->output) {
        new_paragraph(&page);
        say(&page, "  The output ends with:");
        quote_lines(&page, finding->output);
    }
    show_actors(&page, ROLE_ACCESS);
    show_actors(&page, ROLE_FAILING);
    show_actors(&page, ROLE_WAITING);
    show_actors(&page, ROLE_WEAK_ATOMIC);
    show_actors(&page, ROLE_FREED);
    show_variable(&page);
    show_actors(&page, ROLE_ALLOCATED);
    show_actors(&page, ROLE_CREATED);
    if (finding->story.count)
        show_story(&page);
    show_proof(&page);
    if (folder) {
        g_autofree char *here = g_get_current_dir();
        const char *relative = path_under(here, folder);
        g_autofree char *word = text_quote_word(relative && *relative != '-' ? relative : folder);
        g_string_append_printf(page.text, "Replay:  conzz-validate %s\n", word);
    }
    return g_string_free(page.text, false);
}
