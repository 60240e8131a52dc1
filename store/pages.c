#include "store/pages.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    BRANCH_PAGE = 1,
    LEAF_PAGE = 2,
    OVERFLOW_PAGE = 4
};
enum {
    OVERFLOW_NODE = 1,
    TREE_NODE = 2,
    MAX_DEPTH = 32
};

typedef struct {
    size_t number;
    uint16_t unused, flags;
    union {
        uint32_t count; /* of an overflow page and those that follow it */
        struct {
            uint16_t lower, upper; /* the gap between the offsets and the nodes */
        };
    };
} page_t;

typedef struct {
    uint16_t low, high, flags, key_size; /* a value's size; in a branch, with `flags`, a page's number */
} node_t;

typedef struct {
    uint32_t page_size;
    uint16_t flags, depth;
    size_t page_counts[3], entries, root;
} tree_t;

typedef struct {
    page_t header;
    uint32_t magic, version;
    size_t address, map_size;
    tree_t free_list, tables;
    size_t last_page, transaction;
} meta_t;

typedef struct {
    meta_t meta;
    const char *file;
    size_t file_size, page_size;
    bool *seen; /* for each page */
    size_t seen_count, last_freeing;
} check_t;

static size_t number_at(const char *bytes) {
    size_t number = 0;
    memcpy(&number, bytes, sizeof number);
    return number;
}

static bool mark(check_t *check, size_t number) {
    check->seen_count++;
    return number >= 2 && number <= check->meta.last_page && !check->seen[number] &&
           (check->seen[number] = true);
}

static const page_t *visit(check_t *check, size_t number, uint16_t flags) {
    size_t file_pages = check->file_size / check->page_size;
    if (number >= file_pages)
        return NULL;
    const page_t *page = (const page_t *)(check->file + number * check->page_size);
    size_t count = flags == OVERFLOW_PAGE ? page->count : 1;
    bool ok = page->number == number && page->flags == flags && count <= file_pages - number;
    for (size_t i = 0; ok && i < count; i++)
        ok = mark(check, number + i);
    return ok ? page : NULL;
}

/* The key is the transaction that freed the pages. The value is their count, and their numbers downwards. */
static bool check_free_pages(check_t *check, size_t transaction, const char *list, size_t size) {
    bool ok = transaction > check->last_freeing && transaction <= check->meta.transaction &&
              size >= sizeof size && number_at(list) < size / sizeof size;
    check->last_freeing = transaction;
    for (size_t i = 1, before = SIZE_MAX; ok && i <= number_at(list); i++) {
        size_t number = number_at(list + i * sizeof size);
        ok = number < before && mark(check, number);
        before = number;
    }
    return ok;
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds a tree, and only one tree holds others. */
static bool check_tree(check_t *check, const tree_t *tree);

static bool check_value(check_t *check, const tree_t *tree, const node_t *node, size_t size) {
    const char *key = (const char *)(node + 1);
    const char *value = key + node->key_size;
    if (tree == &check->meta.tables)
        return node->flags == TREE_NODE && size == sizeof *tree &&
               check_tree(check, memcpy(&(tree_t){0}, value, size));
    if (node->flags != 0) {
        const page_t *page =
            node->flags == OVERFLOW_NODE ? visit(check, number_at(value), OVERFLOW_PAGE) : NULL;
        if (!page || sizeof *page + size > page->count * check->page_size)
            return false;
        value = (const char *)(page + 1);
    }
    return tree != &check->meta.free_list ||
           (node->key_size == sizeof size && check_free_pages(check, number_at(key), value, size));
}

static bool check_page(check_t *check, const tree_t *tree, size_t number, unsigned depth, size_t *entries) {
    bool is_leaf = depth == tree->depth;
    const page_t *page = visit(check, number, is_leaf ? LEAF_PAGE : BRANCH_PAGE);
    if (!page || page->lower <= sizeof *page || page->lower % 2 || page->lower > page->upper ||
        page->upper > check->page_size)
        return false;
    size_t used = page->upper;
    for (const uint16_t *at = (const uint16_t *)(page + 1); (char *)at < (char *)page + page->lower; at++) {
        if (*at < page->upper || *at % 2 || *at + sizeof(node_t) > check->page_size)
            return false;
        const node_t *node = (const node_t *)((const char *)page + *at);
        size_t size = node->low | (size_t)node->high << 16;
        size_t bytes = sizeof *node + node->key_size +
                       (!is_leaf                       ? 0
                        : node->flags == OVERFLOW_NODE ? 8
                                                       : size);
        used += bytes + bytes % 2;
        *entries += is_leaf;
        if (*at + bytes > check->page_size ||
            !(is_leaf ? check_value(check, tree, node, size)
                      : check_page(check, tree, size | (size_t)node->flags << 32, depth + 1, entries)))
            return false;
    }
    return used == check->page_size;
}

static bool check_tree(check_t *check, const tree_t *tree) {
    size_t entries = 0;
    return tree->flags == (tree == &check->meta.free_list ? MDB_INTEGERKEY : 0) && tree->depth <= MAX_DEPTH &&
           (tree->root == SIZE_MAX ? tree->depth == 0 : check_page(check, tree, tree->root, 1, &entries)) &&
           entries == tree->entries;
}
/* NOLINTEND(misc-no-recursion) */

bool ff_pages_are_sound(int fd) {
    meta_t metas[2] = {0};
    check_t check = {.page_size = (size_t)getpagesize()};
    for (size_t i = 0; i < 2; i++)
        if (pread(fd, &metas[i], sizeof(meta_t), (off_t)(i * check.page_size)) != sizeof(meta_t))
            return false;
    size_t last = MAX(metas[0].transaction, metas[1].transaction);
    check.meta = metas[last % 2];
    check.file_size = (size_t)lseek(fd, 0, SEEK_END);
    check.file = mmap(NULL, check.file_size, PROT_READ, MAP_SHARED, fd, 0);
    size_t pages = check.meta.last_page + 1;
    check.seen = mmap(NULL, pages, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool ok = check.file != MAP_FAILED && check.seen != MAP_FAILED && check.meta.transaction == last &&
              check.meta.free_list.page_size == check.page_size &&
              check_tree(&check, &check.meta.free_list) && check_tree(&check, &check.meta.tables) &&
              check.seen_count + 2 == pages;
    munmap((void *)check.file, check.file_size);
    munmap(check.seen, pages);
    return ok;
}

/* A shorter value may share a page. */
static const page_t *overflow_page(MDB_val value) {
    return value.mv_size < (size_t)getpagesize() / 2 ? NULL : (const page_t *)value.mv_data - 1;
}

bool ff_pages_may_be_freed(MDB_val value) {
    const page_t *page = overflow_page(value);
    return !page || page->count == (sizeof *page + value.mv_size - 1) / (size_t)getpagesize() + 1;
}

size_t ff_pages_end(MDB_val value) {
    const page_t *page = overflow_page(value);
    return page ? (page->number + page->count) * (size_t)getpagesize() : 0;
}
