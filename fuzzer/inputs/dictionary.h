// fuzzer/inputs/dictionary.h: token files in the format of AFL++ and libFuzzer.
//
//     # a comment
//     keyword="GET"
//     "\x00\"\\"
#pragma once

#include "common/base/error.h"

// Each returns the tokens as GBytes, or names the malformed line. `name` is for messages.
GPtrArray *dictionary_load(const char *path, GError **error);
GPtrArray *dictionary_parse(char *const *lines, const char *name, GError **error);

// The tokens in the strict form that afl-fuzz reads.
char *dictionary_format(const GPtrArray *tokens);
