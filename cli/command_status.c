#include "broker/services.h"
#include "cli/options.h"
#include "cli/place.h"
#include "cli/summary.h"
#include "proto/arena.h"
#include "proto/wire.pb-c.h"
#include "report/text/json.h"

#include <inttypes.h>

typedef struct {
    const Framefold__Status *figures;
    uint64_t misses[FF_MISS_COUNT];
    uint64_t missed;
    double hit_rate; /* of the requests that the store was asked about */
} status_t;

static status_t status_from(const Framefold__Status *figures) {
    status_t status = {.figures = figures};
    for (size_t i = 0; i < figures->n_misses; i++) {
        status.misses[i < FF_MISS_COUNT ? i : FF_MISS_NONE] += figures->misses[i];
        status.missed += figures->misses[i];
    }
    if (figures->hits > 0)
        status.hit_rate = (double)figures->hits / (double)(figures->hits + status.missed);
    return status;
}

static void print_text(const status_t *status) {
    const Framefold__Status *figures = status->figures;
    printf("Up for %" PRIu64 " s\n", figures->uptime_seconds);
    printf("Workers: %" PRIu64 "\nClients: %" PRIu64 ", this one included\n", figures->workers,
           figures->clients);
    printf("Jobs: %" PRIu64 " queued, %" PRIu64 " running, %" PRIu64 " computed, lately %.1f a second\n",
           figures->queued, figures->running, figures->computed, figures->jobs_per_second);
    printf("Hits: %" PRIu64 " of %" PRIu64 " (%.1f%%)\n", figures->hits, figures->hits + status->missed,
           100 * status->hit_rate);
    ff_misses_print(status->misses, stdout);
    printf("Failures: %" PRIu64 " jobs failed, %" PRIu64 " requeued, %" PRIu64 " given up; ", figures->failed,
           figures->requeued, figures->abandoned);
    printf("%" PRIu64 " workers lost, %" PRIu64 " peers refused\n", figures->workers_lost,
           figures->peers_refused);
}

static void print_json(const status_t *status) {
    const ProtobufCMessageDescriptor *type = status->figures->base.descriptor;
    json_auto_t *object = ff_json_object();
    for (const ProtobufCFieldDescriptor *field = type->fields; field < type->fields + type->n_fields;
         field++) {
        if (field->type == PROTOBUF_C_TYPE_UINT64 && field->label != PROTOBUF_C_LABEL_REPEATED)
            json_object_set_new(object, field->name,
                                json_integer(G_STRUCT_MEMBER(json_int_t, status->figures, field->offset)));
    }
    json_t *misses = json_object();
    for (ff_miss_t miss = FF_MISS_NONE + 1; miss < FF_MISS_COUNT; miss++)
        ff_json_set_number(misses, ff_miss_name(miss), status->misses[miss]);
    json_object_set_new(object, "misses", misses);
    json_object_set_new(object, "hit_rate", json_real(status->hit_rate));
    json_object_set_new(object, "jobs_per_second", json_real(status->figures->jobs_per_second));
    ff_json_print_line(object);
}

static bool show(const ff_place_flags_t *place, bool json, GError **error) {
    ff_session_options_t options = {.without_fallback = true};
    if (!ff_place_resolve(place, &options, error))
        return false;
    if (!options.broker)
        return FF_FAIL(error, FF_ERROR_USAGE,
                       "status needs --broker ENDPOINT; for a store, see 'framefold cache info'");
    g_autoptr(ff_session_t) session = ff_session_new(&options, error);
    g_autoptr(GBytes) reply = session ? ff_session_call(session, FF_SERVICE_STATUS, NULL, error) : NULL;
    if (!reply)
        return false;
    g_auto(ff_arena_t) arena = {0};
    const Framefold__Status *figures = ff_message_unpack(&arena, &framefold__status__descriptor, reply);
    if (!figures)
        return FF_FAIL(error, FF_ERROR_UNAVAILABLE, "the broker at %s sent a malformed status",
                       options.broker);
    status_t status = status_from(figures);
    (json ? print_json : print_text)(&status);
    return true;
}

static ff_exit_t run(char **arguments, GError **error) {
    ff_place_flags_t place = {0};
    gboolean json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object", NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *tables[] = {entries, ff_place_options_without_store(&place), NULL};
    if (!ff_options_parse(&ff_command_status, arguments, tables, NULL, error))
        return FF_EXIT_TROUBLE;
    return show(&place, json, error) ? FF_EXIT_OK : FF_EXIT_TROUBLE;
}

const ff_command_t ff_command_status = {
    .name = "status",
    .arguments = "--broker ENDPOINT",
    .purpose = "Show a broker's workers, queue, throughput, hit rate and failures",
    .examples = "  framefold status --broker tcp://127.0.0.1:5555\n"
                "  framefold status --broker tcp://127.0.0.1:5555 --json | jq .queued",
    .run = run,
};
