/* A program on the session of octopir.h, whose transport is test_c.py, over standard input and
 * output.
 *
 *   carrier SERVERS KEY...   looks each key up in turn, in one session
 *   carrier                  makes every mistake that a caller can, and checks the statuses
 *
 * A request is "? SERVER ROUTE SIZE", a line feed and the body. Its response is "STATUS SIZE" and
 * the same, where status 0 stands for none. A lookup ends in "= STATUS SIZE" and record or error.
 */
#include <octopir.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(status, call)                                                  \
  do {                                                                        \
    if ((call) != (status)) {                                                 \
      fprintf(stderr, "line %d: %s: %s\n", __LINE__, #call, octopir_error()); \
      exit(1);                                                                \
    }                                                                         \
  } while (0)

static void send_bytes(const void* bytes, size_t size) {
  printf(" %zu\n", size);
  if (size > 0) fwrite(bytes, 1, size, stdout);
  fflush(stdout);
}

static void carry(octopir_lookup* lookup, size_t request) {
  const char* route = NULL;
  const void* body = NULL;
  size_t server = 0, size = 0;
  unsigned status = 0;
  EXPECT(OCTOPIR_OK, octopir_request(lookup, request, &server, &route, &body, &size));
  printf("? %zu %s", server, route);
  send_bytes(body, size);

  EXPECT(2, scanf("%u %zu", &status, &size));
  EXPECT('\n', getchar());
  char piece[1000];
  for (size_t got = 0; size > 0; size -= got) {
    got = fread(piece, 1, size < sizeof piece ? size : sizeof piece, stdin);
    EXPECT(1, got > 0);
    octopir_response_add(lookup, request, piece, got);
  }
  EXPECT(OCTOPIR_OK, status ? octopir_response_end(lookup, request, status, NULL, NULL, NULL)
                            : octopir_response_fail(lookup, request, "the line is down"));
}

static void look_up(octopir_session* session, const char* key) {
  octopir_lookup* lookup = NULL;
  EXPECT(OCTOPIR_OK, octopir_lookup_new(&lookup));
  EXPECT(OCTOPIR_OK, octopir_lookup_add_key(lookup, key, strlen(key)));
  octopir_status status;
  size_t count = 0, size = 0;
  while ((status = octopir_session_step(session, lookup, &count, NULL)) == 0 && count > 0) {
    for (size_t request = 0; request < count; ++request) carry(lookup, request);
  }
  const void* record = NULL;
  if (status == OCTOPIR_OK) status = octopir_lookup_record(lookup, 0, &record, &size);
  printf("= %d -", (int)status);
  send_bytes(status ? octopir_error() : record, status ? strlen(octopir_error()) : size);
  octopir_lookup_free(lookup);
}

static void make_mistakes(void) {
  const char *one[] = {"a", NULL}, *twins[] = {"a", "a", NULL}, *none[] = {NULL};
  const char* wrong[][3] = {
      {"digest=12"}, {"trust=x"},  {"name=x"},      {"max-bytes=lots"},
      {"scheme=x"},  {"colour=x"}, {"no-value"},    {"scheme=dpf", "scheme=dpf"},
      {"=1"},        {"ca=x"},     {"max-bytes=0"}, {"run.memory_bytes=-1"}};
  octopir_session *session = NULL, *other = NULL;
  octopir_client* client = NULL;
  octopir_lookup* lookup = NULL;
  const void* bytes = NULL;
  const char* text = NULL;
  size_t size = 0;
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; ++i) {
    EXPECT(OCTOPIR_BAD_INPUT, octopir_session_open(one, wrong[i], &session));
  }
  EXPECT(OCTOPIR_BAD_INPUT, octopir_session_open(twins, NULL, &session));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_session_open(none, NULL, &session));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_session_open(one, NULL, NULL));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_client_open(one, NULL, &client));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_client_open(NULL, NULL, &client));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_client_run(NULL, NULL));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_get(NULL, "k", 1, NULL, NULL));

  EXPECT(OCTOPIR_OK, octopir_session_open(one, NULL, &session));
  EXPECT('\0', *octopir_error());
  EXPECT(OCTOPIR_OK, octopir_session_open(one, NULL, &other));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_session_recall(session, "rubbish", 7));
  EXPECT(OCTOPIR_OK, octopir_lookup_new(&lookup));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_lookup_add_key(lookup, NULL, 1));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_lookup_record(lookup, 0, &bytes, &size));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_response_add(lookup, 0, "x", 1));
  EXPECT(OCTOPIR_OK, octopir_session_step(session, lookup, &size, NULL));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_session_step(other, lookup, &size, NULL));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_lookup_add_index(lookup, 0));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_request(lookup, 1, &size, &text, &bytes, &size));
  EXPECT(OCTOPIR_OK, octopir_response_fail(lookup, 0, "no"));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_response_end(lookup, 0, 200, NULL, NULL, NULL));
  EXPECT(OCTOPIR_UNAVAILABLE, octopir_session_step(session, lookup, &size, NULL));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_session_step(session, lookup, &size, NULL));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_lookup_fact(lookup, "scheme", &text));
  octopir_lookup_free(lookup);

  /* A lookup may outlive its session. */
  EXPECT(OCTOPIR_OK, octopir_lookup_new(&lookup));
  EXPECT(OCTOPIR_OK, octopir_session_step(session, lookup, &size, NULL));
  octopir_session_close(session);
  EXPECT(OCTOPIR_OK, octopir_request(lookup, 0, &size, &text, &bytes, &size));
  octopir_lookup_free(lookup);

  EXPECT(OCTOPIR_OK, octopir_lookup_new(&lookup));
  EXPECT(OCTOPIR_BAD_INPUT, octopir_lookup_decode(lookup, "rubbish", 7, NULL, NULL, 0));
  octopir_lookup_free(lookup);
  octopir_session_close(other);
  octopir_session_close(NULL);
  octopir_client_close(NULL);
  octopir_lookup_free(NULL);
}

int main(int count, char** words) {
  if (count == 1) {
    make_mistakes();
    return 0;
  }
  const char* names[] = {"first", atoi(words[1]) > 1 ? "second" : NULL, NULL};
  octopir_session* session = NULL;
  EXPECT(OCTOPIR_OK, octopir_session_open(names, NULL, &session));
  for (int i = 2; i < count; ++i) look_up(session, words[i]);
  octopir_session_close(session);
  return 0;
}
