#include "symbolic/model/tree_slopes.h"

#include <string.h>

typedef struct partials {
    double in_a, in_b;
} partials;

/* The slope above comes in first, so that a huge partial and a tiny slope do not overflow. */
static partials chain(tree_op op, double slope, double a, double b, double value) {
    switch (op) {
    case TREE_ADD:
        return (partials){slope, slope};
    case TREE_SUB:
        return (partials){slope, -slope};
    case TREE_MUL:
        return (partials){slope * b, slope * a};
    case TREE_DIV:
        return (partials){slope / b, -slope * value / b};
    case TREE_NEG:
        return (partials){-slope, 0};
    case TREE_ABS:
        return (partials){a < 0 ? -slope : slope, 0};
    case TREE_SQRT:
        return (partials){slope / (2 * value), 0};
    case TREE_LOG:
        return (partials){slope / a, 0};
    case TREE_EXP:
        return (partials){slope * value, 0};
    case TREE_SIN:
        return (partials){slope * cos(a), 0};
    case TREE_COS:
        return (partials){-slope * sin(a), 0};
    case TREE_TANH:
        return (partials){slope * (1 - value * value), 0};
    case TREE_TAN:
        return (partials){slope * (1 + value * value), 0};
    case TREE_ATAN:
        return (partials){slope / (1 + a * a), 0};
    case TREE_ERF:
        return (partials){slope * ERF_SLOPE * exp(-a * a), 0};
    case TREE_LOG10:
        return (partials){slope / (a * LOG_OF_TEN), 0};
    case TREE_POW:
        return (partials){a == 0 ? slope * b * pow(a, b - 1) : slope * value * b / a,
                          slope * value * log(a)};
    default:
        return value == a ? (partials){slope, 0} : (partials){0, slope};
    }
}

/* A row at the very end of a domain, such as 0 under a power, pulls on nothing. */
static double finite_or_zero(double value) {
    return isfinite(value) ? value : 0;
}

void tree_slopes(const tree_formula *formula, const double *workspace, const double *seeds,
                 size_t rows, double *slopes) {
    size_t last = formula->count - 1;
    memset(slopes, 0, last * TREE_TILE * sizeof *slopes);
    memcpy(slopes + last * TREE_TILE, seeds, rows * sizeof *slopes);
    for (size_t n = last; n > 0; n--) {
        const tree_node *node = &formula->nodes[n];
        if (node->left < 0)
            continue;
        size_t own = n * TREE_TILE, a = (size_t)node->left * TREE_TILE;
        size_t b = node->right < 0 ? a : (size_t)node->right * TREE_TILE;
        if (node->op == TREE_LEVEL) {
            for (size_t i = 0; i < rows; i++) {
                int constant = level_constant(node, workspace[a + i]);
                if (constant >= 0)
                    slopes[(size_t)constant * TREE_TILE + i] += slopes[own + i];
            }
            continue;
        }
        for (size_t i = 0; i < rows; i++) {
            partials found = chain((tree_op)node->op, slopes[own + i], workspace[a + i],
                                   workspace[b + i], workspace[own + i]);
            slopes[a + i] += finite_or_zero(found.in_a);
            slopes[b + i] += finite_or_zero(found.in_b);
        }
    }
}
