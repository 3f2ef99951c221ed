#include "pass/plugin/sites.h"

#include "common/format/hash.h"
#include "pass/plugin/source_file.h"
#include "pass/plugin/traits.h"

#include <llvm-c/DebugInfo.h>

enum { MAX_USER_DEPTH = 3, MAX_NEIGHBOURS = 64 };

void sites_init(struct site_table *table) {
    *table = (struct site_table){
        .strings = g_string_new(NULL),
        .frames = g_array_new(false, false, sizeof(struct abi_frame)),
        .sites = g_array_new(false, false, sizeof(struct abi_site)),
        .frame_files = g_array_new(false, false, sizeof(struct source_file *)),
        .string_offsets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .frame_indexes = g_hash_table_new(NULL, NULL),
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                       (GDestroyNotify)source_file_free),
        .site_indexes = g_hash_table_new(NULL, NULL),
    };
    sites_string(table, "");
}

void sites_clear(struct site_table *table) {
    g_string_free(table->strings, true);
    g_array_unref(table->frames);
    g_array_unref(table->sites);
    g_array_unref(table->frame_files);
    g_hash_table_unref(table->string_offsets);
    g_hash_table_unref(table->frame_indexes);
    g_hash_table_unref(table->files);
    g_hash_table_unref(table->site_indexes);
}

static bool find_index(GHashTable *indexes, const void *key, uint32_t *index) {
    void *found = NULL;
    bool is_known = g_hash_table_lookup_extended(indexes, key, NULL, &found);
    *index = GPOINTER_TO_UINT(found);
    return is_known;
}

uint32_t sites_string(struct site_table *table, const char *text) {
    uint32_t offset;
    if (!find_index(table->string_offsets, text, &offset)) {
        offset = (uint32_t)table->strings->len;
        g_string_append_len(table->strings, text, (gssize)strlen(text) + 1);
        g_hash_table_insert(table->string_offsets, g_strdup(text), GUINT_TO_POINTER(offset));
    }
    return offset;
}

static struct source_file *file_of(struct site_table *table, const struct shim_location *place) {
    g_autofree char *directory = g_strndup(place->directory.start, place->directory.size);
    g_autofree char *name = g_strndup(place->file.start, place->file.size);
    g_autofree char *key = g_strconcat(directory, "\n", name, NULL);
    struct source_file *file = g_hash_table_lookup(table->files, key);
    if (file == NULL) {
        file = source_file_read(directory, name);
        g_hash_table_insert(table->files, g_steal_pointer(&key), file);
    }
    return file;
}

static uint32_t add_frame(struct site_table *table, const struct shim_location *place,
                          uint32_t inlined_at) {
    struct source_file *file = file_of(table, place);
    g_autofree char *function = g_strndup(place->function.start, place->function.size);
    uint32_t line = place->line != 0 ? place->line : place->function_line;
    struct abi_frame frame = {
        .line_key = source_file_line_key(file, function, place->function_line, line),
        .function = sites_string(table, function),
        .line = line,
        .inlined_at = inlined_at,
        .column = place->column,
        .is_standard = file->is_standard,
    };
    traits_apply(place, &frame);
    frame.file = sites_string(table, file->path);
    g_array_append_val(table->frames, frame);
    g_array_append_val(table->frame_files, file);
    return table->frames->len - 1;
}

static uint32_t frame_of(struct site_table *table, LLVMMetadataRef location) {
    uint32_t index;
    if (location == NULL)
        return ABI_NO_FRAME;
    if (!find_index(table->frame_indexes, location, &index)) {
        struct shim_location place = shim_describe_location(location);
        index = add_frame(table, &place, frame_of(table, place.inlined_at));
        g_hash_table_insert(table->frame_indexes, location, GUINT_TO_POINTER(index));
    }
    return index;
}

static bool is_meant_race(const struct site_table *table, uint32_t frame) {
    const struct abi_frame *frames = (const struct abi_frame *)table->frames->data;
    for (; frame != ABI_NO_FRAME; frame = frames[frame].inlined_at)
        if (source_file_means_race(g_array_index(table->frame_files, struct source_file *, frame),
                                   frames[frame].line, frames[frame].column))
            return true;
    return false;
}

