/* Usage: stopped-writer STORE
 * Takes the store's write lock and stops, as a process does that gets Ctrl-Z in its commit. */
#include <lmdb.h>
#include <signal.h>
#include <stdio.h>

int main(int argc, char **argv) {
    MDB_env *environment = NULL;
    MDB_txn *transaction = NULL;
    if (argc != 2 || mdb_env_create(&environment) || mdb_env_open(environment, argv[1], MDB_NOTLS, 0666) ||
        mdb_txn_begin(environment, NULL, 0, &transaction)) {
        fputs("cannot take the write lock\n", stderr);
        return 1;
    }
    raise(SIGSTOP);
    mdb_txn_abort(transaction);
    mdb_env_close(environment);
    return 0;
}
