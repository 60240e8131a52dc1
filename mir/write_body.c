/* Patches a body line by line. A line is inserted or removed together with the line end before it, so that it
 * makes no difference whether the file's last line has one. */
#include "mir/writer.h"

#include <inttypes.h>

typedef struct {
    ff_mir_writer_t *writer;
    const bool *is_unchanged; /* for each instruction: equal to its origin */
    const ff_block_t *before;
    const ff_block_t *after;
    const ff_block_source_t *source;
} block_writer_t;

static void remove_line(ff_mir_writer_t *writer, ff_span_t text) {
    ff_patch(writer, ff_previous_line_end(writer->text, text.begin), ff_line_end(writer->text, text.end));
}

/* Starts a line of the block, indented as its instructions are. */
static void start_line(const block_writer_t *block, GString *out) {
    const ff_mir_writer_t *writer = block->writer;
    ff_range_t instructions = block->before->instructions;
    const char *model = instructions.count ? writer->source->instructions[instructions.first].text.begin
                                           : block->source->label;
    ff_start_line(writer, ff_line_indentation(writer->text, model), out);
    g_string_append(out, instructions.count ? "" : "  ");
}

static bool live_ins_equal(const block_writer_t *block) {
    if (block->before->live_ins.count != block->after->live_ins.count)
        return false;
    for (uint32_t i = 0; i < block->after->live_ins.count; i++) {
        const ff_live_in_t *before = &block->writer->before->live_ins[block->before->live_ins.first + i];
        const ff_live_in_t *after = &block->writer->after->live_ins[block->after->live_ins.first + i];
        if (before->reg != after->reg || before->lane_mask != after->lane_mask)
            return false;
    }
    return true;
}

static void write_live_ins(const block_writer_t *block) {
    ff_mir_writer_t *writer = block->writer;
    ff_range_t lines = block->source->live_in_lines;
    ff_range_t live_ins = block->after->live_ins;
    for (uint32_t i = live_ins.count ? 1 : 0; i < lines.count; i++)
        remove_line(writer, writer->source->live_in_lines[lines.first + i]);
    if (!live_ins.count)
        return;
    ff_span_t old = lines.count ? writer->source->live_in_lines[lines.first]
                                : (ff_span_t){block->source->head_end, block->source->head_end};
    GString *out = ff_patch(writer, old.begin, old.end);
    if (!lines.count)
        start_line(block, out);
    const char *separator = "liveins: ";
    FF_EACH_IN (live_in, writer->after->live_ins, live_ins) {
        g_string_append(out, separator);
        ff_print_physreg(writer, live_in->reg, out);
        if (live_in->lane_mask != UINT64_MAX)
            g_string_append_printf(out, ":0x%016" PRIX64, live_in->lane_mask);
        separator = ", ";
    }
}

static bool is_bundled(const ff_function_t *function, const ff_block_t *block, uint32_t position) {
    return position > 0 && position < block->instructions.count &&
           function->instructions[block->instructions.first + position].flags & FF_INSTRUCTION_BUNDLED;
}

/* Whether the block has or gets bundles, and an instruction comes, goes, or enters or leaves one. */
static bool moves_braces(const block_writer_t *block) {
    const ff_mir_writer_t *writer = block->writer;
    bool has_braces = block->source->has_braces;
    bool moves = block->before->instructions.count != block->after->instructions.count;
    for (uint32_t i = 0; i < block->after->instructions.count; i++) {
        bool bundled = is_bundled(writer->after, block->after, i);
        has_braces |= bundled;
        moves = moves || bundled != is_bundled(writer->before, block->before, i) ||
                writer->after->instructions[block->after->instructions.first + i].origin !=
                    block->before->instructions.first + i;
    }
    return has_braces && moves;
}

static void reprint_instructions(const block_writer_t *block) {
    ff_mir_writer_t *writer = block->writer;
    ff_range_t old = block->before->instructions;
    const char *begin = block->source->head_end;
    const char *end = begin;
    if (old.count) {
        begin = ff_previous_line_end(writer->text, writer->source->instructions[old.first].text.begin);
        end = ff_line_end(writer->text, block->source->end);
    }
    GString *out = ff_patch(writer, begin, end);
    uint32_t next = old.first;
    for (uint32_t i = 0; i < block->after->instructions.count; i++) {
        const ff_instruction_t *instruction =
            &writer->after->instructions[block->after->instructions.first + i];
        bool is_inside = is_bundled(writer->after, block->after, i);
        bool continues = is_bundled(writer->after, block->after, i + 1);
        bool replaces_origin = instruction->origin >= next && instruction->origin < ff_range_end(old);
        next = replaces_origin ? instruction->origin + 1 : next;
        start_line(block, out);
        g_string_append(out, is_inside ? "  " : "");
        ff_print_instruction(writer, instruction, replaces_origin, out);
        g_string_append(out, !is_inside && continues ? " {" : "");
        if (is_inside && !continues) {
            start_line(block, out);
            g_string_append_c(out, '}');
        }
    }
}

