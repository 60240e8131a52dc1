/* framefold-cc: the launcher's outer process. It needs only libc, so a command that is plainly not ours costs
 * next to nothing. The rest it hands to `framefold cc`, and if that ends in any way but success, it runs the
 * command as it was given. So no fault of ours, of the store or of a broker breaks a build. */
#include "compiler/launcher/counters.h"
#include "worker/compile/folder.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "Usage: framefold-cc COMPILER ARGUMENT...\n\n"
    "Runs a HIP or OpenCL compile for AMDGPU, and caches and distributes it kernel by kernel.\n"
    "FRAMEFOLD_STORE or FRAMEFOLD_BROKER says where, and FRAMEFOLD_VERBOSE=1 what happens.\n"
    "FRAMEFOLD_TUNE=1 tries other options on each kernel that has scratch.\n";

static bool has_any(char **words, const char *pattern) {
    for (; *words; words++)
        if (fnmatch(pattern, *words, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

/* FF_COUNTER_SERVED if only the driver can tell. A response file may hold anything. */
static ff_counter_t judge(char **command) {
    if (has_any(command + 1,
                "@(-E|-S|-M|-MM|-|-###|-v|--version|--help|-fsyntax-only|-emit-llvm|?(-)-save-temps*)"))
        return FF_COUNTER_NO_OBJECT;
    if (has_any(command + 1, "--@(cuda|offload)-host-only") ||
        !(has_any(command, "*hipcc*") ||
          has_any(command + 1,
                  "@(@*|?(-x)@(hip|cl)|*.@(hip|cu|cl|clcpp)|*amdgcn*|--offload-arch*|--config*)")))
        return FF_COUNTER_NO_DEVICE_CODE;
    if (has_any(command + 1, "@(-fgpu-rdc|-foffload-lto*)") &&
        !has_any(command + 1, "-fno-@(gpu-rdc|offload-lto)"))
        return FF_COUNTER_LINKED_AS_IR;
    /* The driver writes the first of these itself, and the steps would not get our descriptors. */
    if (has_any(command + 1, "@(-MJ*|-gen-cdb-fragment-path|-fproc-stat-report*)") ||
        has_any(command + 1, "*@(/dev/std*|/dev/fd/*|/proc/self/fd/*)"))
        return FF_COUNTER_UNKNOWN_OPTION;
    return FF_COUNTER_SERVED;
}

static bool is_on(const char *variable) {
    const char *value = getenv(variable);
    return value && *value && strcmp(value, "0") != 0;
}

static void count(ff_counter_t reason) {
    if (reason != FF_COUNTER_SERVED && is_on("FRAMEFOLD_VERBOSE"))
        fprintf(stderr, "framefold-cc: passed through: %s\n", ff_counters[reason].words);
    ff_counter_add(reason, 1);
}

/* Returns only if it cannot, with the status that a shell would give. */
static int become(char *const *words, bool is_quiet) {
    execvp(words[0], words);
    int cause = errno;
    if (!is_quiet)
        fprintf(stderr, "framefold-cc: cannot run %s: %s\n", words[0], strerror(cause));
    return cause == ENOENT ? 127 : 126;
}

/* The child's wait status, or -1. A signal that would end us goes to the child first. It is then left
 * pending, and ends us when the caller unblocks it. */
static int run_child(char *const *words, bool is_quiet, const sigset_t *awaited, const sigset_t *earlier) {
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, earlier, NULL);
        _exit(become(words, is_quiet));
    }
    int status = -1;
    int ending = 0;
    while (child > 0 && waitpid(child, &status, WNOHANG) == 0) {
        int caught = sigwaitinfo(awaited, NULL);
        if (caught > 0 && caught != SIGCHLD && kill(child, caught) == 0)
            ending = caught;
    }
    if (ending)
        raise(ending);
    return status;
}

/* If there is a `folder`, the child's own children die with it. They become ours, so we see them all go
 * before we remove it. */
static int supervise(char *const *words, const char *folder) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t awaited;
    sigset_t earlier;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&awaited, endings[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &earlier);
    prctl(PR_SET_CHILD_SUBREAPER, folder != NULL);
    int status = run_child(words, folder != NULL, &awaited, &earlier);
    while (folder && wait(NULL) > 0)
        continue;
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    if (folder)
        ff_folder_remove(folder);
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    return status;
}

