#include "fuzzer/worker/uplink.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"

void uplink_send(int uplink, json_t *message) {
    char *line = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    if (!line)
        return;
    size_t size = strlen(line) + 1;
    line[size - 1] = '\n';
    for (size_t sent = 0; sent < size;) {
        ssize_t done = TEMP_FAILURE_RETRY(write(uplink, line + sent, size - sent));
        if (done < 0) // The supervisor has died, and we are about to.
            break;
        sent += (size_t)done;
    }
    free(line);
}

void uplink_notice(int uplink, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    uplink_send(uplink, json_pack("{so}", "notice", text_to_json(text)));
}
