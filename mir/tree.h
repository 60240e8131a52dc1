/* libyaml's reading of a document, as a tree whose nodes know their place in the file. */
#pragma once

#include "mir/text.h"
#include "proto/array.h"

enum {
    FF_YAML_MAX_DEPTH = 32,
    FF_YAML_MAX_KEYS = 256, /* in one mapping */
};

typedef enum {
    FF_NODE_SCALAR,
    FF_NODE_SEQUENCE,
    FF_NODE_MAPPING,
} ff_node_kind_t;

typedef struct ff_node ff_node_t;

struct ff_node {
    ff_node_kind_t kind;
    bool is_flow;      /* written with brackets or braces */
    ff_span_t text;    /* empty for a value that is left out */
    const char *value; /* of a scalar; "" for the others */
    const char *key;   /* in a mapping; NULL elsewhere */
    ff_span_t key_text;
    ff_node_t *children; /* stb_ds array */
};

typedef struct {
    ff_node_t root;
    GStringChunk *strings;
    const char *problem; /* static text, after a failure */
    const char *problem_at;
} ff_tree_t;

/* Parses the concatenation of `pieces`. After a failure the tree holds what came before the problem. */
bool ff_tree_parse(ff_tree_t *tree, const ff_span_t *pieces, size_t count);
void ff_tree_clear(ff_tree_t *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_tree_t, ff_tree_clear)

/* NULL if `mapping` is NULL or lacks the key. */
const ff_node_t *ff_node_find(const ff_node_t *mapping, const char *key);

/* The value of a scalar under `key`, or "". */
const char *ff_node_string(const ff_node_t *mapping, const char *key);
