#include "checker/finding/finding.h"

#include <inttypes.h>

#include "common/base/text.h"

enum { TEXT_BLOCK_BYTES = 2048 }; // Any size works; this only batches the allocations.

const struct step no_step = {.thread = "",
                             .text = "",
                             .remark = "",
                             .at = {.file = "", .function = ""},
                             .holder = "",
                             .next = ""};

const struct finding no_finding = {
    .title = "",
    .signal = "",
    .message = "",
    .output = "",
    .command = "",
    .directory = "",
    .source_root = "",
    .scenario = "",
    .variable = {.name = "", .member = "", .thread = ""},
    .expectation = {.text = "", .gist = "", .at = {.file = "", .function = ""}},
    .impact.text = "",
    .memory = {.reach = "", .repair = ""},
    .path = "",
    .suppressed_by = "",
    .undecided = ""};

struct finding *finding_new(void) {
    struct finding *finding = g_memdup2(&no_finding, sizeof no_finding);
    finding->texts = g_string_chunk_new(TEXT_BLOCK_BYTES);
    return finding;
}

static void clear(struct finding *finding) {
    FOR_EACH_IN (actor, finding->actors)
        g_free(actor->stack.items);
    g_free(finding->actors.items);
    g_free(finding->tests.items);
    g_free(finding->locations.items);
    g_free(finding->story.items);
    g_free(finding->calls.items);
    g_free(finding->sources.items);
    g_free(finding->complaint.items);
    g_free(finding->races_before.items);
    g_free(finding->run.functions.items);
    g_free(finding->run.code.items);
    g_free(finding->run.variables.items);
    g_free(finding->run.files.items);
    g_string_chunk_free(finding->texts);
}

void finding_free(struct finding *finding) {
    if (finding)
        clear(finding);
    g_free(finding);
}

void finding_list_take(finding_list *list, struct finding *finding) {
    LIST_ADD(*list, *finding);
    g_free(finding);
}

void finding_list_clear(finding_list *list) {
    FOR_EACH_IN (finding, *list)
        clear(finding);
    g_clear_pointer(&list->items, g_free);
    list->count = 0;
}

const char *finding_keep(struct finding *finding, const char *bytes) {
    if (!bytes || !*bytes)
        return "";
    g_autofree char *mended = g_utf8_validate(bytes, -1, NULL) ? NULL : text_to_utf8(bytes, -1);
    return g_string_chunk_insert(finding->texts, mended ? mended : bytes);
}

const char *finding_format(struct finding *finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return finding_keep(finding, text);
}

void finding_inherit_tests(struct finding *finding, const struct finding *earlier) {
    if (earlier->tests.count)
        finding->tests.count = 0;
    FOR_EACH_IN (test, earlier->tests)
        LIST_ADD(finding->tests, finding_keep(finding, *test));
}

void finding_inherit_proof(struct finding *finding, const struct finding *earlier) {
    finding->witness = earlier->witness;
    finding->impact.effect = earlier->impact.effect;
    finding->impact.text = finding_keep(finding, earlier->impact.text);
    finding->memory = (struct memory_facts){finding_keep(finding, earlier->memory.reach),
                                            finding_keep(finding, earlier->memory.repair),
                                            earlier->memory.is_on_x86};
}

void finding_inherit(struct finding *finding, const struct finding *earlier) {
    finding_inherit_tests(finding, earlier);
    finding_inherit_proof(finding, earlier);
    finding->first_run = earlier->first_run;
    finding->path = finding_keep(finding, earlier->path);
}

const struct actor *finding_actor(const struct finding *finding, enum actor_role role,
                                  size_t index) {
    FOR_EACH_IN (actor, finding->actors)
        if (actor->role == role && index-- == 0)
            return actor;
    return &no_actor;
}

const struct location *finding_location(const struct finding *finding, size_t index) {
    return index < finding->locations.count ? &finding->locations.items[index] : &no_frame.at;
}

const struct actor *finding_party(const struct finding *finding, size_t index) {
    static const enum actor_role roles[] = {ROLE_ACCESS, ROLE_FAILING, ROLE_WAITING, ROLE_FREED};
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        FOR_EACH_IN (actor, finding->actors)
            if (actor->role == roles[i] && (actor->stack.count || roles[i] == ROLE_ACCESS) &&
                index-- == 0)
                return actor;
    return &no_actor;
}

// Only accesses have one.
const struct location *finding_caller(const struct finding *finding, size_t location) {
    const struct actor *access = finding_actor(finding, ROLE_ACCESS, location);
    FOR_EACH_IN (frame, access->stack)
        if (frame->names_object)
            return &frame->at;
    return NULL;
}

const char *finding_source(const struct finding *finding, const char *file, uint64_t line) {
    FOR_EACH_IN (source, finding->sources)
        if (source->number == line && g_str_equal(source->file, file))
            return source->text;
    return NULL;
}

const char *finding_last_complaint(const struct finding *finding) {
    size_t count = finding->complaint.count;
    return count ? finding->complaint.items[count - 1].text : "";
}

char *finding_storage(const struct finding *finding) {
    const struct actor *allocation = finding_actor(finding, ROLE_ALLOCATED, 0);
    if (finding->variable.storage == STORAGE_GLOBAL || finding->variable.storage == STORAGE_SYSTEM)
        return g_strdup_printf("`%s`", finding->variable.name);
    if (!allocation->stack.count)
        return NULL;
    // The size tells apart the blocks that one wrapper of malloc hands out.
    g_autofree char *place = frame_text(actor_frame(allocation), "");
    g_autofree char *short_place = g_path_get_basename(place);
    return g_strdup_printf("the block of %" PRIu64 " bytes allocated at %s", finding->variable.size,
                           short_place);
}

const struct bug_kind_words *finding_words(const struct finding *finding) {
    return finding->kind == BUG_MISUSE ? misuse_words(finding->misuse)
                                       : bug_kind_words(finding->kind);
}

const struct digest *digest_find(const digest_list *list, const char *name) {
    FOR_EACH_IN (digest, *list)
        if (g_str_equal(digest->name, name))
            return digest;
    return NULL;
}

bool finding_has_same_locations(const struct finding *one, const struct finding *other) {
    bool is_same = one->locations.count == other->locations.count;
    for (size_t i = 0; is_same && i < one->locations.count; i++) {
        const struct location *left = &one->locations.items[i], *right = &other->locations.items[i];
        is_same = left->line == right->line && left->column == right->column &&
                  g_str_equal(left->file, right->file) &&
                  g_str_equal(left->function, right->function);
    }
    return is_same;
}

// In any order.
static bool are_same_digests(const digest_list *one, const digest_list *other) {
    FOR_EACH_IN (digest, *one) {
        const struct digest *twin = digest_find(other, digest->name);
        if (!twin || twin->value != digest->value)
            return false;
    }
    return one->count == other->count;
}

bool circumstances_are_same(const struct circumstances *one, const struct circumstances *other) {
    bool is_same = one->is_known == other->is_known && one->ending == other->ending &&
                   one->status == other->status && one->steps == other->steps &&
                   one->functions.count == other->functions.count;
    for (size_t i = 0; is_same && i < one->functions.count; i++)
        is_same = g_str_equal(one->functions.items[i], other->functions.items[i]);
    return is_same && are_same_digests(&one->code, &other->code) &&
           are_same_digests(&one->variables, &other->variables) &&
           are_same_digests(&one->files, &other->files);
}
