#include "common/base/output.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/base/text.h"

// Enough for a program's last complaint, and little enough to leave our own message in sight.
enum { EXCERPT_BYTES = 1000, EXCERPT_LINES = 8 };

GBytes *output_read(int file, uint64_t limit) {
    struct stat status;
    size_t size = fstat(file, &status) == 0 ? MIN((uint64_t)status.st_size, limit) : 0;
    char *bytes = g_malloc(size);
    ssize_t got = pread(file, bytes, size, 0);
    return g_bytes_new_take(bytes, (size_t)MAX(got, 0));
}

char *output_excerpt(GBytes *output) {
    gsize size;
    const char *bytes = g_bytes_get_data(output, &size);
    if (size == 0)
        return g_strdup("");
    size_t kept = MIN(size, EXCERPT_BYTES);
    g_autofree char *text = text_for_terminal(bytes + size - kept, (gssize)kept);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    guint count = g_strv_length(lines);
    GString *excerpt = g_string_new(NULL);
    for (guint i = count - MIN(count, EXCERPT_LINES); i < count; i++)
        g_string_append_printf(excerpt, "\n  | %s", lines[i]);
    return g_string_free(excerpt, FALSE);
}
