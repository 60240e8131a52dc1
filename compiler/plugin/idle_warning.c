/* Warns, when the plugin is loaded, if this process should give code for AMDGPU and will never run the
 * plugin's passes. LLVM does not call us then, so the command line is all that there is to go by. */
#include "compiler/plugin/command_line.h"
#include "compiler/plugin/settings.h"

#include <dlfcn.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((weak, visibility("default"))) void LLVMGetVersion(unsigned *major, unsigned *minor,
                                                                 unsigned *patch);

/* Another version has a warning of its own. */
static bool host_is_our_llvm(void) {
    unsigned major = 0;
    unsigned minor = 0;
    if (LLVMGetVersion)
        LLVMGetVersion(&major, &minor, NULL);
    return major == LLVM_VERSION_MAJOR && minor == LLVM_VERSION_MINOR;
}

static bool is_on(char **line, const char *on, const char *off) {
    return ff_find_argument(line, on) > ff_find_argument(line, off);
}

/* OpenCL is the exception to clang's default of -O0. */
static bool clang_optimises(char **line) {
    int level = ff_find_argument(line, "-O*");
    if (level)
        return strcmp(line[level], "-O0") != 0;
    return ff_find_argument(line, "@(cl|clcpp|*.cl|*.clcpp)") && !ff_find_argument(line, "-cl-opt-disable");
}

/* Each GPU has a compiler process of its own, and only that of the first speaks. */
static bool is_for_a_later_gpu(char **compiler, char **driver) {
    const char *gpu = ff_argument_after(compiler, "-target-cpu");
    if (!gpu || ff_find_argument(driver, "--no-offload-arch=*"))
        return false;
    for (; *driver; driver++) {
        if (ff_matches(*driver, "--offload-arch=gfx*")) {
            const char *first = strchr(*driver, '=') + 1;
            size_t length = strcspn(first, ":,");
            return length != strlen(gpu) || strncmp(first, gpu, length) != 0;
        }
    }
    return false;
}

static void ask_for_link_flag(char **driver, bool is_offloaded) {
    static const char within_library = 0;
    Dl_info self = {0};
    dladdr(&within_library, &self);
    for (char **argument = driver; *argument; argument++)
        if (ff_matches(*argument, "*-load=*") && strstr(*argument, basename(self.dli_fname)))
            return;
    char *path = realpath(self.dli_fname, NULL);
    ff_plugin_say("warning: the linker generates this code, so -fplugin does nothing; instead, give the "
                  "command that links it %s-mllvm=-load=%s",
                  is_offloaded ? "-Xoffload-linker " : "-Wl,", path ? path : self.dli_fname);
    free(path);
}

/* `clang -cc1`, which a driver has started for one of several steps. */
static void check_compiler(char **line) {
    const char *triple = ff_argument_after(line, "-triple");
    if (!ff_matches(triple, "@(amdgcn*|spirv64-amd-*)") || !ff_find_argument(line, "-emit-llvm-bc") ||
        !clang_optimises(line))
        return;
    bool is_spirv = ff_matches(triple, "spirv*");
    bool is_for_linker =
        !ff_find_argument(line, "-disable-llvm-passes") &&
        ff_find_argument(line, "@(-flto*|-fgpu-rdc|--offload-new-driver|-fopenmp-is-target-device)");
    char **parent = ff_command_line_of(getppid());
    char **driver = parent ? parent : line;
    bool wants_code = !ff_find_argument(driver, "-emit-llvm");
    if (wants_code && is_spirv)
        ff_plugin_say("warning: code for amdgcnspirv is generated when the program runs, so the plugin does "
                      "nothing; name a GPU with --offload-arch");
    else if (wants_code && is_for_linker && !is_for_a_later_gpu(line, driver))
        ask_for_link_flag(driver, ff_find_argument(line, "@(-fcuda-is-device|-fopenmp-is-target-device)"));
    ff_command_line_free(parent);
}

/* A driver with a single step does that in its own process. */
static void check_driver(char **line) {
    bool is_offloaded = ff_find_argument(line, "--@(cuda|offload)-device-only") &&
                        ff_find_argument(line, "--offload-arch=gfx*");
    bool is_for_linker = is_offloaded ? is_on(line, "-fgpu-rdc", "-fno-gpu-rdc") ||
                                            is_on(line, "-foffload-lto?(=*)", "-fno-offload-lto")
                                      : is_on(line, "-flto?(=*)", "-fno-lto") &&
                                            (ff_matches(ff_argument_after(line, "-target"), "amdgcn*") ||
                                             ff_find_argument(line, "--target=amdgcn*") ||
                                             ff_matches(ff_program_of(line), "amdgcn*"));
    if (is_for_linker && clang_optimises(line) &&
        !ff_find_argument(line, "-@(emit-llvm|S|E|M|MM|fsyntax-only)"))
        ask_for_link_flag(line, is_offloaded);
}

static void check_llc(char **line) {
    if (is_on(line, "-?(-)enable-new-pm?(=1|=[tT]*)", "-?(-)enable-new-pm=[0fF]*") &&
        !ff_find_argument(line, "-?(-)O?(=)0") && !ff_find_argument(line, "-?(-)m@(triple|arch)=!(amdgcn*)"))
        ff_plugin_say("warning: the plugin does nothing under -enable-new-pm; leave that flag out");
}

/* glibc gives a constructor the arguments of main(). */
__attribute__((constructor)) static void check(int count, char **arguments) {
    if (count < 2 || !host_is_our_llvm())
        return;
    char **line = ff_command_line_copy(arguments);
    if (ff_matches(line[1], "-cc1"))
        check_compiler(line);
    else if (ff_matches(ff_program_of(line), "llc*"))
        check_llc(line);
    else
        check_driver(line);
    ff_command_line_free(line);
}
