// The `main` that conzz-cc links for -fsanitize=fuzzer. It gives LLVMFuzzerTestOneInput each file
// named on the command line, or else stdin. It is linked into the target, so it uses only libc.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
__attribute__((weak)) int LLVMFuzzerInitialize(int *argc, char ***argv);

enum { FIRST_CAPACITY = 4096 };

static _Noreturn void fail(const char *name) {
    perror(name);
    exit(EXIT_FAILURE);
}

static void *resize(void *block, size_t size, const char *name) {
    void *resized = realloc(block, size);
    if (!resized)
        fail(name);
    return resized;
}

static void run_stream(FILE *stream, const char *name) {
    uint8_t *data = NULL;
    size_t size = 0;
    for (size_t capacity = FIRST_CAPACITY; !feof(stream); capacity *= 2) {
        data = resize(data, capacity, name);
        size += fread(data + size, 1, capacity - size, stream);
        if (ferror(stream))
            fail(name);
    }
    // A block of the exact size lets a sanitizer see a read past the input's end.
    data = resize(data, size ? size : 1, name);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

int main(int argc, char **argv) {
    if (LLVMFuzzerInitialize)
        LLVMFuzzerInitialize(&argc, &argv);
    int files = 0;
    for (int i = 1; i < argc; i++) {
        if (argv[i][0] == '-') // An option of libFuzzer's, or of the harness itself.
            continue;
        FILE *stream = fopen(argv[i], "rb");
        if (!stream)
            fail(argv[i]);
        run_stream(stream, argv[i]);
        fclose(stream);
        files++;
    }
    if (files == 0)
        run_stream(stdin, "stdin");
    return EXIT_SUCCESS;
}
