#include "checker/describe/vocabulary.h"

#include <gelf.h>

#include "common/execution/build_files.h"
#include "common/format/hash.h"
#include "common/format/trace_reader.h"

static bool is_letter(char c) { return g_ascii_isalnum(c) || c == '_'; }

uint64_t vocabulary_next_word(const char **text, const char *end) {
    for (const char *at = *text; at < end; at++) {
        const char *start = at;
        while (at < end && is_letter(*at))
            at++;
        *text = at;
        if (at > start && !g_ascii_isdigit(*start))
            return hash_bytes(start, (size_t)(at - start));
    }
    *text = end;
    return 0;
}

static void add_words(GHashTable *words, const char *text, size_t size) {
    const char *end = text + size;
    for (uint64_t word; (word = vocabulary_next_word(&text, end));)
        g_hash_table_add(words, GSIZE_TO_POINTER(word));
}

// Tables of numbers hold short words by chance, and other ones in every build.
static void add_strings(GHashTable *words, const Elf_Data *data) {
    const char *bytes = data->d_buf;
    for (size_t at = 0, length; bytes && at < data->d_size; at += length + 1) {
        length = strnlen(bytes + at, data->d_size - at);
        if (length > 2 && g_utf8_validate_len(bytes + at, length, NULL))
            add_words(words, bytes + at, length);
    }
}

static void add_file(GHashTable *words, const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    if (!bytes)
        return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(bytes, g_mapped_file_get_length(file));
    size_t names = 0;
    if (elf_getshdrstrndx(elf, &names) != 0)
        add_words(words, bytes, g_mapped_file_get_length(file));
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        const Elf_Data *data =
            name && g_str_has_prefix(name, ".rodata") ? elf_rawdata(section, NULL) : NULL;
        if (data)
            add_strings(words, data);
    }
    elf_end(elf);
}

GHashTable *vocabulary_read(const struct target *target, const struct run *run) {
    g_autoptr(GPtrArray) files = build_files_list(target);
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);)
        if (record.type == TRACE_PROCESS &&
            !g_ptr_array_find_with_equal_func(files, trace_text(&record, 0), g_str_equal, NULL))
            g_ptr_array_add(files, g_strdup(trace_text(&record, 0)));
    GHashTable *words = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < files->len; i++)
        add_file(words, files->pdata[i]);
    return words;
}
