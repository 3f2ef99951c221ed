// Any bytes as a suite file, and as text to show.
#include <assert.h>

#include "common/base/text.h"
#include "common/suite/suite.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autofree char *shown = text_for_terminal((const char *)bytes, (gssize)size);
    assert(g_utf8_validate(shown, -1, NULL) && !strchr(shown, '\033'));

    g_autoptr(GError) error = NULL;
    g_auto(GStrv) lines = text_split_lines((const char *)bytes, size, "list", &error);
    g_autoptr(GPtrArray) targets = lines ? suite_parse_lines(lines, "list", &error) : NULL;
    assert(!targets != !error);
    for (guint i = 0; targets && i < targets->len; i++)
        assert(((const struct target *)targets->pdata[i])->argv[0]);
    return 0;
}
