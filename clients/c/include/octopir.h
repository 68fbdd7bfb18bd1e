/* octopir: fetch records from servers that never learn which. docs/clients/c.md is the manual.
 *
 * A *lookup* holds what is wanted, and afterwards what was found. A *client* carries it out over
 * libcurl. A *session* carries it out over a transport of your own.
 *
 * Threads may share a client or a session, but not a lookup. No function throws, aborts, prints, or
 * keeps a pointer that it was given. No message shows a key or an index. */
#ifndef OCTOPIR_H
#define OCTOPIR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The exit statuses of the program octopir. */
typedef enum octopir_status {
  OCTOPIR_OK = 0,
  OCTOPIR_NOT_FOUND = 1,  /* the lookup was completed, and the key is not in the database */
  OCTOPIR_BAD_INPUT = 2,  /* an argument is wrong, or the servers offer what the client refuses */
  OCTOPIR_BAD_REPLY = 3,  /* a reply was wrong, or the database is not the trusted one */
  OCTOPIR_UNAVAILABLE = 4 /* a server could not be reached, or this machine failed */
} octopir_status;

typedef struct octopir_lookup octopir_lookup;
typedef struct octopir_client octopir_client;
typedef struct octopir_session octopir_session;

/* As "0.1.0". */
const char* octopir_version(void);

/* Of this thread's latest call that returned a status: why it failed, and its warnings, a line for
 * each. Both are UTF-8, empty if there is nothing to say, and valid until the next such call. */
const char* octopir_error(void);
const char* octopir_warnings(void);

/* ---- Lookups ---------------------------------------------------------------------------------
 * A lookup is carried out once. One with no targets only gets the client or the session ready.
 * What these functions point to lasts as long as the lookup. */

octopir_status octopir_lookup_new(octopir_lookup** lookup);
void octopir_lookup_free(octopir_lookup* lookup);

/* Each adds a target. Targets are numbered from 0. */
octopir_status octopir_lookup_add_key(octopir_lookup* lookup, const void* key, size_t size);
octopir_status octopir_lookup_add_index(octopir_lookup* lookup, uint64_t index);

/* A target's record, or OCTOPIR_NOT_FOUND. */
octopir_status octopir_lookup_record(const octopir_lookup* lookup, size_t target,
                                     const void** record, size_t* size);

/* One field of that record, where the database has column names. OCTOPIR_NOT_FOUND past the row's
 * last column, and past the last row. */
octopir_status octopir_lookup_field(octopir_lookup* lookup, size_t target, size_t row,
                                    size_t column, const char** name, const void** value,
                                    size_t* size);

/* About the database that answered: "scheme", "assumption", "digest", "version" or "records". */
octopir_status octopir_lookup_fact(const octopir_lookup* lookup, const char* name,
                                   const char** value);

/* The name of one of its columns, or OCTOPIR_NOT_FOUND past the last. It may have none. */
octopir_status octopir_lookup_column(const octopir_lookup* lookup, size_t column,
                                     const char** name);

/* Carries out a lookup with no targets from files' contents, as `octopir decode` does: the secret
 * of `octopir query`, and the replies in any order. The lookup gets the secret's targets. */
octopir_status octopir_lookup_decode(octopir_lookup* lookup, const void* secret, size_t secret_size,
                                     const void* const* replies, const size_t* reply_sizes,
                                     size_t reply_count);

/* Of a lookup that has been carried out. */
octopir_status octopir_lookup_targets(const octopir_lookup* lookup, size_t* count);

/* ---- Clients ---------------------------------------------------------------------------------
 * `urls` has one for each server, and `options` has strings such as "timeout=30". Both lists end
 * with NULL, and `options` may be NULL. Opening touches no network. */

octopir_status octopir_client_open(const char* const* urls, const char* const* options,
                                   octopir_client** client);
void octopir_client_close(octopir_client* client);

/* Blocks until the lookup is done. Absent keys are no failure. */
octopir_status octopir_client_run(octopir_client* client, octopir_lookup* lookup);

/* All of that for one key. Release the record with free(); a zero byte follows it. */
octopir_status octopir_get(octopir_client* client, const void* key, size_t key_size, char** record,
                           size_t* size);

/* ---- Sessions --------------------------------------------------------------------------------
 *
 *   while ((status = octopir_session_step(session, lookup, &count, NULL)) == 0 && count > 0) {
 *     send requests 0 to count - 1, all at once, and hand over what comes back;
 *     close the connections, or set them aside whatever happens next;
 *   }
 *
 * The transport keeps each request from all but its own server, follows no redirect, and sends no
 * request twice. */

/* `names` ends with NULL, and has what messages should call each server. */
octopir_status octopir_session_open(const char* const* names, const char* const* options,
                                    octopir_session** session);
void octopir_session_close(octopir_session* session);

/* Takes the responses to the last step's requests, and makes the next `count` requests. When there
 * are none, the lookup is done. Once `enough` have succeeded, it is safe to give up on the rest. */
octopir_status octopir_session_step(octopir_session* session, octopir_lookup* lookup, size_t* count,
                                    size_t* enough);

/* A request goes to the URL of `server` with `route` appended. It is a POST of `body` if `size` is
 * above 0, and otherwise a GET. These last until the next step. */
octopir_status octopir_request(const octopir_lookup* lookup, size_t request, size_t* server,
                               const char** route, const void** body, size_t* size);

/* Adds to the body of a response. If this fails, the body is too long: stop reading, and go on. */
octopir_status octopir_response_add(octopir_lookup* lookup, size_t request, const void* bytes,
                                    size_t size);

/* Ends a response. `instance` is its header Octopir-Instance, and `peer` the address and port that
 * it came from: two servers that share either are refused. Each string may be NULL. */
octopir_status octopir_response_end(octopir_lookup* lookup, size_t request, unsigned http_status,
                                    const char* content_type, const char* instance,
                                    const char* peer);

/* Says why there is no response. One that is neither ended nor failed counts as failed. */
octopir_status octopir_response_fail(octopir_lookup* lookup, size_t request, const char* reason);

/* With the option "trust": the versions and names that the session has seen. Store them after each
 * lookup, and recall them into the next session before its first step, or it could be shown an
 * older version. Release `memory` with free(). */
octopir_status octopir_session_memory(octopir_session* session, void** memory, size_t* size);
octopir_status octopir_session_recall(octopir_session* session, const void* memory, size_t size);

#ifdef __cplusplus
}
#endif

#endif