static uint32_t add_site(struct site_table *table, uint32_t frame, struct site_action action) {
    const char *callee = action.callee != NULL ? action.callee : "";
    const struct abi_frame *frames = (const struct abi_frame *)table->frames->data;
    const struct source_file *file = g_array_index(table->frame_files, struct source_file *, frame);
    uint64_t key = hash_roll(hash_text(callee), action.kind);
    key = hash_roll(key, source_file_column(file, frames[frame].line, frames[frame].column));
    for (uint32_t at = frame; at != ABI_NO_FRAME; at = frames[at].inlined_at)
        key = hash_roll(key, frames[at].line_key);

    if ((action.kind == ABI_SITE_READ || action.kind == ABI_SITE_WRITE) &&
        is_meant_race(table, frame))
        action.failure_order |= ABI_MEANT_RACE;
    uint32_t details = (uint32_t)(action.order | action.failure_order << 8 | action.flags << 16);
    void *identity = GSIZE_TO_POINTER(hash_roll(key, details));
    uint32_t index;
    if (!find_index(table->site_indexes, identity, &index)) {
        struct abi_site site = {(uint32_t)key,        frame,        sites_string(table, callee),
                                (uint8_t)action.kind, action.order, action.failure_order,
                                action.flags};
        index = table->sites->len - table->first_site;
        g_array_append_val(table->sites, site);
        g_hash_table_insert(table->site_indexes, identity, GUINT_TO_POINTER(index));
    }
    return index;
}

LLVMMetadataRef sites_function_location(LLVMValueRef function) {
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    if (subprogram == NULL)
        return NULL;
    return LLVMDIBuilderCreateDebugLocation(LLVMGetTypeContext(LLVMTypeOf(function)),
                                            LLVMDISubprogramGetLine(subprogram), 0, subprogram,
                                            NULL);
}

void sites_begin_function(struct site_table *table, LLVMValueRef function) {
    table->first_site = table->sites->len;
    g_hash_table_remove_all(table->site_indexes);

    LLVMMetadataRef location = sites_function_location(function);
    struct shim_location place = {.directory = {"", 0}};
    if (location != NULL)
        place = shim_describe_location(location);
    else
        place.file.start = LLVMGetSourceFileName(LLVMGetGlobalParent(function), &place.file.size);
    if (place.function.size == 0)
        place.function = (struct shim_text){ir_name(function), strlen(ir_name(function))};
    add_site(table, add_frame(table, &place, ABI_NO_FRAME),
             (struct site_action){.kind = ABI_SITE_ENTRY});
}

// Debug intrinsics are passed over, so that -g changes no key.
static LLVMMetadataRef own_location(LLVMValueRef value) {
    if (!LLVMIsAInstruction(value) || LLVMIsADbgInfoIntrinsic(value))
        return NULL;
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(value);
    return location != NULL && LLVMDILocationGetLine(location) != 0 ? location : NULL;
}

static LLVMMetadataRef location_of_user(LLVMValueRef value, int depth) {
    LLVMMetadataRef found = NULL;
    for (LLVMUseRef use = LLVMGetFirstUse(value); use && !found; use = LLVMGetNextUse(use))
        found = own_location(LLVMGetUser(use));
    if (found == NULL && depth > 1 && LLVMGetFirstUse(value) != NULL)
        found = location_of_user(LLVMGetUser(LLVMGetFirstUse(value)), depth - 1);
    return found;
}

static LLVMMetadataRef location_of_neighbour(LLVMValueRef instruction,
                                             LLVMValueRef (*step)(LLVMValueRef)) {
    LLVMMetadataRef found = NULL;
    for (int seen = 0; !found && seen < MAX_NEIGHBOURS && (instruction = step(instruction));) {
        found = own_location(instruction);
        seen += !LLVMIsADbgInfoIntrinsic(instruction);
    }
    return found;
}

// The optimiser drops the line of what it hoists or merges. A load then belongs with what uses its
// value, and a store with what made its value.
static LLVMMetadataRef nearest_location(LLVMValueRef instruction) {
    LLVMMetadataRef found = own_location(instruction);
    if (found == NULL && LLVMIsALoadInst(instruction))
        found = location_of_user(instruction, MAX_USER_DEPTH);
    for (int at = 0; found == NULL && at < LLVMGetNumOperands(instruction); at++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)at);
        found = own_location(operand);
        if (found == NULL && LLVMIsAPHINode(operand) && LLVMCountIncoming(operand) > 0)
            found = own_location(LLVMGetIncomingValue(operand, LLVMCountIncoming(operand) - 1));
    }
    if (found == NULL)
        found = location_of_neighbour(instruction, LLVMGetPreviousInstruction);
    if (found == NULL)
        found = location_of_neighbour(instruction, LLVMGetNextInstruction);
    return found != NULL ? found : LLVMInstructionGetDebugLoc(instruction);
}

uint32_t sites_add(struct site_table *table, LLVMValueRef instruction, struct site_action action) {
    uint32_t frame = frame_of(table, nearest_location(instruction));
    if (frame == ABI_NO_FRAME)
        frame = g_array_index(table->sites, struct abi_site, table->first_site).frame;
    return add_site(table, frame, action);
}

void sites_note_read(struct site_table *table, uint32_t write) {
    g_array_index(table->sites, struct abi_site, table->first_site + write).failure_order |=
        ABI_ALSO_READS;
}
