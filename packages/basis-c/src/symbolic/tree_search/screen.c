/* Scores many insertions without fitting any. An atom t at a site where the formula has the
 * derivative a adds the column u = a·t to the Jacobian J. With every other constant free to adjust,
 * one Gauss-Newton step then lowers the loss by
 *
 *     (uᵀr − vᵀs)² / (uᵀu − vᵀv),   where L·Lᵀ = JᵀJ, v = L⁻¹Jᵀu and s = L⁻¹Jᵀr.
 */
#include <string.h>

#include "base/memory.h"
#include "symbolic/tree_search/length_price.h"
#include "symbolic/tree_search/library.h"

/* A column with less of its length outside the Jacobian's span is rounding error. */
static const double LEAST_NEW_SHARE = 1e-9;
/* One linear step is trusted to lower the loss to this share at most. */
static const double LEAST_LOSS_SHARE = 1e-3;

/* So many atoms stay in the cache while every row of J passes over them. */
enum { BLOCK = 24 };

/* About what its nodes would add, by the costs of TREE_OPERATORS. */
static double atom_length(const atom *a) {
    double length = a->function == PART_TERM ? 2 + CONSTANT_LENGTH : 8 + 2 * CONSTANT_LENGTH;
    for (int i = 0; i < MAX_DEGREE; i++)
        length += 2 * ((a->front.columns[i] != 0) + (a->first.columns[i] != 0));
    return length + 4 * (a->b != 0) + 2 * (a->offset != 0);
}

/* Adds [J r]ᵀu, and then uᵀu, to the rows of `sums`, which have an entry per atom. */
static void add_products(evaluator *ev, const sample *rows, const library *atoms,
                         const expression *s, opening at, int first, double *sums,
                         double *products) {
    int n = rows->tile, size = ev->systems[0].count + 1;
    size_t count = (size_t)at.atoms.count;
    double derivative[SAMPLE_TILE], *weighted = products + (size_t)(size + 1) * count;
    const part *site = &s->parts[at.site];
    for (int i = 0; i < n; i++)
        derivative[i] = site_slope(ev, site, at.site, i);
    for (int a = 0; a < size; a++)
        for (int i = 0; i < n; i++)
            weighted[a * n + i] = ev->jacobian[a * n + i] * derivative[i];
    for (int i = 0; i < n; i++)
        derivative[i] *= derivative[i];
    size_t start = (size_t)first * (size_t)atoms->count + (size_t)(at.atoms.first * n);
    for (size_t done = 0; done < count; done += BLOCK) {
        size_t block = min_size(count - done, BLOCK), place = start + done * (size_t)n;
        ev->math->dot_rows(weighted, (size_t)size, atoms->values + place, block, (size_t)n,
                           products);
        ev->math->dot_rows(derivative, 1, atoms->squares + place, block, (size_t)n,
                           products + (size_t)size * block);
        for (size_t a = 0; a <= (size_t)size; a++)
            for (size_t j = 0; j < block; j++)
                sums[a * count + done + j] += products[a * block + j];
    }
    ev->spent += (double)count * (0.7 * n + size * (2 + 0.09 * n)) + 0.4 * size * n;
}

/* Leaves uᵀr − vᵀs and uᵀu − vᵀv in the last two rows, the second 0 if it is negligible. */
static void project(evaluator *ev, const double *solved, int count, double *sums, double *lengths) {
    int size = ev->systems[0].count;
    double *along = sums + size * count, *rest = along + count;
    memcpy(lengths, rest, (size_t)count * sizeof(double));
    for (int a = 0; a < size; a++) {
        double *v = sums + a * count;
        for (int k = 0; k < a; k++)
            ev->math->add_scaled(v, -ev->factor[a][k], sums + k * count, (size_t)count);
        for (int j = 0; j < count; j++) {
            v[j] *= ev->factor[a][a];
            along[j] -= v[j] * solved[a];
            rest[j] -= v[j] * v[j];
        }
    }
    for (int j = 0; j < count; j++)
        rest[j] = rest[j] > LEAST_NEW_SHARE * lengths[j] ? rest[j] : 0;
    ev->spent += count * (10 + size * (1 + 0.1 * size));
}

static int shortlist_add(insertion *shortlist, int listed, insertion found) {
    if (listed == SHORTLIST && found.merit <= shortlist[--listed].merit)
        return SHORTLIST;
    int place = listed;
    for (; place > 0 && shortlist[place - 1].merit < found.merit; place--)
        shortlist[place] = shortlist[place - 1];
    shortlist[place] = found;
    return listed + 1;
}

static int rank_insertions(evaluator *ev, const sample *rows, const library *atoms,
                           const opening *openings, int count, double price, double *sums,
                           double *spare, insertion *shortlist) {
    const normal_system *system = &ev->systems[0];
    int size = system->count, listed = 0;
    double solved[MAX_CONSTANTS];
    system_factor(ev, system, 1e-12);
    memcpy(solved, system->gram[size], (size_t)size * sizeof *solved);
    system_solve_lower(ev, size, solved);
    double now = misfit(rows->loss, system->loss);
    for (const opening *at = openings; at < openings + count; at++) {
        int width = at->atoms.count;
        project(ev, solved, width, sums, spare);
        const double *along = sums + size * width, *rest = along + width;
        for (int j = 0; j < width; j++) {
            double gain = along[j] * along[j] / rest[j];
            if (!(rest[j] > 0 && gain > 0 && isfinite(gain)))
                continue;
            double after =
                misfit(rows->loss, fmax(system->loss - gain, LEAST_LOSS_SHARE * system->loss));
            int index = at->atoms.first + j;
            double merit = now - after - price * atom_length(&atoms->atoms[index]);
            listed = shortlist_add(shortlist, listed,
                                   (insertion){at->site, index, along[j] / rest[j], merit});
        }
        sums += (size + 2) * width;
    }
    return listed;
}

int screen_atoms(evaluator *ev, const sample *rows, const library *atoms, const expression *s,
                 const opening *openings, int count, double price, insertion *shortlist) {
    normal_system *system = &ev->systems[0];
    if (!system_open(system, s))
        return 0;
    size_t height = (size_t)system->count + 2, total = 0;
    for (int k = 0; k < count; k++)
        total += (size_t)openings[k].atoms.count;
    scratch_mark mark = scratch_top(ev->work);
    double *sums = scratch_doubles(ev->work, height, total);
    double *spare = scratch_uninitialised(ev->work, height, total + SAMPLE_TILE, sizeof(double));
    bool valid = job_ok(ev->work);
    for (int first = 0; valid && first < rows->stride; first += rows->tile) {
        valid = system_add_tile(ev, rows, s, first, system);
        double *own = sums;
        for (int k = 0; valid && k < count; own += height * (size_t)openings[k++].atoms.count)
            add_products(ev, rows, atoms, s, openings[k], first, own, spare);
    }
    int listed =
        valid ? rank_insertions(ev, rows, atoms, openings, count, price, sums, spare, shortlist)
              : 0;
    scratch_release(ev->work, mark);
    return listed;
}
