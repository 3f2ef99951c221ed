#include "checker/report/text.h"

#include <inttypes.h>

#include "common/base/duration.h"
#include "common/base/text.h"

enum { MAX_FRAMES_SHOWN = 12, MAX_FUNCTION_SHOWN = 120 };

struct page {
    GString *text;
    const json_t *finding;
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

static void show_source(struct page *page, const json_t *frame) {
    const json_t *lines =
        json_object_get(json_object_get(page->finding, "sources"), field_text(frame, "file"));
    g_autofree char *number = g_strdup_printf("%" PRIu64, field_number(frame, "line"));
    g_autofree char *text = g_strdup(field_text(lines, number));
    if (*g_strstrip(text))
        say(page, "    %s | %s", number, text);
}

static char *name_function(const json_t *frame) {
    GString *name =
        g_string_new(*field_text(frame, "function") ? field_text(frame, "function") : "?");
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
static void show_stack(struct page *page, const json_t *actor) {
    const json_t *stack = json_object_get(actor, "stack");
    show_source(page, actor_frame(actor));
    bool has_own_frame = !field_flag(actor_frame(actor), "standard");
    size_t shown = 0;
    FOR_EACH (frame, stack) {
        const json_t *caller = json_array_get(stack, frame_index + 1);
        bool is_crash_point = frame_index == 0 && json_object_get(frame, "offset");
        if (has_own_frame && !is_crash_point && field_flag(frame, "standard") &&
            (!caller || field_flag(caller, "standard")))
            continue;
        if (shown++ == MAX_FRAMES_SHOWN) {
            say(page, "    ... %zu more in finding.json", json_array_size(stack) - frame_index);
            return;
        }
        g_autofree char *name = name_function(frame);
        g_autofree char *place = finding_place(page->finding, frame);
        say(page, "    #%zu %s  %s", frame_index, name, place);
    }
}

static char *name_thread(const json_t *actor) {
    const char *name = field_text(actor, "thread_name");
    return g_strconcat(field_text(actor, "thread"), *name ? " \"" : NULL, name, "\"", NULL);
}

static char *name_object(const json_t *actor) {
    if (*actor_subject(actor))
        return g_strdup_printf("`%s`", actor_subject(actor));
    return g_strdup_printf("the object at 0x%" PRIx64, field_key(actor, "address"));
}

static void show_locks(struct page *page, const json_t *actor, bool even_none) {
    bool holds_any = false;
    FOR_EACH (lock, json_object_get(page->finding, "actors")) {
        if (!actor_has_role(lock, ROLE_HOLDS_LOCK) ||
            !field_is(lock, "thread", field_text(actor, "thread")))
            continue;
        g_autofree char *name = name_object(lock);
        g_autofree char *place = finding_place(page->finding, actor_frame(lock));
        say(page, "    holds %s, taken at %s", name, place);
        holds_any = true;
    }
    if (!holds_any && even_none)
        say(page, "    holds no lock");
}

static void append_access(GString *heading, const json_t *actor) {
    g_autofree char *deed = actor_deed(actor);
    const char *operation = field_text(actor, "operation");
    const char *value = field_text(actor, "value");
    uint64_t size = field_number(actor, "size");
    g_string_append_printf(heading, "%s (%" PRIu64 " byte%s", deed, size, plural(size, "s"));
    if (*operation && !g_str_has_prefix(operation, "atomic") &&
        !g_str_equal(operation, actor_verb(actor)))
        g_string_append_printf(heading, "; %s", operation);
    if (*value)
        g_string_append_printf(heading, field_flag(actor, "writes") ? ", was %s" : ", sees %s",
                               value);
    g_string_append_c(heading, ')');
}

static void append_wait(GString *heading, const json_t *actor) {
    const char *other = field_text(actor, "other");
    g_string_append_printf(heading, "waits in %s", field_text(actor, "operation"));
    if (field_key(actor, "address") && !strstr(field_text(actor, "operation"), "join")) {
        g_autofree char *object = name_object(actor);
        g_string_append_printf(heading, " for %s", object);
        if (*other)
            g_string_append_printf(heading, ", which %s holds", other);
    } else if (*other) {
        g_string_append_printf(heading, " for %s", other);
    }
}

static void append_failing(GString *heading, const json_t *finding, const json_t *actor) {
    enum bug_kind kind = finding_kind(finding);
    g_string_append(heading, bug_kind_words(finding_kind(finding))->failing);
    if (kind == BUG_CRASH && *field_text(finding, "signal"))
        g_string_append_printf(heading, " with %s", field_text(finding, "signal"));
    if (kind == BUG_CRASH && field_key(actor, "address"))
        g_string_append_printf(heading, " at address 0x%" PRIx64, field_key(actor, "address"));
}

static void show_actor(struct page *page, const json_t *actor, enum actor_role role) {
    g_autofree char *thread = name_thread(actor);
    g_autoptr(GString) heading = g_string_new(NULL);
    if (role == ROLE_ACCESS) {
        append_access(heading, actor);
    } else if (role == ROLE_WAITING) {
        append_wait(heading, actor);
    } else if (role == ROLE_FAILING) {
        append_failing(heading, page->finding, actor);
    } else if (role == ROLE_WEAK_ATOMIC) {
        const char *subject = actor_subject(actor);
        g_string_printf(heading, "relies on this %s%s%s%s, whose memory order is too weak",
                        field_text(actor, "operation"), *subject ? " of `" : "", subject,
                        *subject ? "`" : "");
    } else if (role == ROLE_CREATED) {
        g_string_printf(heading, "created %s", field_text(actor, "other"));
    } else {
        g_string_printf(heading, "%s the block", actor_role_name(role));
    }
    say(page, "  %s %s", thread, heading->str);
    show_stack(page, actor);
    if (role == ROLE_ACCESS || role == ROLE_WAITING || role == ROLE_FAILING)
        show_locks(page, actor, finding_kind(page->finding) == BUG_RACE);
}

static void show_actors(struct page *page, enum actor_role role) {
    const json_t *actor;
    for (size_t i = 0; (actor = finding_actor(page->finding, role, i)); i++) {
        if (i == 0 || role != ROLE_CREATED)
            new_paragraph(page);
        show_actor(page, actor, role);
    }
}

static void show_variable(struct page *page) {
    const json_t *variable = json_object_get(page->finding, "variable");
    uint64_t size = field_number(variable, "size"), offset = field_number(variable, "offset");
    if (!variable)
        return;
    new_paragraph(page);
    if (field_is(variable, "storage", "global"))
        say(page, "  The memory is at offset %" PRIu64 " of the global `%s` (%" PRIu64 " byte%s).",
            offset, field_text(variable, "name"), size, plural(size, "s"));
    else if (field_is(variable, "storage", "heap"))
        say(page, "  The memory is at offset %" PRIu64 " of a heap block of %" PRIu64 " byte%s.",
            offset, size, plural(size, "s"));
    else
        say(page, "  The memory is on the stack of %s.", field_text(variable, "thread"));
}

char *report_step(const json_t *finding, const json_t *step) {
    const json_t *location = json_object_get(step, "location");
    GString *text = g_string_new(field_text(step, "thread"));
    g_string_append_printf(text, "%s%s", text->len ? " " : "", field_text(step, "text"));
    if (location) {
        g_autofree char *place = finding_place(finding, location);
        g_string_append_printf(text, " at %s", place);
    }
    if (*field_text(step, "remark"))
        g_string_append_printf(text, ", %s", field_text(step, "remark"));
    if (*field_text(step, "next"))
        g_string_append_printf(text, "; %s %s", field_text(step, "next"),
                               field_flag(step, "spurious") ? "wakes without a signal" : "runs");
    return g_string_free(text, false);
}

static void show_story(struct page *page) {
    const json_t *witness = json_object_get(page->finding, "witness");
    uint64_t forced = field_number(witness, "forced_switches");
    uint64_t stall_ns = field_number(page->finding, "stall_ns");
    g_autofree char *hold = duration_format((double)stall_ns / 1e9);
    g_autoptr(GString) heading = g_string_new("How it happens");
    if (witness)
        g_string_append_printf(heading, ", with %" PRIu64 " forced switch%s", forced,
                               plural(forced, "es"));
    if (stall_ns)
        g_string_append_printf(heading, "%s a hold of %s", witness ? " and" : ", with", hold);
    if (forced > 0 && !field_flag(witness, "minimal"))
        g_string_append(heading, " (conzz-validate --shrink may find fewer)");
    new_paragraph(page);
    say(page, "%s:", heading->str);
    unsigned number = 0;
    FOR_EACH (step, json_object_get(page->finding, "story")) {
        g_autofree char *text = report_step(page->finding, step);
        if (field_is(step, "type", "gap"))
            say(page, "      (%s)", text);
        else
            say(page, "  %2u. %s", ++number, text);
    }
}

static void show_proof(struct page *page) {
    const json_t *finding = page->finding;
    const json_t *witness = json_object_get(finding, "witness");
    new_paragraph(page);
    if (field_is(finding, "proof", "adjacent"))
        say(page, "Proof:   both threads stood at their accesses at the same moment");
    else if (field_is(finding, "proof", "ordering"))
        say(page, "Proof:   only an atomic operation that is too weak lies between the accesses");
    if (json_object_get(finding, "impact"))
        say(page, "Impact:  %s", field_text(json_object_get(finding, "impact"), "text"));
    FOR_EACH (test, json_object_get(finding, "tests")) {
        say(page, "Test:    %s", json_is_string(test) ? json_string_value(test) : "");
    }
    const char *root = field_text(finding, "source_root");
    if (*root && !field_is(finding, "directory", root))
        say(page, "Source:  %s", root);
    say(page, "Command: %s", field_text(finding, "command"));
    if (field_number(witness, "input_bytes"))
        say(page, "Input:   %" PRIu64 " byte%s, in the witness",
            field_number(witness, "input_bytes"),
            plural(field_number(witness, "input_bytes"), "s"));
    if (field_flag(witness, "unsteady"))
        say(page,
            "Replays: %" PRIu64 " of %" PRIu64 "; the run also depends on timing outside conzz",
            field_number(witness, "replays_shown"), field_number(witness, "replays"));
}

char *report_text(const json_t *finding, const char *folder) {
    struct page page = {g_string_new(NULL), finding};
    say(&page, "%s  [%s]", field_text(finding, "title"), field_text(finding, "id"));
    if (*field_text(finding, "message")) {
        new_paragraph(&page);
        quote_lines(&page, field_text(finding, "message"));
    }
    if (*field_text(finding, "output")) {
        new_paragraph(&page);
        say(&page, "  The output ends with:");
        quote_lines(&page, field_text(finding, "output"));
    }
    show_actors(&page, ROLE_ACCESS);
    show_actors(&page, ROLE_FAILING);
    show_actors(&page, ROLE_WAITING);
    show_actors(&page, ROLE_WEAK_ATOMIC);
    show_actors(&page, ROLE_FREED);
    show_variable(&page);
    show_actors(&page, ROLE_ALLOCATED);
    show_actors(&page, ROLE_CREATED);
    if (json_array_size(json_object_get(finding, "story")))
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
