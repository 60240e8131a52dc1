#include "worker/analysis/job.h"

void ff_describe_new_names(ff_job_t *job) {
    for (uint32_t name = FF_COUNT(job->opcodes); name < FF_COUNT(job->function->names); name++)
        arrput(job->opcodes, ff_opcode_describe(job->function->names[name]));
}
