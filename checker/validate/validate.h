// checker/validate/validate.h: tries one stored finding again, and prints what came of it.
#pragma once

#include "checker/validate/options.h"

// Sets `*error` if, and only if, the result is EXIT_TROUBLE. With `is_brief` there is no report.
enum exit_status validate_finding(const struct validate_options *options, const char *folder,
                                  bool is_brief, GError **error);
