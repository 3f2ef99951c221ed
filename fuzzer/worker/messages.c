#include "fuzzer/worker/messages.h"

#include <string.h>

#include "common/base/files.h"
#include "common/base/json_fields.h"
#include "common/base/text.h"

void message_send(int to_supervisor, json_t *message) {
    char *line = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    g_assert(line); // It might have been an error.
    size_t size = strlen(line) + 1;
    line[size - 1] = '\n';
    descriptor_write(to_supervisor, line, size); // If the supervisor has died, we are about to.
    free(line);
}

void message_notice(int to_supervisor, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    message_send(to_supervisor, json_pack("{so}", "notice", json_from_text(text)));
}
