// JUnit XML: a failed case for each finding, a skipped one for each that the baseline has, an
// error for each that is undecided, and a passing one for each that is fixed. Each test has a case
// with its verdict, and one more stands for the campaign as a whole.
#include "checker/report/reports.h"

#include <inttypes.h>

#include "checker/report/text.h"
#include "common/base/files.h"
#include "common/base/text.h"

// XML cannot hold control characters even as references, nor U+FFFE and U+FFFF.
static char *escape(const char *text) {
    g_autofree char *printable = text_for_terminal(text, -1);
    g_autoptr(GString) legal = g_string_new(printable);
    g_string_replace(legal, "\xef\xbf\xbe", "\\ufffe", 0);
    g_string_replace(legal, "\xef\xbf\xbf", "\\uffff", 0);
    return g_markup_escape_text(legal->str, -1);
}

static void open_case(GString *xml, const struct finding *finding) {
    g_autofree char *title = escape(finding->title);
    g_string_append_printf(xml,
                           "    <testcase classname=\"conzz.%s\" name=\"%s [%016" PRIx64 "]\">",
                           bug_kind_name(finding->kind), title, finding->id);
}

static void add_failure(GString *xml, const char *directory, const struct finding *finding) {
    g_autofree char *folder = g_build_filename(directory, finding->path, NULL);
    g_autofree char *report = report_text(finding, folder);
    g_autofree char *body = escape(report);
    g_autofree char *title = escape(finding->title);
    g_string_append_printf(xml, "<failure type=\"%s\" message=\"%s\">%s</failure>",
                           bug_kind_name(finding->kind), title, body);
}

struct cases {
    GString *xml;
    size_t count, failures, errors, skipped;
};

static void add_findings(struct cases *cases, const struct campaign_report *report) {
    FOR_EACH_IN (finding, report->inventory->findings) {
        open_case(cases->xml, finding);
        if (finding->is_in_baseline) {
            g_string_append(cases->xml, "<skipped message=\"known from the baseline\"/>");
            cases->skipped++;
        } else if (*finding->undecided) {
            g_autofree char *reason = escape(finding->undecided);
            g_string_append_printf(cases->xml, "<error message=\"undecided: %s\"/>", reason);
            cases->errors++;
        } else {
            add_failure(cases->xml, report->directory, finding);
            cases->failures++;
        }
        g_string_append(cases->xml, "</testcase>\n");
        cases->count++;
    }
    FOR_EACH_IN (finding, report->inventory->fixed) {
        open_case(cases->xml, finding);
        g_string_append(cases->xml, "</testcase>\n");
        cases->count++;
    }
}

struct seconds {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
};

static struct seconds seconds_of(const json_t *counts) {
    struct seconds seconds;
    g_ascii_formatd(seconds.text, sizeof seconds.text, "%.3f", field_real(counts, "seconds"));
    return seconds;
}

enum result { PASSED, SKIPPED, ERROR };

struct search_case {
    const char *class, *name;
    struct seconds seconds;
    enum result result;
    const char *message, *detail, *output;
};

static void add_search_case(struct cases *cases, struct search_case item) {
    g_autofree char *name = escape(item.name);
    g_autofree char *message = escape(item.message);
    g_autofree char *detail = escape(item.detail);
    g_autofree char *output = escape(item.output);
    g_string_append_printf(cases->xml, "    <testcase classname=\"%s\" name=\"%s\" time=\"%s\">",
                           item.class, name, item.seconds.text);
    if (item.result == ERROR)
        g_string_append_printf(cases->xml, "<error message=\"%s\">%s</error>", message, detail);
    else if (item.result == SKIPPED)
        g_string_append_printf(cases->xml, "<skipped message=\"%s\"/>", message);
    g_string_append_printf(cases->xml, "<system-out>%s</system-out></testcase>\n", output);
    cases->count++;
    cases->errors += item.result == ERROR;
    cases->skipped += item.result == SKIPPED;
}

static void add_campaign(struct cases *cases, const json_t *summary, const json_t *outcome) {
    const char *headline = field_text(outcome, "headline");
    g_autoptr(GString) output = g_string_new(NULL);
    g_string_printf(output, "%" PRIu64 " runs\n%s\nstarted %s, %s as of %s",
                    field_number(summary, "runs"), headline, field_text(outcome, "started"),
                    field_text(outcome, "state"), field_text(outcome, "updated"));
    FOR_EACH (note, json_object_get(outcome, "notes")) {
        g_string_append_printf(output, "\n%s", json_string_value(note));
    }
    add_search_case(cases,
                    (struct search_case){"conzz", "search", seconds_of(summary),
                                         report_is_complete(outcome) ? PASSED : ERROR, headline,
                                         field_text(outcome, "error"), output->str});
}

// A shortfall is an error only when the exit status is one too, so that the two agree.
static void add_tests(struct cases *cases, const json_t *summary, const json_t *outcome) {
    FOR_EACH (test, json_object_get(summary, "tests")) {
        const json_t *verdict = json_object_get(test, "verdict");
        if (!verdict)
            continue;
        bool is_whole = field_is(verdict, "result", "searched") && !field_flag(verdict, "lacking");
        enum result result = is_whole ? PASSED : SKIPPED;
        if (field_flag(verdict, "lacking") && field_is(outcome, "state", "failed"))
            result = ERROR;
        const char *text = field_text(verdict, "text");
        add_search_case(cases, (struct search_case){"conzz.test", field_text(test, "name"),
                                                    seconds_of(test), result, text,
                                                    field_text(test, "note"), text});
    }
}

bool report_junit(const struct campaign_report *report, GError **error) {
    const json_t *outcome = json_object_get(report->summary, "campaign");
    g_autoptr(GString) body = g_string_new(NULL);
    struct cases cases = {.xml = body};
    add_campaign(&cases, report->summary, outcome);
    add_findings(&cases, report);
    add_tests(&cases, report->summary, outcome);
    // JUnit's schema has no time zone.
    g_autofree char *xml = g_strdup_printf(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"conzz\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" "
        "time=\"%s\" timestamp=\"%.19s\">\n%s  </testsuite>\n</testsuites>\n",
        cases.count, cases.failures, cases.errors, cases.skipped, seconds_of(report->summary).text,
        field_text(outcome, "started"), body->str);
    g_autofree char *path = g_build_filename(report->directory, REPORT_JUNIT, NULL);
    return file_write(path, xml, strlen(xml), error);
}
