#include "fuzzer/campaign/campaign.h"

#include <sys/mman.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/execution/build_files.h"
#include "common/format/hash.h"
#include "fuzzer/afl/instance.h"
#include "fuzzer/campaign/serial.h"
#include "fuzzer/campaign/tests.h"
#include "fuzzer/inputs/dictionary.h"
#include "fuzzer/inputs/seeds.h"
#include "fuzzer/output/console.h"

enum {
    SHORTEST_SAVE_PAUSE_US = 2000000, // Each save waits for the disk.
    LONGEST_SAVE_PAUSE_US = 60000000, // Other workers and shards learn only from saves.
    AGE_TO_PAUSE = 10,                // So kill -9 costs a tenth of the search at most.
    PAUSE_TO_COST = 50,               // So saving takes 2% of the time at most.
};

// So that a mistyped program leaves no output folder behind.
static bool check_lone_program(const struct campaign *campaign, GError **error) {
    if (campaign->is_suite)
        return true;
    struct run_limits limits = {0};
    struct executor *executor = executor_new(campaign->targets->pdata[0], &limits, error);
    if (!executor)
        return false;
    executor_free(executor);
    return true;
}

static bool load_inputs(struct campaign *campaign, GError **error) {
    const struct options *options = campaign->options;
    if (options->inputs && !(campaign->inputs = seeds_load(options->inputs, error)))
        return false;
    campaign->tokens =
        options->dictionary ? dictionary_load(options->dictionary, error) : g_ptr_array_new();
    return campaign->tokens != NULL;
}

static void choose_engine(struct campaign *campaign) {
    if (strcmp(campaign->options->engine, "afl") != 0)
        return;
    campaign->afl_program = g_find_program_in_path("afl-fuzz");
    if (!campaign->afl_program) {
        console_say("notice: afl-fuzz is not installed, so the built-in engine is used\n"
                    "  install the package afl++, or give --engine builtin");
        return;
    }
    for (unsigned i = 0; campaign->inputs && i < campaign->inputs->len; i++)
        if (g_bytes_get_size(campaign->inputs->pdata[i]) > AFL_MAX_INPUT_SIZE) {
            console_say("notice: a seed input is over the %d KiB that AFL++ can carry, so the "
                        "built-in engine is used",
                        AFL_MAX_INPUT_SIZE >> 10);
            g_clear_pointer(&campaign->afl_program, g_free);
            return;
        }
}

static uint64_t hash_settings(const struct options *options) {
    uint64_t key = hash_text(options->strategy ? options->strategy : "");
    key = hash_roll(key, options->kinds);
    key = hash_roll(key, options->faults);
    key = hash_roll(key, (uint64_t)(options->max_stall_s * 1e9));
    if (options->model != MODEL_C11)
        key = hash_roll(key, options->model);
    if (options->race_rules != RULES_C11)
        key = hash_roll(key, hash_text(options->rules_name));
    g_autofree char *rules = NULL;
    if (options->suppressions && g_file_test(options->suppressions, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(options->suppressions, &rules, NULL, NULL))
        key = hash_roll(key, hash_text(rules));
    return key;
}

static size_t shared_size(const struct campaign *campaign) {
    return sizeof(struct shared_memory) + campaign->targets->len * sizeof(struct shared_test);
}

bool campaign_prepare(struct campaign *campaign, const struct options *options, GError **error) {
    *campaign = (struct campaign){
        .options = options,
        .directory = g_canonicalize_filename(options->output, NULL),
        .settings_key = hash_settings(options),
        .serial_gate = SERIAL_NO_GATE,
    };
    if (!load_inputs(campaign, error))
        return false;
    if (options->peers && !g_file_test(options->peers, G_FILE_TEST_IS_DIR))
        return error_set(error,
                         "--peers: %s is not a folder\n"
                         "  name the folder that holds the shards' output folders",
                         options->peers);
    if (!tests_load(campaign, error) || !check_lone_program(campaign, error) ||
        !serial_open_gate(campaign->targets, options->jobs, &campaign->serial_gate, error))
        return false;
    campaign->start_us = g_get_monotonic_time();
    campaign->deadlines = deadlines_new(campaign->start_us, options->time_s);
    choose_engine(campaign);

    void *shared = mmap(NULL, shared_size(campaign), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return error_set(error, "out of memory\n  close other programs, or raise ulimit -v");
    campaign->shared = shared;
    return true;
}

void campaign_clear(struct campaign *campaign) {
    if (campaign->shared)
        munmap(campaign->shared, shared_size(campaign));
    g_clear_pointer(&campaign->targets, g_ptr_array_unref);
    g_clear_pointer(&campaign->found_tests, g_ptr_array_unref);
    if (campaign->serial_gate != SERIAL_NO_GATE)
        close(campaign->serial_gate);
    g_free(campaign->wholes);
    g_clear_pointer(&campaign->inputs, g_ptr_array_unref);
    g_clear_pointer(&campaign->tokens, g_ptr_array_unref);
    g_free(campaign->histories);
    g_free(campaign->afl_program);
    g_free(campaign->directory);
}

uint64_t campaign_search_key(const struct campaign *campaign, const struct target *target) {
    return hash_roll(campaign->settings_key, target_build_id(target));
}

int64_t campaign_affordable_us(int64_t began_us) {
    int64_t now_us = g_get_monotonic_time();
    return now_us + PAUSE_TO_COST * (now_us - began_us);
}

int64_t campaign_next_save_us(const struct campaign *campaign, int64_t began_us) {
    int64_t now_us = g_get_monotonic_time(), age_us = now_us - campaign->start_us;
    int64_t pause_us = CLAMP(age_us / AGE_TO_PAUSE, SHORTEST_SAVE_PAUSE_US, LONGEST_SAVE_PAUSE_US);
    return MAX(now_us + pause_us, campaign_affordable_us(began_us));
}

bool share_of_test(struct share taker, unsigned test, unsigned tests, struct share *seeds) {
    if (tests >= taker.count ? test % taker.count != taker.index : taker.index % tests != test)
        return false;
    if (tests >= taker.count)
        *seeds = (struct share){0, 1};
    else
        *seeds = (struct share){taker.index / tests, (taker.count - test + tests - 1) / tests};
    return true;
}

char *test_name(const struct target *target) {
    return target->name ? text_to_utf8(target->name, -1) : text_quote_command(target->argv);
}

struct checker_options checker_options_for(const struct options *options, const char *directory) {
    return (struct checker_options){
        .directory = directory,
        .kinds = options->kinds,
        .max_stall_ns = (uint64_t)(options->max_stall_s * 1e9),
        .suppressions = options->suppressions,
        .baseline = options->baseline,
        .is_repeatable = options->runs > 0,
    };
}
