#include "broker/gate.h"

#include <inttypes.h>

enum {
    /* Anybody can cause these lines, so their number is bounded. */
    LINES_PER_PERIOD = 30,
    BEATS_PER_PERIOD = 60,
    HANDSHAKES_PER_STEP = 256, /* so that a flood does not keep the broker from its peers */
};

struct ff_gate {
    GHashTable *admissions; /* by the text of the public key; NULL if the gate is open */
    ff_log_fn log;
    uint64_t refusals; /* in this period */
    uint32_t beats;
};

static void destroy_admission(void *data) {
    ff_admission_t *admission = data;
    g_free((char *)admission->name);
    g_free(admission);
}

static ff_admission_t *admission_for(ff_gate_t *gate, const ff_curve_key_t *key, const char *label) {
    g_autofree char *text = ff_curve_key_text(key);
    ff_admission_t *admission = g_hash_table_lookup(gate->admissions, text);
    if (!admission) {
        admission = g_new0(ff_admission_t, 1);
        admission->name = *label ? g_strdup_printf("%s (%s)", text, label) : g_strdup(text);
        g_hash_table_insert(gate->admissions, g_steal_pointer(&text), admission);
    }
    return admission;
}

static void list_client(const ff_curve_key_t *key, const char *label, void *gate) {
    admission_for(gate, key, label)->as_client = true;
}

static void list_worker(const ff_curve_key_t *key, const char *label, void *gate) {
    admission_for(gate, key, label)->as_worker = true;
}

ff_gate_t *ff_gate_new(const char *clients, const char *workers, ff_log_fn log, GError **error) {
    ff_gate_t *gate = g_new0(ff_gate_t, 1);
    gate->log = log;
    if (!clients && !workers)
        return gate;
    gate->admissions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_admission);
    if (ff_key_list_read(clients, list_client, gate, error) &&
        ff_key_list_read(workers, list_worker, gate, error))
        return gate;
    ff_gate_destroy(gate);
    return NULL;
}

const ff_admission_t *ff_gate_admission(const ff_gate_t *gate, const char *key) {
    if (!gate->admissions)
        return &ff_admission_open;
    return key ? g_hash_table_lookup(gate->admissions, key) : NULL;
}

/* Counts a refusal, and gives the log for it: NULL past the period's share. */
static ff_log_fn count_refusal(ff_gate_t *gate) {
    return ++gate->refusals <= LINES_PER_PERIOD ? gate->log : NULL;
}

static void end_period(ff_gate_t *gate) {
    if (gate->refusals > LINES_PER_PERIOD)
        ff_log(gate->log, "refused %" PRIu64 " more connections", gate->refusals - LINES_PER_PERIOD);
    gate->refusals = 0;
    gate->beats = 0;
}

static bool judge(void *context, const char *key, const char *address) {
    ff_gate_t *gate = context;
    if (ff_gate_admission(gate, key))
        return true;
    ff_log(count_refusal(gate), "refused a peer at %s that has the key %s, which is not listed", address,
           key);
    return false;
}

/* NULL for what needs no line. Of two sides that disagree on CURVE, one may hang up before the other has seen
 * why. */
static const char *describe(const ff_gate_t *gate, ff_handshake_t handshake) {
    switch (handshake) {
    case FF_HANDSHAKE_MISMATCH:
        return gate->admissions ? "has no key" : "has a key, though this broker has none";
    case FF_HANDSHAKE_CUT_OFF:
        return gate->admissions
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

void ff_gate_attend(ff_gate_t *gate, ff_socket_t *socket) {
    for (int i = 0; i < HANDSHAKES_PER_STEP; i++) {
        bool judged = ff_socket_judge_key(socket, judge, gate);
        ff_handshake_t handshake = ff_socket_next_handshake(socket);
        const char *failure = describe(gate, handshake);
        if (failure)
            ff_log(count_refusal(gate), "refused a peer that %s", failure);
        if (!judged && handshake == FF_HANDSHAKE_NONE)
            return;
    }
}

void ff_gate_beat(ff_gate_t *gate) {
    if (++gate->beats == BEATS_PER_PERIOD)
        end_period(gate);
}

void ff_gate_destroy(ff_gate_t *gate) {
    if (!gate)
        return;
    end_period(gate);
    if (gate->admissions)
        g_hash_table_unref(gate->admissions);
    g_free(gate);
}