/* `framefold` lies beside us. If we cannot tell where that is, the PATH may. */
static char *inner_program(void) {
    static char path[PATH_MAX + sizeof "framefold"];
    char *name = readlink("/proc/self/exe", path, PATH_MAX) > 0 ? strrchr(path, '/') + 1 : path;
    memcpy(name, "framefold", sizeof "framefold");
    return path;
}

/* The inner process ends with 0, or with FF_REASON_STATUS plus its reason. */
static ff_counter_t try_by_unit(char *program, char **command, size_t length) {
    char folder[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/framefold-cc-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    char *start[] = {program, "cc", folder, "--"};
    char **words = calloc(sizeof start + (length + 1) * sizeof *words, 1);
    int status = -1;
    if (words && mkdtemp(folder)) {
        memcpy(mempcpy(words, start, sizeof start), command, length * sizeof *words);
        status = supervise(words, folder);
    }
    free(words);
    int reason = WIFEXITED(status) ? WEXITSTATUS(status) - FF_REASON_STATUS : 0;
    if (status == 0)
        return FF_COUNTER_SERVED;
    return reason >= FF_COUNTER_NO_DEVICE_CODE && reason < FF_COUNTER_COUNT ? (ff_counter_t)reason
                                                                            : FF_COUNTER_FAULT;
}

/* The file whose kernels FRAMEFOLD_LABEL is to get, or NULL. */
static char *output_to_record(char **command, ff_counter_t outcome) {
    static char implied[PATH_MAX];
    const char *label = getenv("FRAMEFOLD_LABEL");
    if (!label || !*label || (outcome >= FF_COUNTER_NO_DEVICE_CODE && outcome <= FF_COUNTER_LINKED_AS_IR))
        return NULL;
    char *output = NULL;
    for (char **word = command + 1; *word; word++) {
        if (strcmp(*word, "-o") == 0 || strcmp(*word, "--output") == 0)
            output = word[1];
        else if (fnmatch("--output=*", *word, 0) == 0)
            output = *word + strlen("--output=");
        else if (fnmatch("-o!(bj*|ffload*)", *word, FNM_EXTMATCH) == 0)
            output = *word + strlen("-o");
        else if (!output && fnmatch("*.@(hip|cu|cl|clcpp|cpp|cc|c)", *word, FNM_EXTMATCH) == 0)
            snprintf(implied, sizeof implied, "%.*s.o", (int)(strrchr(*word, '.') - basename(*word)),
                     basename(*word));
    }
    if (output)
        return output;
    return has_any(command, "-c") ? implied : "a.out";
}

int main(int argc, char **argv) {
    if (argc < 2 || argv[1][0] == '-') {
        bool wants_help = argc == 2 && strcmp(argv[1], "--help") == 0;
        fputs(usage, wants_help ? stdout : stderr);
        return wants_help ? 0 : 2;
    }
    char **command = argv + 1;
    char *program = inner_program();
    ff_counter_t outcome = judge(command);
    if (outcome == FF_COUNTER_SERVED)
        outcome = try_by_unit(program, command, argc - 1);
    count(outcome);
    char *recorded = output_to_record(command, outcome);
    bool misses_tuning =
        outcome >= FF_COUNTER_LINKED_AS_IR && outcome != FF_COUNTER_UNKNOWN_DRIVER && is_on("FRAMEFOLD_TUNE");
    if (outcome != FF_COUNTER_SERVED && !recorded && !misses_tuning)
        return become(command, false);
    int status = outcome == FF_COUNTER_SERVED ? 0 : supervise(command, NULL);
    if (status == 0 && misses_tuning)
        fprintf(stderr, "framefold-cc: warning: nothing is tuned: %s\n", ff_counters[outcome].words);
    if (status == 0 && recorded)
        supervise((char *[]){program, "cc", "--", recorded, NULL}, NULL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
