/* The body: blocks, their edges and live-ins, and bundles. */
#include "mir/reader.h"
#include "proto/limits.h"

typedef struct {
    const char *at;
    uint32_t index; /* of the successor or operand that still holds a block's number */
    bool is_successor;
} block_reference_t;

typedef struct {
    ff_reader_t *reader;
    ff_function_t *function;
    ff_source_t *source;
    uint32_t line;
    ff_syntax_t syntax;
    GHashTable *block_indices; /* number -> index + 1 */
    block_reference_t *references;
    bool *states_successors; /* for each block */
    const char *open_brace;
} body_t;

static void body_clear(body_t *body) {
    ff_syntax_clear(&body->syntax);
    g_hash_table_unref(body->block_indices);
    arrfree(body->references);
    arrfree(body->states_successors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(body_t, body_clear)

static bool expected(body_t *body, ff_cursor_t *cursor, const char *what) {
    cursor->expected = what;
    return ff_reader_fail_syntax(body->reader, cursor);
}

static uint32_t find_block(const body_t *body, uint32_t number) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(body->block_indices, GUINT_TO_POINTER(number))) - 1;
}

static bool check_bundle_closed(body_t *body) {
    return !body->open_brace || FF_READER_FAIL(body->reader, body->open_brace, "the bundle has no `}`");
}

static bool read_label(body_t *body, ff_cursor_t *cursor) {
    ff_function_t *function = body->function;
    const char *at = cursor->at;
    ff_block_t block = {
        .instructions.first = FF_COUNT(function->instructions),
        .successors.first = FF_COUNT(function->successors),
        .live_ins.first = FF_COUNT(function->live_ins),
    };
    ff_span_t name_and_attributes;
    if (!check_bundle_closed(body))
        return false;
    if (!ff_cursor_take_index(cursor, &block.number) ||
        (ff_cursor_peek(cursor) != ':' && cursor->at < cursor->end &&
         !ff_cursor_take_until(cursor, ":", &name_and_attributes)))
        return ff_reader_fail_syntax(body->reader, cursor);
    if (!ff_cursor_take(cursor, ':') || ff_cursor_peek(cursor))
        return expected(body, cursor, "a label alone on its line, ending in `:`");
    if (find_block(body, block.number) != FF_NONE)
        return FF_READER_FAIL(body->reader, at, "bb.%u is defined twice", block.number);
    if (FF_COUNT(function->blocks) == FF_MAX_BLOCKS)
        return FF_READER_FAIL(body->reader, at, "more than %d blocks", FF_MAX_BLOCKS);
    ff_block_source_t source = {
        .label = at,
        .head_end = ff_line_end(body->source->document.text, at),
        .live_in_lines.first = FF_COUNT(body->source->live_in_lines),
    };
    arrput(function->blocks, block);
    arrput(body->source->blocks, source);
    arrput(body->states_successors, false);
    g_hash_table_insert(body->block_indices, GUINT_TO_POINTER(block.number),
                        GUINT_TO_POINTER(FF_COUNT(function->blocks)));
    return true;
}

static bool read_successor(body_t *body, ff_cursor_t *cursor) {
    ff_function_t *function = body->function;
    uint32_t number = 0;
    ff_span_t probability;
    if (!ff_cursor_take_prefix(cursor, "%bb.") || !ff_cursor_take_numbered(cursor, &number))
        return expected(body, cursor, "a block");
    if (ff_cursor_take(cursor, '(') &&
        !(ff_cursor_take_until(cursor, ")", &probability) && ff_cursor_take(cursor, ')')))
        return expected(body, cursor, "a probability and `)`");
    arrput(body->references, ((block_reference_t){cursor->at, FF_COUNT(function->successors), true}));
    arrput(function->successors, number);
    arrlast(function->blocks).successors.count++;
    return true;
}

static bool read_live_in(body_t *body, ff_cursor_t *cursor) {
    ff_live_in_t live_in = {.lane_mask = UINT64_MAX};
    if (!ff_cursor_take_prefix(cursor, "$"))
        return expected(body, cursor, "a physical register");
    ff_span_t name = ff_cursor_take_word(cursor);
    if (!ff_reader_physreg(body->reader, name.begin, name, &live_in.reg))
        return false;
    if (ff_cursor_take(cursor, ':') &&
        !(ff_cursor_peek(cursor) && ff_cursor_take_number(cursor, &live_in.lane_mask)))
        return expected(body, cursor, "a lane mask");
    arrput(body->function->live_ins, live_in);
    arrlast(body->function->blocks).live_ins.count++;
    return true;
}

