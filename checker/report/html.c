// The campaign's page: one file that needs no network. The data goes in as JSON, and page/*.js put
// it into the document as text nodes only, so nothing from the target can become markup.
#include "checker/report/reports.h"

#include "checker/finding/codec.h"
#include "checker/finding/names.h"
#include "checker/report/calls.h"
#include "checker/report/text.h"
#include "common/base/files.h"
#include "common/base/text.h"

#define PART(file) ".incbin \"" PAGE_DIRECTORY "/" file "\"\n"
#define EMBED(name, parts)                                                                         \
    __asm__(".pushsection .rodata\n" #name ":\n" parts ".byte 0\n.popsection");                    \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_html, PART("page.html"));
EMBED(page_css, PART("page.css"));
EMBED(page_js, PART("dom.js") PART("source.js") PART("lanes.js") PART("listing.js")
                   PART("findings.js") PART("tests.js") PART("page.js"));

// Without its stack, which the finding's report has.
static json_t *page_actor(const struct actor *actor) {
    json_t *shown = json_object();
    field_set_text(shown, "role", actor_role_name(actor->role));
    field_set_text(shown, "thread", actor->thread);
    field_set_text(shown, "thread_name", actor->thread_name);
    field_set_text(shown, "other", actor->other);
    field_set_text(shown, "object", actor_object(actor));
    field_set_text(shown, "verb", actor_verb(actor));
    field_set_key(shown, "address", actor->address);
    const struct location *at = &actor_frame(actor)->at;
    if (*at->file)
        json_object_set_new(shown, "location",
                            json_pack("{ss sI ss}", "file", at->file, "line", (json_int_t)at->line,
                                      "function", at->function));
    return shown;
}

// The page makes the replay command itself, from where its copy lies.
static json_t *page_finding(const struct finding *finding) {
    json_t *shown = finding_to_brief_with_story(finding);
    json_t *actors = field_array(shown, "actors");
    FOR_EACH_IN (actor, finding->actors)
        if (!actor_is_origin(actor))
            json_array_append_new(actors, page_actor(actor));
    field_set_text(shown, "message", finding->message);
    g_autofree char *calls = calls_text(finding);
    field_set_text(shown, "scenario", calls);
    g_autofree char *report = report_text(finding, NULL);
    field_set_text(shown, "report", report);
    return shown;
}

static void add_short_name(json_t *names, const char *name) {
    if (json_object_get(names, name))
        return;
    g_autofree char *shortened = name_short(name);
    if (!g_str_equal(shortened, name))
        field_set_text(names, name, shortened);
}

// From the full name of each function that the page shows to its short one, if that differs.
static json_t *short_names(const struct campaign_report *report) {
    json_t *names = json_object();
    FOR_EACH (function, report->functions)
        add_short_name(names, field_text(function, "name"));
    FOR_EACH_IN (finding, report->inventory->findings) {
        FOR_EACH_IN (step, finding->story)
            add_short_name(names, step->at.function);
        FOR_EACH_IN (actor, finding->actors)
            add_short_name(names, actor_frame(actor)->at.function);
    }
    return names;
}

bool report_html(const struct campaign_report *report, GError **error) {
    json_auto_t *data =
        json_pack("{sO sO so s[]}", "summary", report->summary, "functions", report->functions,
                  "short_names", short_names(report), "findings");
    FOR_EACH_IN (finding, report->inventory->findings) {
        json_array_append_new(field_array(data, "findings"), page_finding(finding));
    }
    char *dump = json_dumps(data, JSON_COMPACT | JSON_ENSURE_ASCII);
    g_auto(GStrv) pieces = g_strsplit(dump, "<", -1);
    g_autofree char *inert = g_strjoinv("\\u003c", pieces);
    free(dump);

    g_autofree char *headline = text_for_terminal_line(
        field_text(json_object_get(report->summary, "campaign"), "headline"), -1);
    g_autofree char *escaped = g_markup_escape_text(headline, -1);

    // From the last mark to the first, so that no inserted text is taken for one.
    g_autoptr(GString) page = g_string_new(page_html);
    g_string_replace(page, "@DATA@", inert, 1);
    g_string_replace(page, "@SCRIPT@", page_js, 1);
    g_string_replace(page, "@HEADLINE@", escaped, 1);
    g_string_replace(page, "@STYLE@", page_css, 1);
    g_string_replace(page, "@TITLE@", escaped, 1);
    g_autofree char *path = g_build_filename(report->directory, REPORT_HTML, NULL);
    return file_write(path, page->str, page->len, error);
}