/* The line end before the old instruction `next`, which may be the block's end. */
static const char *insertion_point(const block_writer_t *block, uint32_t next) {
    const ff_mir_writer_t *writer = block->writer;
    if (next < ff_range_end(block->before->instructions))
        return ff_previous_line_end(writer->text, writer->source->instructions[next].text.begin);
    return block->source->end ? ff_line_end(writer->text, block->source->end) : block->source->head_end;
}

static void patch_instructions(const block_writer_t *block) {
    ff_mir_writer_t *writer = block->writer;
    const ff_instruction_source_t *old = writer->source->instructions;
    uint32_t next = block->before->instructions.first;
    uint32_t end = ff_range_end(block->before->instructions);
    for (uint32_t i = block->after->instructions.first; i < ff_range_end(block->after->instructions); i++) {
        const ff_instruction_t *instruction = &writer->after->instructions[i];
        if (instruction->origin < next || instruction->origin >= end) {
            const char *at = insertion_point(block, next);
            GString *out = ff_patch(writer, at, at);
            start_line(block, out);
            ff_print_instruction(writer, instruction, false, out);
            continue;
        }
        for (; next < instruction->origin; next++)
            remove_line(writer, old[next].text);
        if (!block->is_unchanged[i] || ff_needs_respelling(writer, instruction))
            ff_print_instruction(writer, instruction, true,
                                 ff_patch(writer, old[next].text.begin, old[next].text.end));
        next++;
    }
    for (; next < end; next++)
        remove_line(writer, old[next].text);
}

static void write_hosted_variables(const block_writer_t *entry) {
    const char *at = insertion_point(entry, entry->before->instructions.first);
    g_autoptr(GString) line = g_string_new(NULL);
    for (uint32_t object = 0; object < FF_COUNT(entry->writer->before->objects); object++) {
        if (!ff_print_hosted_variable(entry->writer, object, g_string_truncate(line, 0)))
            continue;
        GString *out = ff_patch(entry->writer, at, at);
        start_line(entry, out);
        ff_print_object(entry->writer, entry->writer->after->objects[object].host - 1,
                        g_string_append(out, "DBG_VALUE "));
        g_string_append(out, line->str);
    }
}

/* Fills in `is_unchanged`, and marks the registers whose class only a changed instruction stated. */
static void compare_instructions(ff_mir_writer_t *writer, bool *is_unchanged) {
    g_autofree bool *survives = g_new0(bool, FF_COUNT(writer->before->instructions) + 1);
    for (uint32_t i = 0; i < FF_COUNT(writer->after->instructions); i++) {
        const ff_instruction_t *instruction = &writer->after->instructions[i];
        uint32_t origin = instruction->origin;
        is_unchanged[i] =
            origin != FF_NONE && ff_instructions_equal(writer->before, &writer->before->instructions[origin],
                                                       writer->after, instruction);
        if (is_unchanged[i])
            survives[origin] = true;
    }
    for (uint32_t i = 0; i < FF_COUNT(writer->source->vregs); i++)
        writer->vregs[i].needs_class =
            !writer->vregs[i].has_entry && !survives[writer->source->vregs[i].declared_at];
}

void ff_write_body(ff_mir_writer_t *writer) {
    g_autofree bool *is_unchanged = g_new0(bool, FF_COUNT(writer->after->instructions) + 1);
    compare_instructions(writer, is_unchanged);
    for (uint32_t i = 0; i < FF_COUNT(writer->before->blocks); i++) {
        block_writer_t block = {writer, is_unchanged, &writer->before->blocks[i], &writer->after->blocks[i],
                                &writer->source->blocks[i]};
        if (!live_ins_equal(&block))
            write_live_ins(&block);
        if (i == 0)
            write_hosted_variables(&block);
        if (moves_braces(&block))
            reprint_instructions(&block);
        else
            patch_instructions(&block);
    }
}
