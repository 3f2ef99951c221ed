#include "checker/report/calls.h"

enum { GUTTER = 3 };

struct lane {
    const char *thread;
    glong width;
    bool is_in_call;
};

struct table {
    struct lane lanes[LANE_COUNT];
    unsigned count;
};

// What one lane shows at a moment. A call during which nothing else happens takes one row.
struct row {
    const struct call *call;
    char *text;
    bool ends_call;
};

static struct lane *lane_of(struct table *table, const char *thread) {
    unsigned place = 0;
    while (place < table->count && strcmp(table->lanes[place].thread, thread) < 0)
        place++;
    struct lane *lane = &table->lanes[MIN(place, LANE_COUNT - 1)];
    if (table->count < LANE_COUNT &&
        (place == table->count || !g_str_equal(lane->thread, thread))) {
        memmove(lane + 1, lane, (table->count++ - place) * sizeof *lane);
        *lane = (struct lane){.thread = thread, .width = g_utf8_strlen(thread, -1)};
    }
    return lane;
}

static void clear_row(void *row) { g_free(((struct row *)row)->text); }

static GArray *list_rows(const struct finding *finding) {
    GArray *rows = g_array_new(false, false, sizeof(struct row));
    g_array_set_clear_func(rows, clear_row);
    for (uint64_t moment = 1; moment <= 2 * finding->calls.count; moment++) {
        FOR_EACH_IN (call, finding->calls) {
            bool is_brief = call->returned == call->began + 1;
            bool begins = call->began == moment,
                 ends = is_brief ? begins : call->returned == moment;
            if (!begins && !ends)
                continue;
            const char *result = !ends ? "" : *call->result ? " = " : begins ? "" : " returns";
            struct row row = {
                call,
                g_strconcat(begins ? call->text : "`-", result, ends ? call->result : "",
                            ends && call->is_unexplained ? "  <- unexplained" : "", NULL),
                ends};
            g_array_append_val(rows, row);
        }
    }
    return rows;
}

// With no `row`, the heading.
static void show_row(struct sheet *sheet, struct table *table, const struct row *row) {
    g_autoptr(GString) line = g_string_new("  ");
    for (struct lane *lane = table->lanes; lane < table->lanes + table->count; lane++) {
        bool is_own = row && g_str_equal(row->call->thread, lane->thread);
        const char *text = !row ? lane->thread : is_own ? row->text : lane->is_in_call ? "|" : "";
        g_string_append_printf(line, "%s%*s", text,
                               (int)MAX(lane->width + GUTTER - g_utf8_strlen(text, -1), 0), "");
        lane->is_in_call = is_own ? !row->ends_call : lane->is_in_call;
    }
    sheet_say(sheet, "%s", g_strchomp(line->str));
}

// Only the start is ever long, so the first rows are those left out.
void calls_show(struct sheet *sheet) {
    g_autoptr(GArray) rows = list_rows(sheet->finding);
    if (!rows->len)
        return;
    const struct row *all = (const struct row *)(void *)rows->data;
    size_t first = 0;
    while (rows->len - first > sheet->detail->lines &&
           all[first].call->returned == all[first].call->began + 1)
        first++;
    first = first > 1 ? first : 0;
    struct table table = {0};
    for (size_t i = first; i < rows->len; i++) {
        struct lane *lane = lane_of(&table, all[i].call->thread);
        lane->width = MAX(lane->width, g_utf8_strlen(all[i].text, -1));
    }
    sheet_new_paragraph(sheet);
    show_row(sheet, &table, NULL);
    if (first)
        sheet_say(sheet, "  ... %zu calls, in finding.json", first);
    for (size_t i = first; i < rows->len; i++)
        show_row(sheet, &table, &all[i]);
}

char *calls_text(const struct finding *finding) {
    struct sheet sheet = {g_string_new(NULL), finding, &(struct detail){.lines = SIZE_MAX}};
    calls_show(&sheet);
    g_string_erase(sheet.text, 0, (gssize)strspn(sheet.text->str, "\n"));
    return g_string_free(sheet.text, false);
}
