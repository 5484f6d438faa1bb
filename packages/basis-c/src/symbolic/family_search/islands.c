#include "symbolic/family_search/islands.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "symbolic/family_search/breed.h"

enum { TOURNAMENT = 3 };

typedef struct vacancy {
    size_t place, island_start, island_size;
    bool immigrant;
} vacancy;

bool islands_open(job *work, islands *world, const sym_settings *set) {
    size_t size = sym_size(set, SYM_POPULATION);
    *world = (islands){.set = set, .size = size};
    world->members = memory_new(work, size, 1, sizeof *world->members);
    world->parents = memory_new(work, size, 1, sizeof *world->parents);
    world->vacancies = memory_new(work, size, 1, sizeof *world->vacancies);
    return job_ok(work);
}

void islands_free(islands *world) {
    memory_free(world->members);
    memory_free(world->parents);
    memory_free(world->vacancies);
}

static size_t part_size(size_t count, size_t parts, size_t index) {
    return part_start(count, parts, index + 1) - part_start(count, parts, index);
}

/* Ranks an island into the parents, keeps its elites, and lists the places that are left. */
static size_t vacate(job *work, islands *world, const tie_rule *rule, size_t island, size_t *order,
                     vacancy *vacancies) {
    const sym_settings *set = world->set;
    size_t count = sym_size(set, SYM_ISLANDS), start = part_start(world->size, count, island);
    size_t size = part_size(world->size, count, island), elites = 0, immigrants = size;
    if (world->generations > 0) {
        rank_formulas(work, rule, world->members + start, size, order);
        for (size_t i = 0; i < size; i++)
            world->parents[start + i] = world->members[start + order[i]];
        elites = min_size(max_size(part_size(sym_size(set, SYM_ELITE_COUNT), count, island), 1),
                          size - 1);
        immigrants = (size_t)ceil(set->values[SYM_IMMIGRANT_RATE] * (double)size);
    }
    for (size_t i = 0; i < elites; i++)
        world->members[start + i] = world->parents[start + i];
    for (size_t i = elites; i < size; i++)
        vacancies[i - elites] = (vacancy){start + i, start, size, i + immigrants >= size};
    return size - elites;
}

static const family_formula *choose_parent(const islands *world, const vacancy *open,
                                           random_stream *stream) {
    size_t best = open->island_size;
    for (size_t round = 0; round < TOURNAMENT; round++)
        best = min_size(best, (size_t)random_below(stream, open->island_size));
    return &world->parents[open->island_start + best];
}

typedef struct breeding {
    const islands *world;
    const guide *from;
    family_formula *children;
} breeding;

static void breed_one(job *worker, void *context, size_t index) {
    const breeding *run = context;
    const islands *world = run->world;
    const vacancy *open = &world->vacancies[index];
    const double *values = world->set->values;
    family_formula *child = &run->children[index];
    /* Each child has a stream of its own, so that threads can take them in any order. */
    random_stream key = {(uint64_t)values[SYM_SEED] << 32 |
                         (world->generations * world->size + open->place)};
    random_stream stream = {random_raw(&key)};
    if (open->immigrant) {
        breed_immigrant(worker, run->from, &stream, child);
    } else {
        const family_formula *parent = choose_parent(world, open, &stream);
        const family_formula *mate = random_chance(&stream, values[SYM_CROSSOVER_RATE])
                                         ? choose_parent(world, open, &stream)
                                         : NULL;
        bool mutate = random_chance(&stream, values[SYM_MUTATION_RATE]);
        breed_child(worker, run->from, &stream, parent, mate, mutate, child);
    }
    child->generation = (double)world->generations;
}

size_t islands_breed(job *work, islands *world, const guide *from, const tie_rule *rule,
                     family_formula *children) {
    scratch_mark mark = scratch_top(work);
    size_t count = 0, *order = scratch_new(work, world->size, 1, sizeof *order);
    for (size_t island = 0; island < sym_size(world->set, SYM_ISLANDS) && job_ok(work); island++)
        count += vacate(work, world, rule, island, order, world->vacancies + count);
    scratch_release(work, mark);
    double flops =
        (double)(count * from->sample.count) * (double)(1000 + 40 * from->terms * from->terms);
    parallel_for(work, count, flops, breed_one, &(breeding){world, from, children});
    world->generations++;
    return count;
}

void islands_settle(islands *world, const family_formula *children, size_t count) {
    for (size_t i = 0; i < count; i++)
        world->members[world->vacancies[i].place] = children[i];
}
