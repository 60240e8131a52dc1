#include "broker/authorizer.h"

#include <inttypes.h>

enum {
    /* Anybody can cause these lines, so their number is bounded. */
    LINES_PER_PERIOD = 30,
    BEATS_PER_PERIOD = 60,
    HANDSHAKES_PER_STEP = 256, /* so that a flood does not keep the broker from its peers */
};

struct ff_authorizer {
    GHashTable *admissions; /* by the text of the public key; NULL if anybody may connect */
    ff_log_fn log;
    uint64_t refusals; /* in this period */
    uint32_t beats;
};

static void destroy_admission(void *data) {
    ff_admission_t *admission = data;
    g_free((char *)admission->name);
    g_free(admission);
}

static ff_admission_t *admission_for(ff_authorizer_t *authorizer, const ff_curve_key_t *key,
                                     const char *label) {
    g_autofree char *text = ff_curve_key_text(key);
    ff_admission_t *admission = g_hash_table_lookup(authorizer->admissions, text);
    if (!admission) {
        admission = g_new0(ff_admission_t, 1);
        admission->name = *label ? g_strdup_printf("%s (%s)", text, label) : g_strdup(text);
        g_hash_table_insert(authorizer->admissions, g_steal_pointer(&text), admission);
    }
    return admission;
}

static void list_client(const ff_curve_key_t *key, const char *label, void *authorizer) {
    admission_for(authorizer, key, label)->as_client = true;
}

static void list_worker(const ff_curve_key_t *key, const char *label, void *authorizer) {
    admission_for(authorizer, key, label)->as_worker = true;
}

ff_authorizer_t *ff_authorizer_new(const char *clients, const char *workers, ff_log_fn log, GError **error) {
    ff_authorizer_t *authorizer = g_new0(ff_authorizer_t, 1);
    authorizer->log = log;
    if (!clients && !workers)
        return authorizer;
    authorizer->admissions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_admission);
    if (ff_key_list_read(clients, list_client, authorizer, error) &&
        ff_key_list_read(workers, list_worker, authorizer, error))
        return authorizer;
    ff_authorizer_destroy(authorizer);
    return NULL;
}

const ff_admission_t *ff_authorizer_admission(const ff_authorizer_t *authorizer, const char *key) {
    if (!authorizer->admissions)
        return &ff_admission_open;
    return key ? g_hash_table_lookup(authorizer->admissions, key) : NULL;
}

/* Counts a refusal, and gives the log for it: NULL past the period's share. */
static ff_log_fn count_refusal(ff_authorizer_t *authorizer) {
    return ++authorizer->refusals <= LINES_PER_PERIOD ? authorizer->log : NULL;
}

static void end_period(ff_authorizer_t *authorizer) {
    if (authorizer->refusals > LINES_PER_PERIOD)
        ff_log(authorizer->log, "refused %" PRIu64 " more connections",
               authorizer->refusals - LINES_PER_PERIOD);
    authorizer->refusals = 0;
    authorizer->beats = 0;
}

static bool authorize(void *context, const char *key, const char *address) {
    ff_authorizer_t *authorizer = context;
    if (ff_authorizer_admission(authorizer, key))
        return true;
    ff_log(count_refusal(authorizer), "refused a peer at %s that has the key %s, which is not listed",
           address, key);
    return false;
}

/* NULL for what needs no line. Of two sides that disagree on CURVE, one may hang up before the other has seen
 * why. */
static const char *describe(const ff_authorizer_t *authorizer, ff_handshake_t handshake) {
    switch (handshake) {
    case FF_HANDSHAKE_MISMATCH:
        return authorizer->admissions ? "has no key" : "has a key, though this broker has none";
    case FF_HANDSHAKE_CUT_OFF:
        return authorizer->admissions
                   ? "broke off the handshake; perhaps it has no key"
                   : "broke off the handshake; perhaps it has a key, though this broker has none";
    case FF_HANDSHAKE_UNREADABLE:
        return "has the wrong public key for this broker";
    case FF_HANDSHAKE_OUT_OF_TURN:
    case FF_HANDSHAKE_GARBLED:
        return "sent a malformed handshake";
    default:
        return NULL;
    }
}

void ff_authorizer_hear_handshakes(ff_authorizer_t *authorizer, ff_socket_t *socket) {
    for (int i = 0; i < HANDSHAKES_PER_STEP; i++) {
        bool answered = ff_socket_authorize_key(socket, authorize, authorizer);
        ff_handshake_t handshake = ff_socket_next_handshake(socket);
        const char *failure = describe(authorizer, handshake);
        if (failure)
            ff_log(count_refusal(authorizer), "refused a peer that %s", failure);
        if (!answered && handshake == FF_HANDSHAKE_NONE)
            return;
    }
}

void ff_authorizer_beat(ff_authorizer_t *authorizer) {
    if (++authorizer->beats == BEATS_PER_PERIOD)
        end_period(authorizer);
}

void ff_authorizer_destroy(ff_authorizer_t *authorizer) {
    if (!authorizer)
        return;
    end_period(authorizer);
    if (authorizer->admissions)
        g_hash_table_unref(authorizer->admissions);
    g_free(authorizer);
}