/* What follows `successors` or `liveins`. */
static bool read_list(body_t *body, ff_cursor_t *cursor, bool (*read_item)(body_t *, ff_cursor_t *)) {
    if (arrlast(body->function->blocks).instructions.count)
        return FF_READER_FAIL(body->reader, cursor->at,
                              "successors and live-ins must come before the instructions");
    if (!ff_cursor_take(cursor, ':'))
        return expected(body, cursor, "`:`");
    arrlast(body->source->blocks).head_end = ff_line_end(body->source->document.text, cursor->at);
    if (!ff_cursor_peek(cursor))
        return true;
    do {
        ff_cursor_peek(cursor);
        if (!read_item(body, cursor))
            return false;
    } while (ff_cursor_take(cursor, ','));
    return !ff_cursor_peek(cursor) || expected(body, cursor, "`,` or the end of the line");
}

static bool read_instruction(body_t *body, ff_cursor_t *cursor) {
    ff_function_t *function = body->function;
    const ff_syntax_t *syntax = &body->syntax;
    uint32_t first_operand = FF_COUNT(function->operands);
    if (!ff_scan_instruction(cursor, &body->syntax))
        return ff_reader_fail_syntax(body->reader, cursor);
    if (!ff_read_instruction(body->reader, syntax, body->open_brace ? FF_INSTRUCTION_BUNDLED : 0))
        return false;
    for (uint32_t i = first_operand; i < FF_COUNT(function->operands); i++)
        if (function->operands[i].kind == FF_OPERAND_BLOCK)
            arrput(body->references, ((block_reference_t){syntax->text.begin, i, false}));
    arrlast(function->blocks).instructions.count++;
    arrput(body->source->instructions, ((ff_instruction_source_t){syntax->text, body->line}));
    ff_block_source_t *block = &arrlast(body->source->blocks);
    block->end = syntax->text.end;
    if (ff_cursor_here(cursor) != '{')
        return true;
    if (body->open_brace)
        return FF_READER_FAIL(body->reader, cursor->at, "bundles do not nest");
    body->open_brace = cursor->at++;
    block->has_braces = true;
    return true;
}

static bool read_instructions(body_t *body, ff_cursor_t *cursor) {
    while (ff_cursor_peek(cursor)) {
        if (body->open_brace && ff_cursor_take_prefix(cursor, "}")) {
            body->open_brace = NULL;
            arrlast(body->source->blocks).end = cursor->at;
        } else if (!read_instruction(body, cursor)) {
            return false;
        }
    }
    return true;
}

static bool read_line(body_t *body, ff_span_t line) {
    ff_cursor_t cursor = {line.begin, line.end, NULL};
    char first = ff_cursor_peek(&cursor);
    const char *begin = cursor.at;
    if (!first || first == '#')
        return true;
    if (ff_cursor_take_prefix(&cursor, "bb."))
        return read_label(body, &cursor);
    if (!body->states_successors)
        return expected(body, &cursor, "a label such as `bb.0:`");
    if (ff_cursor_take_keyword(&cursor, "successors")) {
        arrlast(body->states_successors) = true;
        return read_list(body, &cursor, read_successor);
    }
    if (!ff_cursor_take_keyword(&cursor, "liveins"))
        return read_instructions(body, &cursor);
    if (!read_list(body, &cursor, read_live_in))
        return false;
    arrput(body->source->live_in_lines, ff_span_trim_end((ff_span_t){begin, cursor.at}));
    arrlast(body->source->blocks).live_in_lines.count++;
    return true;
}

static bool resolve_blocks(body_t *body) {
    ff_function_t *function = body->function;
    FF_EACH (reference, body->references) {
        uint32_t number = reference->is_successor ? function->successors[reference->index]
                                                  : (uint32_t)function->operands[reference->index].value;
        uint32_t index = find_block(body, number);
        if (index == FF_NONE)
            return FF_READER_FAIL(body->reader, reference->at, "%%bb.%u is not defined", number);
        if (reference->is_successor)
            function->successors[reference->index] = index;
        else
            function->operands[reference->index].value = index;
    }
    return true;
}

/* Whether the block's last instruction or bundle, debug instructions aside, is what LLVM calls a barrier. */
static bool ends_in_barrier(const ff_function_t *function, const ff_block_t *block) {
    static const char *const barriers[] = {"S_BRANCH",
                                           "S_ENDPGM",
                                           "S_SETPC_B64",
                                           "S_ADD_PC_I64",
                                           "SI_RETURN",
                                           "SI_TCRETURN",
                                           "SI_CS_CHAIN_TC",
                                           "SI_WHOLE_WAVE_FUNC_RETURN",
                                           "G_BRINDIRECT",
                                           "G_BRJT",
                                           NULL};
    for (uint32_t i = block->instructions.count; i-- > 0;) {
        const ff_instruction_t *instruction = &function->instructions[block->instructions.first + i];
        ff_span_t opcode = ff_span_of(function->names[instruction->opcode]);
        if (ff_span_starts_any(opcode, barriers) || ff_span_is(opcode, "G_BR"))
            return true;
        if (!ff_span_starts(opcode, "DBG_") && !(instruction->flags & FF_INSTRUCTION_BUNDLED))
            break;
    }
    return false;
}

