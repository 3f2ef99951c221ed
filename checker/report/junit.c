// JUnit XML: a failed case for each finding, a skipped one for each that the baseline has, and a
// passing one for each that is fixed. One more stands for the search, so the suite is never empty.
#include "checker/report/reports.h"

#include <inttypes.h>

#include "checker/checker.h"
#include "checker/report/text.h"
#include "common/files.h"
#include "common/text.h"

// XML cannot hold control characters even as references, nor U+FFFE and U+FFFF.
static char *escape(const char *text) {
    g_autofree char *printable = text_for_terminal(text, -1);
    g_autoptr(GString) legal = g_string_new(printable);
    g_string_replace(legal, "\xef\xbf\xbe", "\\ufffe", 0);
    g_string_replace(legal, "\xef\xbf\xbf", "\\uffff", 0);
    return g_markup_escape_text(legal->str, -1);
}

static void open_case(GString *xml, const json_t *finding) {
    g_autofree char *title = escape(field_text(finding, "title"));
    g_string_append_printf(xml,
                           "    <testcase classname=\"conzz.%s\" name=\"%s [%016" PRIx64 "]\">",
                           bug_kind_name(finding_kind(finding)), title, field_key(finding, "id"));
}

static void add_failure(GString *xml, const char *directory, const json_t *finding) {
    g_autofree char *folder = g_build_filename(directory, field_text(finding, "path"), NULL);
    g_autofree char *report = report_text(finding, folder);
    g_autofree char *body = escape(report);
    g_autofree char *title = escape(field_text(finding, "title"));
    g_string_append_printf(xml, "<failure type=\"%s\" message=\"%s\">%s</failure>",
                           bug_kind_name(finding_kind(finding)), title, body);
}

bool report_junit(const struct campaign_report *report, GError **error) {
    const json_t *fixed = json_object_get(report->summary, "fixed");
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(seconds, sizeof seconds, "%.3f",
                    json_number_value(json_object_get(report->summary, "seconds")));
    g_autoptr(GString) cases = g_string_new(NULL);
    g_string_printf(cases,
                    "    <testcase classname=\"conzz\" name=\"search\" time=\"%s\">"
                    "<system-out>%" PRIu64 " runs</system-out></testcase>\n",
                    seconds, field_number(report->summary, "runs"));
    size_t skipped = 0, count = json_array_size(report->findings);
    FOR_EACH (finding, report->findings) {
        open_case(cases, finding);
        if (field_flag(finding, "baseline")) {
            g_string_append(cases, "<skipped message=\"known from the baseline\"/>");
            skipped++;
        } else {
            add_failure(cases, report->directory, finding);
        }
        g_string_append(cases, "</testcase>\n");
    }
    FOR_EACH (finding, fixed) {
        open_case(cases, finding);
        g_string_append(cases, "</testcase>\n");
    }
    g_autofree char *xml = g_strdup_printf(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"conzz\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\" "
        "time=\"%s\">\n%s  </testsuite>\n</testsuites>\n",
        1 + count + json_array_size(fixed), count - skipped, skipped, seconds, cases->str);
    g_autofree char *path = g_build_filename(report->directory, "junit.xml", NULL);
    return file_write(path, xml, strlen(xml), error);
}
