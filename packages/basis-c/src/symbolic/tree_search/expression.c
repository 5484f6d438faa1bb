#include "symbolic/tree_search/expression.h"

#include <string.h>

#include "base/random.h"

void expression_clear(expression *s) {
    s->count = s->nodes = 1;
    s->broken = s->barred = false;
    s->loss = s->length = INFINITY;
    s->parts[0] = (part){.value = 1, .kind = PART_POWER, .parent = -1, .end = 1};
}

int expression_add(expression *s, int parent, part_kind kind, double value) {
    s->broken |= s->count == MAX_PARTS;
    int index = s->broken ? MAX_PARTS : s->count++;
    s->parts[index] = (part){.value = value, .kind = kind, .parent = parent, .end = index + 1};
    return index;
}

int expression_add_column(expression *s, int term, int column, double exponent) {
    int index = expression_add(s, term, PART_COLUMN, exponent);
    s->parts[index].column = column;
    return index;
}

int expression_graft(expression *s, int parent, const expression *source, int index) {
    int first = s->count, shift = first - index, end = source->parts[index].end;
    s->broken |= end + shift > MAX_PARTS;
    if (s->broken)
        return expression_add(s, parent, PART_GONE, 0);
    for (int i = index; i < end; i++) {
        part *copy = &s->parts[s->count++];
        *copy = source->parts[i];
        copy->parent = i == index ? parent : copy->parent + shift;
        copy->end += shift;
    }
    return first;
}

typedef struct child_links {
    int first_child[MAX_PARTS], next_sibling[MAX_PARTS];
} child_links;

static void place(const expression *s, const child_links *links, int index, int parent,
                  part *packed, int *count) {
    int own = (*count)++;
    packed[own] = s->parts[index];
    packed[own].parent = parent;
    for (int child = links->first_child[index]; child; child = links->next_sibling[child])
        place(s, links, child, own, packed, count);
    packed[own].end = *count;
}

/* Columns come first and in order, so that equal products share their nodes when lowered. */
static int sort_key(const part *p) {
    return p->kind == PART_COLUMN ? p->column : MAX_COLUMNS;
}

void expression_pack(expression *s) {
    if (s->broken) {
        expression_clear(s);
        s->broken = true;
        return;
    }
    child_links links;
    memset(links.first_child, 0, (size_t)s->count * sizeof(int));
    for (int i = s->count - 1; i > 0; i--) {
        const part *p = &s->parts[i];
        if (p->kind == PART_GONE || p->value == 0)
            continue;
        int *link = &links.first_child[p->parent];
        while (*link && sort_key(&s->parts[*link]) < sort_key(p))
            link = &links.next_sibling[*link];
        links.next_sibling[i] = *link;
        *link = i;
    }
    part packed[MAX_PARTS];
    s->count = 0;
    place(s, &links, 0, -1, packed, &s->count);
    memcpy(s->parts, packed, (size_t)s->count * sizeof(part));
}

void expression_scale_sum(expression *s, int factor, double scale) {
    EACH_CHILD(term, s, factor)
        s->parts[term].value *= scale;
}

void expression_freeze(expression *s, int first, bool frozen) {
    for (int i = first; i < s->count; i++)
        s->parts[i].frozen = frozen;
}

column_set expression_columns(const expression *s) {
    column_set used = 0;
    for (int i = 1; i < s->count; i++)
        if (s->parts[i].kind == PART_COLUMN)
            used |= 1u << s->parts[i].column;
    return used;
}

uint64_t expression_signature(const expression *s, int index) {
    uint64_t sum = (uint64_t)s->parts[index].kind << 8 | (uint64_t)s->parts[index].column;
    EACH_CHILD(child, s, index) {
        uint64_t bits;
        memcpy(&bits, &s->parts[child].value, sizeof bits);
        /* Values that agree to eleven digits count as equal. */
        sum += random_hash(expression_signature(s, child) + ((bits + 0x8000) >> 16));
    }
    return random_hash(sum);
}

int expression_pivot(const expression *s, int factor) {
    part_kind kind = s->parts[factor].kind;
    if (factor > 0 && (kind == PART_POWER || kind == PART_ABS))
        EACH_CHILD(term, s, factor)
            if (fabs(s->parts[term].value) == 1)
                return term;
    return -1;
}

void expression_set_pivot(expression *s, int term) {
    int index = s->parts[term].parent;
    const part *factor = &s->parts[index];
    double value = s->parts[term].value;
    double scale = factor->kind == PART_POWER && is_whole(factor) ? value : fabs(value);
    EACH_CHILD(sibling, s, index)
        s->parts[sibling].value /= scale;
    s->parts[factor->parent].value *= pow(scale, factor->value);
}