/* last_predecessor holds, for each block, one more than the last block that was given an edge to it. */
static void add_successor(ff_function_t *function, uint32_t from, uint32_t to, uint32_t *last_predecessor) {
    if (last_predecessor[to] == from + 1)
        return;
    last_predecessor[to] = from + 1;
    arrput(function->successors, to);
    function->blocks[from].successors.count++;
}

/* As llc does: the blocks that instructions other than PHIs name, then the next one unless a barrier is last.
 */
static void infer_successors(ff_function_t *function, uint32_t index, uint32_t *last_predecessor) {
    ff_block_t *block = &function->blocks[index];
    block->successors.first = FF_COUNT(function->successors);
    FF_EACH_IN (instruction, function->instructions, block->instructions) {
        ff_span_t opcode = ff_span_of(function->names[instruction->opcode]);
        if (ff_span_is(opcode, "PHI") || ff_span_is(opcode, "G_PHI"))
            continue;
        FF_EACH_IN (operand, function->operands, instruction->operands) {
            if (operand->kind == FF_OPERAND_BLOCK)
                add_successor(function, index, (uint32_t)operand->value, last_predecessor);
        }
    }
    if (index + 1 < FF_COUNT(function->blocks) && !ends_in_barrier(function, block))
        add_successor(function, index, index + 1, last_predecessor);
}

/* People leave out the last `...`, so its absence alone proves nothing. What they write may end anywhere. */
static bool check_not_cut(body_t *body) {
    const ff_document_t *document = &body->source->document;
    bool is_from_llc = body->reader->is_from_llc || body->function->properties.llvm_version;
    if (!document->may_be_cut || !is_from_llc || document->body.end < ff_span_trim_end(document->text).end)
        return true;
    if (document->body.end == document->text.end)
        return FF_READER_FAIL(body->reader, document->text.end, "the body stops in the middle of a line");
    return ends_in_barrier(body->function, &arrlast(body->function->blocks)) ||
           FF_READER_FAIL(body->reader, document->text.end, "the body stops in the middle of a block");
}

static bool finish_vregs(ff_reader_t *reader) {
    ff_source_t *source = reader->source;
    uint32_t first_unlisted = FF_COUNT(source->vregs) - FF_COUNT(reader->unlisted_at);
    for (uint32_t i = first_unlisted; i < FF_COUNT(source->vregs); i++) {
        const ff_vreg_source_t *vreg = &source->vregs[i];
        const char *at = reader->unlisted_at[i - first_unlisted];
        if (reader->function->vregs[i].class_name != FF_NONE)
            continue;
        return vreg->name.begin
                   ? FF_READER_FAIL(reader, at, "%%%s has no register class", ff_span_show(vreg->name).text)
                   : FF_READER_FAIL(reader, at, "%%%u has no register class", vreg->number);
    }
    FF_EACH (number, reader->header_numbers) {
        uint32_t index = ff_reader_find_vreg(reader, (ff_span_t){0}, *number);
        if (index != FF_NONE)
            arrput(source->header_vregs, index);
    }
    return true;
}

/* Enough for most of llc's output, so that the arrays are not copied as they grow. */
static void reserve_room(body_t *body, size_t text_size) {
    enum {
        BYTES_PER_INSTRUCTION = 64,
        BYTES_PER_OPERAND = 12
    };
    arrsetcap(body->function->instructions, text_size / BYTES_PER_INSTRUCTION);
    arrsetcap(body->source->instructions, text_size / BYTES_PER_INSTRUCTION);
    arrsetcap(body->function->operands, text_size / BYTES_PER_OPERAND);
}

bool ff_read_body(ff_reader_t *reader) {
    const ff_document_t *document = &reader->source->document;
    ff_function_t *function = reader->function;
    g_auto(body_t) body = {
        .reader = reader,
        .function = function,
        .source = reader->source,
        .line = document->body_line,
        .block_indices = g_hash_table_new(NULL, NULL),
    };
    reserve_room(&body, ff_span_length(document->body));
    ff_span_t rest = document->body;
    ff_span_take_line(&rest);
    while (!ff_span_is_empty(rest)) {
        body.line++;
        if (!read_line(&body, ff_span_take_line(&rest)))
            return false;
    }
    if (!function->blocks)
        return FF_READER_FAIL(reader, document->body.begin, "the body has no block");
    if (!check_not_cut(&body) || !check_bundle_closed(&body) || !resolve_blocks(&body))
        return false;
    g_autofree uint32_t *last_predecessor = g_new0(uint32_t, FF_COUNT(function->blocks));
    for (uint32_t i = 0; i < FF_COUNT(body.states_successors); i++)
        if (!body.states_successors[i])
            infer_successors(function, i, last_predecessor);
    return finish_vregs(reader);
}
