// fuzzer/search/knowledge/knowledge.h: what all strategies know of a target, and how a plan starts
// from it.
#pragma once

#include "checker/candidates/candidates.h"
#include "fuzzer/search/knowledge/observation.h"
#include "fuzzer/search/knowledge/options.h"

// What is known of a site: that its accesses were shared with no common lock, and what ordered
// them.
enum site_rank { RANK_NONE, RANK_ORDERED, RANK_RACY };

enum { MOST_POLLED_SITES = 8 }; // Every plan promotes them.

struct knowledge {
    struct search_options options;
    struct rng rng;
    struct candidates *candidates;
    struct scenarios
        *scenarios; // NULL unless the program is a harness, and they are ours to write.
    uint64_t runs;
    uint32_t exhausted_periods;

    double steps;    // Scheduling points in a typical run.
    double accesses; // Recorded by a typical check run.

    // Concurrent call pairs. The set is exact up to its cap; past that it keeps those whose
    // hash ends in `pair_thinning` zero bits, and so gives an estimate.
    struct key_set pairs;
    unsigned pair_thinning;

    struct key_set actions, successions;
    uint8_t bitmap[BITMAP_SIZE];
    unsigned edges; // How many of its entries for edges are set.

    // Sites of plain accesses that were unprotected and shared. In the first list are those that
    // nothing ordered; in the second, those that synchronisation did.
    GArray *racy_sites, *ordered_sites;
    struct key_map site_ranks;
    struct key_set sharing_contexts; // Where such accesses are made.

    // Plain reads at which threads wait in a loop, and give way only if the site is promoted.
    uint64_t polled_sites[MOST_POLLED_SITES];
    unsigned polled_count;
};

void knowledge_init(struct knowledge *knowledge, const struct search_options *options);
void knowledge_clear(struct knowledge *knowledge);

// Also fills in the observation's news.
void knowledge_learn(struct knowledge *knowledge, struct observation *observation);

// The same for a part of a run, which says nothing of how long one is.
void knowledge_learn_coverage(struct knowledge *knowledge, struct observation *observation);

uint64_t pair_key(uint64_t one_context, uint64_t other_context);

bool knowledge_has_pair(const struct knowledge *knowledge, uint64_t key);
bool knowledge_add_pair(struct knowledge *knowledge, uint64_t key);
void knowledge_thin_pairs(struct knowledge *knowledge, unsigned at_least);
bool knowledge_add_succession(struct knowledge *knowledge, uint64_t key);
void knowledge_add_site(struct knowledge *knowledge, uint64_t site, bool is_racy);

static inline enum site_rank knowledge_site_rank(const struct knowledge *knowledge, uint64_t site) {
    return (enum site_rank)key_map_get(&knowledge->site_ranks, site).number;
}

// Whether a check run costs little more than an explore run. It is judged by counts,
// not by time, so that a campaign repeats.
bool knowledge_is_small(const struct knowledge *knowledge);

void knowledge_promote_polled(const struct knowledge *knowledge, struct plan *plan);

// A plan with a new seed, this policy, and the promoted sites.
void knowledge_begin_plan(struct knowledge *knowledge, enum plan_policy policy, struct plan *plan);

// Such a plan for a random walk, with a rate of switches drawn for it.
void knowledge_begin_walk(struct knowledge *knowledge, struct plan *plan);
