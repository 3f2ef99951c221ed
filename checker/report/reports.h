// checker/report/reports.h: the files that show a whole campaign to people and to CI services.
#pragma once

#include "checker/describe/finding.h"

struct campaign_report {
    const char *directory;   // The output folder.
    const json_t *summary;   // Complete.
    const json_t *findings;  // The summary's, in full.
    const json_t *functions; // From observed_functions().
};

bool report_sarif(const struct campaign_report *report, GError **error); // findings.sarif
bool report_junit(const struct campaign_report *report, GError **error); // junit.xml
bool report_html(const struct campaign_report *report, GError **error);  // report.html
