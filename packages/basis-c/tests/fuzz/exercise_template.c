#include "base/memory.h"
#include "fuzz/exercise.h"
#include "symbolic/model/formula_text.h"
#include "symbolic/templates/template.h"

static const char *NAMES[] = {"x", "t0", "a + \"b\"", "\xC2\xB5"};

static char *text_of(job *work, const char *text, column_names columns) {
    static formula_template parsed;
    static template_filling filling;
    static filled_template filled;
    if (!template_parse(work, text, columns, &parsed))
        return NULL;
    filling_start(&filling);
    REQUIRE(template_fill(&parsed, &filling, 0, -1, &filled));
    for (size_t n = 0; n < filled.formula.count; n++) {
        const tree_node *node = &filled.formula.nodes[n];
        REQUIRE(node->op >= 0 && node->op < TREE_OP_COUNT && isfinite(node->value));
        REQUIRE(node->left < (int)n && node->right < (int)n && node->feature < (int)columns.count);
        REQUIRE((node->left >= 0) + (node->right >= 0) == TREE_OPERATORS[node->op].arity);
    }
    writer out = {.work = work};
    write_tree_text(&out, &filled.formula, columns);
    return writer_finish(&out);
}

/* The text follows the magic. Whatever parses is a valid tree, and a refusal names the template. */
bool exercise_template(const uint8_t *payload, size_t size) {
    job work;
    job_begin(&work, NULL);
    char *text = scratch_new(&work, size + 1, 1, 1);
    if (size > 4)
        memcpy(text, payload + 4, size - 4);
    char *written = text_of(&work, text, (column_names){4, NAMES, NULL});
    bool parsed = written != NULL;
    free(written);
    REQUIRE(job_end(&work) == (parsed ? BASIS_OK : BASIS_INVALID));
    REQUIRE(parsed || strncmp(basis_last_error(), "template", 8) == 0);
    return parsed;
}
